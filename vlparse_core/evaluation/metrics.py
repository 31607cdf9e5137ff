"""The headline metrics, each with its count."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from vlparse_core.evaluation.alignments import alignment_outcomes
from vlparse_core.evaluation.arcs import arc_table
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Outcome, Rate, rates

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
    return in_order(rates(headline_outcomes(joined, arc_table(joined))))


def tree_outcomes(arcs: pd.DataFrame) -> Iterator[Outcome[str]]:
    for name, rights in (("dda", arcs.directed), ("uda", arcs.undirected)):
        yield from ((sentence, name, right) for sentence, right in zip(arcs.sentence, rights, strict=True))


def headline_outcomes(joined: Sequence[Joined], arcs: pd.DataFrame, lenient: bool = False) -> Iterator[Outcome[str]]:
    yield from tree_outcomes(arcs)
    for sentence, (gold, predicted) in enumerate(joined):
        yield from ((sentence, name, right) for name, right in alignment_outcomes(gold, predicted, lenient))


def in_order(scored: Mapping[str, Rate]) -> dict[str, Rate]:
    """The tree metrics, and all the alignment metrics if the gold has alignments, even those with nothing to score."""
    return {name: scored.get(name, Rate(0, 0)) for name in (TITLES if "all" in scored else TREE_METRICS)}
