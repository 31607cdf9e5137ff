"""Semantic neighborhoods (Quirk and Choudhury, 2013): split-merge grammars of what can be said about one grounding."""
