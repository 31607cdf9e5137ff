"""Versioned folders on disk: datasets, runs and weights."""
