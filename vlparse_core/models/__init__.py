"""VLGAE and its parts."""
