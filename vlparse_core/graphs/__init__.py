"""The one reader from a caption's tree, typed or not, to its scene graph."""
