"""Everything that `vlparse evaluate` and the Errors page show of one system."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.arcs import totals_by_length
from vlparse_core.evaluation.bootstrap import rates_with_intervals
from vlparse_core.evaluation.coverage import Coverage, coverage
from vlparse_core.evaluation.join import NO_GOLD
from vlparse_core.evaluation.metrics import headline_rates
from vlparse_core.evaluation.outcomes import Rate, Totals
from vlparse_core.evaluation.phrases import PhraseMetric, phrase_totals
from vlparse_core.evaluation.scoring import Scoring


@dataclass(frozen=True)
class Scorecard:
    """One system's figures with their intervals. `rates` has the registered metrics.

    `by_length` has DDA and UDA for each bin of gold arcs. `depth` is the most candidates ranked for a phrase.
    """

    rates: dict[str, Rate]
    by_length: dict[str, dict[str, Rate]]
    phrases: list[tuple[PhraseMetric, Rate]]
    depth: int
    coverage: Coverage

    def by_category(self, protocol: str) -> dict[str | None, dict[str, Rate]]:
        """The phrase metrics: of all phrases, under None, and then of each category, the commonest first."""
        rows: dict[str | None, dict[str, Rate]] = {}
        for key, rate in sorted(self.phrases, key=lambda item: (-item[1].count, item[0].category or "")):
            if key.protocol == protocol:
                rows.setdefault(key.category, {})[key.name] = rate
        return rows


def scorecard_of(scoring: Scoring, *, phrases: bool = False, seed: int = 0) -> Scorecard:
    """Add up a system's outcomes, and bootstrap their intervals with this seed."""
    if not len(scored := scoring.scored_sentences.take(scoring.with_gold)):
        raise VlparseError(NO_GOLD)
    photos, arcs = scoring.photos, scoring.arcs
    depth = scoring.depth(photos) if phrases else 0

    def totals() -> Iterator[tuple[Hashable, Totals]]:
        yield from scoring.totals(photos)
        for name, column in (("dda", "directed"), ("uda", "undirected")):
            for length, own in totals_by_length(photos, arcs["length"], arcs["sentence"], arcs[column]):
                yield (length, name), own
        if depth:
            yield from phrase_totals(scoring.phrases, photos, bool(scored["has_proposals"].any()))

    headline, by_length, by_phrase = {}, dict[str, dict[str, Rate]](), []
    for key, rate in rates_with_intervals(totals(), seed).items():
        match key:
            case PhraseMetric():
                by_phrase.append((key, rate))
            case (str(length), str(name)):
                by_length.setdefault(length, {})[name] = rate
            case str():
                headline[key] = rate
    unscored = int(scoring.scored_sentences["is_parsed"].sum() - scored["is_parsed"].sum())
    return Scorecard(headline_rates(headline), by_length, by_phrase, depth, coverage(scored, photos.count, unscored))
