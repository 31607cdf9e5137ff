"""Grammars, each of which gives a caption a distribution over its dependency trees."""
