"""Tokeniser and tagger."""
