"""Outside data as the contents of a dataset."""
