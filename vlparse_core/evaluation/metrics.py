"""The headline metrics, each with its count."""

from collections.abc import Mapping, Sequence

from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Rate
from vlparse_core.evaluation.scoring import Scoring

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


def evaluate(joined: Sequence[Joined]) -> dict[str, Rate]:
    """The counts alone, with no intervals."""
    scoring = Scoring.of_joined(joined)
    return in_order({name: totals.rate() for name, totals in scoring.totals(scoring.photos)})


def in_order(scored: Mapping[str, Rate]) -> dict[str, Rate]:
    """The tree metrics, and all the alignment metrics if the gold has alignments, even those with nothing to score."""
    return {name: scored.get(name, Rate(0, 0)) for name in (TITLES if "all" in scored else TREE_METRICS)}
