"""From a caption's tree to its scene graph: `untyped` reads the parser's trees, and `rewriting` typed ones."""
