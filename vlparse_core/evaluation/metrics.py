"""The headline metrics, each with its count."""

from collections.abc import Mapping

from vlparse_core.evaluation.outcomes import Rate

TREE_METRICS = {"dda": "DDA", "uda": "UDA"}
ALIGNMENT_METRICS = {
    "all": "Zero-AA, all",
    "object": "Zero-AA, objects",
    "attribute": "Zero-AA, attributes",
    "relationship": "Zero-AA, relationships",
    "first": "First-AA",
    "second": "Second-AA",
}
TITLES = TREE_METRICS | ALIGNMENT_METRICS


def in_order(scored: Mapping[str, Rate]) -> dict[str, Rate]:
    """The tree metrics, and all the alignment metrics if the gold has alignments, even those with nothing to score."""
    return {name: scored.get(name, Rate(0, 0)) for name in (TITLES if "all" in scored else TREE_METRICS)}
