"""Other systems' predictions in, and ours out."""
