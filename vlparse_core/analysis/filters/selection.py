"""The sentences and items of a run that pass a filter."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vlparse_core.analysis.filters.conditions import fields_in, has_spelling, in_pattern, in_phrases, meets_conditions
from vlparse_core.analysis.filters.filter import (
    FLAGS,
    LISTED_ERRORS,
    LONGEST,
    RANGES,
    REVERSED_ARC,
    RUN_ORDER,
    SORTS,
    WRONG_ALIGNMENT,
    WRONG_HEAD,
    Filter,
)
from vlparse_core.analysis.hallucinations import NO_SCORE, NO_SUPPORT
from vlparse_core.analysis.run_tables import CAUSES, LISTED_FIELDS, REVERSED, RIGHT, WRONG, Analysis, Unit, tokens_of
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.overlaps import MISSED
from vlparse_core.evaluation.ragged import Indices, Mask
from vlparse_core.evaluation.rates import Rate
from vlparse_core.formats.text import folded

_MOST_TOKENS = 2**20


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

    @property
    def lack(self) -> str:
        """Why the run cannot answer the filter, if that asks for a support or a score and the run has none."""
        wanted, sentences = self.filter, self.analysis.sentences
        asks_support = "support" in wanted.settings or "unsupported" in wanted.flag or "support" in wanted.where
        if asks_support and not sentences.known("support").any():
            return NO_SUPPORT
        return NO_SCORE if "score" in wanted.settings and not sentences.known("score").any() else ""

    def accuracy(self) -> dict[str, Rate]:
        """The accuracy of the picked items' heads and alignments, or the recall of spans or tuples, where scored."""
        if self.unit in LISTED_FIELDS:
            is_counted = self.picked & ~self.table["is_repeat"] if self.unit == Unit.SPANS else self.picked
            found, missed = (int((self.table.among("match", [one]) & is_counted).sum()) for one in (RIGHT, MISSED))
            return {f"gold {self.unit}": Rate(found, found + missed)} if found + missed else {}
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

    def picked_in(self, sentence: int) -> Table:
        """The picked items of one sentence."""
        items = self.analysis.in_sentence(self.unit, sentence)
        return items.where(self.picked[items.rows])

    def matches_in(self, sentence: int) -> list[tuple[int, ...]]:
        """The tokens of each picked item in one sentence."""
        return tokens_of(self.picked_in(sentence), self.unit)

    def marked_spans(self, sentence: int) -> tuple[tuple[int, int], ...]:
        """The first and last token of each span that made a sentence pass."""
        own = self.matches_in(sentence) if self.unit == Unit.SPANS else ()
        return tuple(dict.fromkeys((tokens[0], tokens[-1]) for tokens in own))

    def marked(self, sentence: int) -> frozenset[int]:
        """The tokens that made a sentence pass. Those of a tuple are the words that it spells."""
        if self.unit == Unit.TUPLES:
            spelt = {word for text in self.picked_in(sentence).texts("tuple").to_pylist() for word in text.split()}
            words = self.analysis.in_sentence(Unit.WORDS, sentence)
            own_words = zip(words["token"].tolist(), map(folded, words.texts("word").to_pylist()), strict=True)
            return frozenset(token for token, word in own_words if {word, f"{word},"} & spelt)
        own = self.matches_in(sentence) if self.filter.picks_items else ()
        return frozenset(token for tokens in own for token in tokens)


def select(analysis: Analysis, wanted: Filter, sort: str = RUN_ORDER) -> Selection:
    """Apply a filter to a run, and order the sentences that pass by one of `SORTS`."""
    wanted = wanted.with_unit()
    unit, passes = Unit(wanted.unit), np.ones(len(analysis.sentences), bool)
    picked = _matching_listed(analysis, wanted) if unit in LISTED_FIELDS else _matching(analysis, wanted)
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


def _matching_listed(analysis: Analysis, wanted: Filter) -> Mask:
    """The spans or tuples that pass. What is asked of words must hold of one in the span, or the tuple's caption."""
    items = analysis.items(unit := Unit(wanted.unit))
    picked = meets_conditions(items, wanted.where, unit)
    if not analysis.judges(unit):
        picked &= ~items.known("match")
    if wanted.error:
        picked &= items.among("match", [LISTED_ERRORS[kind][1] for kind in wanted.error])
    if wanted.type and unit == Unit.TUPLES:
        picked &= items.among("type", wanted.type)
    of_words = Filter(wanted.words, wanted.tags, wanted.pattern, wanted.type * (unit == Unit.SPANS), flag=wanted.flag)
    if of_words.settings:
        words, own = analysis.words.where(_matching(analysis, of_words)), items.where(picked)
        found, before = (one["sentence"].astype(int) * _MOST_TOKENS for one in (words, own))
        first, last = (own["first"], own["last"]) if unit == Unit.SPANS else (1, _MOST_TOKENS - 1)
        found += words["token"]
        picked[own.rows] = np.searchsorted(found, before + first) < np.searchsorted(found, before + last, "right")
    if unit == Unit.SPANS and "label" not in fields_in(wanted.where):
        picked &= ~items["is_repeat"]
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
