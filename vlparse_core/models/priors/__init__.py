"""The written rules of English that bias a grammar."""
