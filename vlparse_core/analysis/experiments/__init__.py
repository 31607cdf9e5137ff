"""Experiments that train and score several models. They alone in `analysis` import torch."""
