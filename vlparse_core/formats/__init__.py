"""Outside file formats, to and from the types of `structure`."""
