"""Making gold: alignment of rewritten trees to scene graphs, refinement and voting."""
