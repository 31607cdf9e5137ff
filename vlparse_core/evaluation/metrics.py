"""The headline metrics, each with its count."""

from collections.abc import Sequence
from dataclasses import dataclass

from vlparse_core.evaluation.alignments import alignment_outcomes
from vlparse_core.evaluation.arcs import arc_table
from vlparse_core.evaluation.join import Joined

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


@dataclass(frozen=True)
class Rate:
    right: int
    count: int

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.count if self.count else None


def evaluate(joined: Sequence[Joined]) -> dict[str, Rate]:
    """The alignment metrics are there only if the gold has alignments."""
    arcs = arc_table(joined)
    rates = {"dda": Rate(int(arcs.directed.sum()), len(arcs)), "uda": Rate(int(arcs.undirected.sum()), len(arcs))}
    outcomes: dict[str, list[bool]] = {name: [] for name in ALIGNMENT_METRICS}
    for gold, predicted in joined:
        for name, right in alignment_outcomes(gold, predicted):
            outcomes[name].append(right)
    if outcomes["all"]:
        rates |= {name: Rate(sum(rights), len(rights)) for name, rights in outcomes.items()}
    return rates
