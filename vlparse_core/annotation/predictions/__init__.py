"""Other systems' output, brought onto a dataset's captions and tokens."""
