"""Tree rewriting: node types, parents and a text scene graph from a typed tree (Lou et al., 2022, section 3.2)."""
