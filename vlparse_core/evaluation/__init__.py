"""Metrics, and their slices."""
