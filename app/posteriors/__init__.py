"""The parts of the Posteriors page."""
