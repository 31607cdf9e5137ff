"""Metrics and their significance. Parses are scored as flat arrays, some hundreds of sentences at a time."""
