"""The parts of the Parse page."""
