"""A batch of parses as flat arrays, and the gold's verdicts on them. Every metric and filter starts here."""
