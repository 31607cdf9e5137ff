"""Region extraction and the feature cache."""
