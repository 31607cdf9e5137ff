"""Making datasets, gold and runs from outside data, rules and people's corrections."""
