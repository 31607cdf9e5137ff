"""The functions that `import vlparse_core as vl` offers, which the commands call too."""
