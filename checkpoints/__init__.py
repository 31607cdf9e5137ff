"""Shipped weights, a folder each, with their model cards."""
