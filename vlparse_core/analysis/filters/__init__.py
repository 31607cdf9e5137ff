"""A run word by word: what is wrong with each, and filters that pick words and sentences out."""
