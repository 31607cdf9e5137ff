"""Error analysis: open runs, their filters and plots, and experiments that train and score several models."""
