"""Tokens, tags, brackets and node types of a caption, with the trainers of the tagger and the bracket parser."""
