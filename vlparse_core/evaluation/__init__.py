"""Metrics, their slices and their significance."""
