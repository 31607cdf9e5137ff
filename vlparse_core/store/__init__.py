"""Versioned folders and files on disk, such as datasets, runs, checkpoints and refinements."""
