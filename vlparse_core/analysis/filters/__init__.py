"""Filters, which pick a run's sentences, words, pairs and triples by their fields and their errors."""
