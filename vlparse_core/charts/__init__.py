"""Dynamic programs over projective dependency trees."""

from vlparse_core.charts.dmv import DMVDistribution

__all__ = ["DMVDistribution"]
