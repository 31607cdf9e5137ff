"""The sentences and items of a run that pass a filter."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vlparse_core.analysis.filters.conditions import has_spelling, in_pattern, in_phrases, meets_conditions
from vlparse_core.analysis.filters.filter import (
    FLAGS,
    LONGEST,
    RANGES,
    REVERSED_ARC,
    RUN_ORDER,
    SORTS,
    WRONG_ALIGNMENT,
    WRONG_HEAD,
    Filter,
)
from vlparse_core.analysis.run_tables import CAUSES, REVERSED, RIGHT, WRONG, Analysis, Unit, tokens_of
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.ragged import Indices, Mask
from vlparse_core.evaluation.rates import Rate


@dataclass(frozen=True, eq=False)
class Selection:
    """The result of applying a filter to a run.

    `numbers` are the sentences that pass, in the order asked for, and `matches` counts every sentence's items that
    matched.

    `picked` marks those in the `table`. A filter that asks nothing of items picks all that its sentences have.
    """

    analysis: Analysis
    filter: Filter
    numbers: Indices
    matches: Indices
    picked: Mask

    @property
    def unit(self) -> Unit:
        return Unit(self.filter.unit)

    @property
    def table(self) -> Table:
        """All the run's items of the filter's unit."""
        return self.analysis.items(self.unit)

    @cached_property
    def count(self) -> int:
        """The number of items that the filter picks."""
        return int(np.count_nonzero(self.picked))

    def accuracy(self) -> dict[str, Rate]:
        """The accuracy of the picked items' heads and alignments, where the gold scores any."""
        rates = {}
        for name, verdict in (("heads", "arc"), ("alignments", "alignment"))[self.unit != Unit.WORDS :]:
            right, scored = self.table.among(verdict, [RIGHT]) & self.picked, self.table.known(verdict) & self.picked
            rates[name] = Rate(int(np.count_nonzero(right)), int(np.count_nonzero(scored)))
        return {name: rate for name, rate in rates.items() if rate.count}

    def photo_columns(self, part: slice) -> dict[str, Any]:
        """What the photos say of a `part` of the sentences, by the columns' titles. One that none has is left out."""
        every, rows = self.analysis.sentences, self.numbers[part]
        columns: dict[str, Any] = {}
        if every.known("score")[self.numbers].any():  # Many scores are tiny, and decimals would make them tie.
            columns["Score"] = [float(f"{score:.4g}") for score in every["score"][rows]]
        if every.known("support")[self.numbers].any():  # Rounded down, so that no unsupported node reads as 0.5.
            columns["Support"] = np.floor(every["support"][rows] * 1000 + 1e-9) / 1000
            columns["Unsupported"] = every.take(rows).texts("unsupported").to_pylist()
        return columns

    def matches_in(self, sentence: int) -> list[tuple[int, ...]]:
        """The tokens of each picked item in one sentence."""
        items = self.analysis.in_sentence(self.unit, sentence)
        return tokens_of(items.where(self.picked[items.rows]), self.unit)

    def marked(self, sentence: int) -> frozenset[int]:
        """The tokens that made a sentence pass."""
        own = self.matches_in(sentence) if self.filter.picks_items else ()
        return frozenset(token for tokens in own for token in tokens)


def select(analysis: Analysis, wanted: Filter, sort: str = RUN_ORDER) -> Selection:
    """Apply a filter to a run, and order the sentences that pass by one of `SORTS`."""
    unit, passes = Unit(wanted.unit), np.ones(len(analysis.sentences), bool)
    picked = _matching(analysis, wanted)
    if ranges := wanted.settings.keys() & set(RANGES):
        for name in ranges:
            (low, high), figures = getattr(wanted, name), analysis.figure(name)
            passes &= (figures >= low) & (figures <= (np.inf if name == "length" and high == LONGEST else high))
        picked &= passes.repeat(analysis.counts(unit))
    matches = np.zeros(len(passes), np.int32)
    if wanted.picks_items:
        has_items = analysis.counts(unit) > 0
        matches[has_items] = np.add.reduceat(picked, analysis.starts[unit][has_items], dtype=np.int32)
        passes = matches > 0
    return Selection(analysis, wanted, _sorted(analysis, np.flatnonzero(passes), matches, sort), matches, picked)


def _matching(analysis: Analysis, wanted: Filter) -> Mask:
    unit = Unit(wanted.unit)
    items, found = analysis.items(unit), []
    for text, search in ((wanted.words, in_phrases), (wanted.pattern, in_pattern)):
        if text.strip():
            words = search(analysis.words, text)
            first = analysis.starts[Unit.WORDS]
            found.append(words if unit == Unit.WORDS else words.take(first.take(items["sentence"]) + items["place"]))
    if wanted.tags:
        found.append(has_spelling(items, "tag", wanted.tags))
    if wanted.type:
        found.append(items.among("type", wanted.type))
    if wanted.flag:
        found.append(np.logical_or.reduce([meets_conditions(items, FLAGS[name]) for name in wanted.flag]))
    if kinds := wanted.error:
        arcs = [WRONG, REVERSED] if WRONG_HEAD in kinds else [REVERSED] if REVERSED_ARC in kinds else []
        found.append(items.among("arc", arcs) | items.among("cause", CAUSES if WRONG_ALIGNMENT in kinds else kinds))
    picked = meets_conditions(items, wanted.where)
    for holds in found:
        picked &= holds
    return picked


def _sorted(analysis: Analysis, numbers: Indices, matches: Indices, sort: str) -> Indices:
    """The sentences in the order asked for. Ties keep the run's order, and a sentence with no figure comes last."""
    name, ascending = SORTS[sort]
    if name == "sentence":
        return numbers
    if name == "turn":
        keys = _turns(analysis.sentences["image"].take(numbers))
    else:
        keys = (matches if name == "matches" else analysis.figure(name)).take(numbers)
    return numbers.take(_stable_order(keys if ascending else -keys))


def _turns(photos: Indices) -> Indices:
    """For each sentence, how many sentences of the same photo come before it."""
    order, places = _stable_order(photos), np.arange(len(photos))
    is_first = np.diff(photos.take(order).astype(int), prepend=-1) != 0
    turns = np.empty_like(places)
    turns[order] = places - np.maximum.accumulate(places * is_first)
    return turns


def _stable_order(keys: np.ndarray) -> Indices:
    """A stable argsort. Small keys are narrowed first, since NumPy sorts 16-bit numbers in linear time."""
    is_small = keys.dtype.kind == "i" and abs(keys).max(initial=0) < 2**15
    return np.argsort(keys.astype(np.int16) if is_small else keys, kind="stable")
