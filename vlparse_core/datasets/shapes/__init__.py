"""A synthetic corpus of coloured shapes, whose trees, graphs and alignments are known exactly."""
