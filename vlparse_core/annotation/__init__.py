"""From labelled outside data to datasets with gold."""
