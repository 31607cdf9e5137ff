"""A whole run as two tables, of its sentences and of their items. Every filter and dashboard reads these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_type_hints
from uuid import UUID, uuid4

import pandas as pd

from vlparse_core.evaluation.bootstrap import photo_numbers
from vlparse_core.evaluation.coverage import coverage
from vlparse_core.evaluation.join import join, match_to_gold
from vlparse_core.evaluation.slices.items import RIGHT, Item, Unit, items_of
from vlparse_core.structure import Failure, JointParse

NUMBERS = frozenset(name for name, kind in get_type_hints(Item).items() if kind in (int, int | None, float | None))
NOT_PREDICTED = "The run has no prediction for it."
_Parses = Sequence[JointParse | Failure]


@dataclass(frozen=True)
class Analysis:
    """Sentences count from 0: the run's rows, and then the gold sentences that it lacks.

    `sentences.gold_row` is -1 where there is no gold. `sentences.photo` numbers the photos as the scorecard does.
    """

    sentences: pd.DataFrame
    items: pd.DataFrame
    stamp: UUID = field(default_factory=uuid4)  # A key for caches, which need not hash the tables.

    @cached_property
    def words(self) -> pd.DataFrame:
        return self.of(Unit.WORDS)

    def of(self, unit: Unit) -> pd.DataFrame:
        return self.items[self.items.unit == unit.value]

    @cached_property
    def arcs(self) -> pd.DataFrame:
        """The words whose head is scored."""
        return self.words[self.words.arc.notna()]

    @cached_property
    def aligned(self) -> pd.DataFrame:
        """The words whose alignment is scored."""
        return self.words[self.words.alignment.notna()]


def analyse(parses: _Parses, gold: _Parses | None = None) -> Analysis:
    """A run with no trees at all, or no boxes, is not judged on those."""
    rows: list[tuple[JointParse | Failure | None, int, int]] = [(parse, -1, 0) for parse in parses]
    judges_arcs = judges_boxes = False
    if gold:
        joined = join(gold, parses)
        covered, photos = coverage(joined), iter(photo_numbers(joined))
        judges_arcs, judges_boxes = covered.has_trees, covered.has_boxes
        places = {id(parse): row for row, parse in enumerate(parses)}
        for gold_row, match in enumerate(match_to_gold(gold, parses)):
            if isinstance(gold[gold_row], JointParse):
                if match is None:
                    rows.append((None, gold_row, next(photos)))
                else:
                    rows[places[id(match)]] = (match, gold_row, next(photos))

    sentences, items = [], []
    for number, (row, gold_row, photo) in enumerate(rows):
        truth = gold[gold_row] if gold and gold_row >= 0 else None
        assert not isinstance(truth, Failure)
        predicted = row if isinstance(row, JointParse) else None
        either = predicted or truth
        if either:
            items += [(number, *item) for item in items_of(truth, predicted, judges_arcs, judges_boxes)]
        name = next((str(one.id) for one in (row, truth) if one and one.id is not None), "")
        image = next((one.image for one in (predicted, truth) if one and one.image), "")
        error = row.error if isinstance(row, Failure) else None if row else NOT_PREDICTED
        sentences.append((name, " ".join(either.tokens) if either else "", image, gold_row, photo, error))
    table = pd.DataFrame(items, columns=["sentence", *Item._fields])
    kinds = {name: float if name in NUMBERS else "category" for name in Item._fields if name != "tokens"}
    table = table.astype(kinds | {"sentence": int, "token": int})
    listed = pd.DataFrame(sentences, columns=["id", "caption", "image", "gold_row", "photo", "error"])
    return Analysis(_with_figures(listed, table[table.unit == Unit.WORDS.value]), table)


def _with_figures(sentences: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """A sentence's confidence is that of its least sure arc or, in a run with no posteriors, alignment."""

    def percent(verdicts: pd.Series) -> pd.Series:
        return 100 * (verdicts.dropna() == RIGHT).groupby(words.sentence).mean()

    sureness = words.posterior if words.posterior.notna().any() else words.score
    return sentences.assign(
        length=words.groupby("sentence").size().reindex(sentences.index, fill_value=0),
        dda=percent(words.arc),
        zero_aa=percent(words.alignment),
        confidence=sureness.groupby(words.sentence).min(),
    )
