"""Training loop, losses and checkpoints."""
