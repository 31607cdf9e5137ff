"""Everything that `vlparse evaluate` and the Errors page show of one system."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from vlparse_core.evaluation.arcs import accuracy_by_arc_length, arc_table, length_bin
from vlparse_core.evaluation.bootstrap import photo_numbers, rates_with_intervals
from vlparse_core.evaluation.coverage import Coverage, coverage
from vlparse_core.evaluation.join import join
from vlparse_core.evaluation.metrics import headline_outcomes, in_order
from vlparse_core.evaluation.outcomes import Rate
from vlparse_core.evaluation.phrases import PhraseMetric, phrase_outcomes, ranking_depth
from vlparse_core.structure import Failure, JointParse


@dataclass(frozen=True)
class Scorecard:
    """`depth` is the most candidates that the predictions rank for a phrase."""

    rates: dict[str, Rate]
    by_length: pd.DataFrame
    phrases: dict[PhraseMetric, Rate]
    depth: int
    coverage: Coverage

    def by_category(self, protocol: str) -> dict[str | None, dict[str, Rate]]:
        """The phrase metrics: of all phrases, under None, and then of each category, the commonest first."""
        rows: dict[str | None, dict[str, Rate]] = {}
        for key, rate in sorted(self.phrases.items(), key=lambda item: (-item[1].count, item[0].category or "")):
            if key.protocol == protocol:
                rows.setdefault(key.category, {})[key.name] = rate
        return rows


def scorecard(
    gold: Sequence[JointParse | Failure],
    predicted: Sequence[JointParse | Failure],
    *,
    phrases: bool = False,
    lenient: bool = False,
    seed: int = 0,
) -> Scorecard:
    joined = join(gold, predicted)
    arcs, photos = arc_table(joined), photo_numbers(joined)
    depth = ranking_depth(joined) if phrases else 0
    return Scorecard(
        rates=in_order(rates_with_intervals(headline_outcomes(joined, arcs, lenient), photos, seed)),
        by_length=_by_length(arcs, photos, seed),
        phrases=rates_with_intervals(phrase_outcomes(joined), photos, seed) if depth else {},
        depth=depth,
        coverage=coverage(joined, predicted),
    )


def _by_length(arcs: pd.DataFrame, photos: Sequence[int], seed: int) -> pd.DataFrame:
    table, bins = accuracy_by_arc_length(arcs), list(map(length_bin, arcs.length))
    for name, rights in (("dda", arcs.directed), ("uda", arcs.undirected)):
        rates = rates_with_intervals(zip(arcs.sentence, bins, rights, strict=True), photos, seed)
        table[f"{name}_interval"] = [rates[length].interval for length in table.index]
    return table
