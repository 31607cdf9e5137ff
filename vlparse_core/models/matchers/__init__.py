"""Matchers, each of which scores the parts of a caption against the regions of a photo."""
