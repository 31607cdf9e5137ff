"""Unlabelled brackets, scored as in grammar induction: without punctuation, single words or the whole sentence.

A span is a range of a batch's words, and is known by one whole number, its key. So a set of spans is an array.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.evaluation.batches import FlatParses, ParseBatch, non_empty
from vlparse_core.evaluation.columns import NO_NAME, BatchRows, Table, coded_column
from vlparse_core.evaluation.overlaps import MATCHES, MISSED, RIGHT, match_codes, mean_f1, pooled_f1
from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, codes_of, filled, lengths, owners_of, take_or_null
from vlparse_core.evaluation.rates import PhotoNumbers, Totals

BASELINES = {"left": "Left branching", "right": "Right branching", "random": "Random trees"}
LONGEST_SPAN = 12
SPAN_BINS = {length: f"{length}{'+' * (length == LONGEST_SPAN)}" for length in range(2, LONGEST_SPAN + 1)}
_RANDOM_SEED = 0


class _Side(NamedTuple):
    """One side's spans, once for each of their labels and in order, and whether each sentence has brackets."""

    keys: Indices
    labels: pa.Array
    has_brackets: Mask


@dataclass(frozen=True)
class BatchSpans:
    """The spans of a batch's gold and predictions. A parse with no brackets of its own has those of its subtrees."""

    batch: ParseBatch

    @cached_property
    def gold(self) -> _Side:
        return self._side(self.batch.gold)

    @cached_property
    def predicted(self) -> _Side:
        return self._side(self.batch.predicted)

    def rows(self) -> BatchRows:
        """The tables of each scored sentence's counts, of the spans that are judged, and of those that were chosen."""
        batch, wanted, offered = self.batch, np.unique(self.gold.keys), np.unique(self.predicted.keys)
        scored = np.flatnonzero(self.gold.has_brackets)
        found = {"wanted": wanted, "offered": offered, "matched": wanted[np.isin(wanted, offered)]}
        for name in BASELINES:
            found["binary"] = branching = self._branching(name)
            found[name] = wanted[np.isin(wanted, branching)]
        counts = {name: self._counts(keys)[scored] for name, keys in found.items()}
        is_answered = self.predicted.has_brackets[scored]
        starts, stops = self._ends(offered)
        before = self._words_before[batch.layout.starts[self._sentences(offered)]]
        return {
            "scored_brackets": {"sentence": batch.first + scored, **counts, "is_answered": is_answered},
            "spans": self._judged(wanted, offered),
            "chosen_spans": {"start": starts - before, "stop": stops - before},
        }

    def sentence_columns(self) -> dict[str, Any]:
        """Whether each side has brackets of its own, whether the prediction has any, and how many spans it chose."""
        return {
            "gold_gives_brackets": self.batch.gold.gives_brackets,
            "gives_brackets": self.batch.predicted.gives_brackets,
            "has_brackets": self.predicted.has_brackets,
            "chosen_spans": self._counts(np.unique(self.predicted.keys)),
        }

    def _judged(self, wanted: Indices, offered: Indices) -> dict[str, Any]:
        """A row for each label of each gold span, and of each other predicted one.

        Where both sides only imply their brackets there are none, since their arcs say it all.
        """
        gold, predicted = self.batch.gold, self.batch.predicted
        extra = np.flatnonzero(~np.isin(self.predicted.keys, wanted))
        keys = np.concatenate([self.gold.keys, self.predicted.keys[extra]])
        labels = pa.concat_arrays([self.gold.labels, self.predicted.labels.take(extra)])
        is_listed = gold.gives_brackets | predicted.gives_brackets | ~predicted.is_parsed
        order = np.argsort(keys, kind="stable")
        keys = keys[order := order[is_listed[self._sentences(keys[order])]]]
        (starts, stops), sentences = self._ends(keys), self._sentences(keys)
        matches = match_codes(order < len(self.gold.keys), np.isin(keys, offered), self.gold.has_brackets[sentences])
        return {
            "sentence": self.batch.first + sentences,
            "first": self.batch.layout.token[self._words[starts]],
            "last": self.batch.layout.token[self._words[stops - 1]],
            "span_length": stops - starts,
            "label": labels.take(order).dictionary_encode(),
            "match": coded_column(matches, MATCHES),
            "is_repeat": np.diff(keys, prepend=NONE) == 0,  # The same span under another label.
        }

    def _side(self, side: FlatParses) -> _Side:
        layout, lists = self.batch.layout, side.column("brackets")
        given, before = lists.flatten(), layout.starts[owners_of(lengths(lists))]
        first, last = (before + filled(pc.struct_field(given, end), 0) - 1 for end in ("first", "last"))
        implies = side.has_tree & ~side.gives_brackets
        if side is self.batch.gold:  # Part of a tree does not say which spans are wrong.
            implies &= ~layout.any(side.is_word & (side.heads == NONE))
        implied_first, implied_last = _subtrees(side, implies[layout.sentence])
        starts = self._words_before[np.concatenate([first, implied_first])]
        stops = self._words_before[np.concatenate([last, implied_last]) + 1]
        labels = non_empty(pc.struct_field(given, "label")).dictionary_encode()
        codes, kinds = np.append(codes_of(labels), np.full(len(implied_first), NONE)), len(labels.dictionary) + 1
        keys = self._key(starts, stops)
        keys, codes = np.divmod(np.unique((keys * kinds + codes + 1)[self._are_scored(keys)]), kinds)
        return _Side(keys, take_or_null(labels.dictionary, codes - 1), side.gives_brackets | implies)

    def _branching(self, name: str) -> Indices:
        """The spans of a binary tree over each sentence. A random one is split anywhere with equal chance."""
        starts, stops, found = self._bounds[:-1], self._bounds[1:], [np.zeros(0, int)]
        while len(wide := np.flatnonzero(stops - starts > 2)):
            starts, stops = starts[wide], stops[wide]
            splits = stops - 1 if name == "left" else starts + 1
            if name == "random":
                splits += self._draws(starts, stops) % (stops - starts - 1)
            starts, stops = np.append(starts, splits), np.append(splits, stops)
            found.append(self._key(starts, stops)[stops - starts > 1])
        return np.concatenate(found)

    def _draws(self, starts: Indices, stops: Indices) -> Indices:
        """A random number for each span, by SplitMix64 from its place in the gold, so that every run meets the same."""
        sentences = self.batch.layout.sentence[self._words[starts]]
        before, mixed = self._words_before[self.batch.layout.starts[sentences]], np.uint64(_RANDOM_SEED)
        for part in (self.batch.gold_rows[sentences], starts - before, stops - before):
            mixed = mixed + part.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
            for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
                mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return np.asarray(mixed >> np.uint64(1), np.int64)

    @cached_property
    def _words(self) -> Indices:
        return np.flatnonzero(self.batch.is_word)

    @cached_property
    def _words_before(self) -> Indices:
        return np.append(0, np.cumsum(self.batch.is_word))

    @cached_property
    def _text_bounds(self) -> Indices:
        return self._words_before[np.append(self.batch.layout.starts, len(self.batch.layout))]

    @cached_property
    def _bounds(self) -> Indices:
        """The words before each sentence, also within a text of several, and last the number of all words."""
        gold, predicted = self.batch.gold, self.batch.predicted
        lists = pc.if_else(gold.is_parsed, gold.column("sentences"), predicted.column("sentences"))
        firsts = self.batch.layout.starts[owners_of(lengths(lists))] + filled(lists.flatten().flatten(), 0)[::2] - 1
        return np.union1d(self._text_bounds, self._words_before[firsts])

    def _are_scored(self, keys: Indices) -> Mask:
        starts, stops = self._ends(keys)
        wholes = np.concatenate([self._key(own[:-1], own[1:]) for own in (self._bounds, self._text_bounds)])
        return (stops - starts > 1) & ~np.isin(keys, wholes)

    def _key(self, starts: Indices, stops: Indices) -> Indices:
        return starts * (len(self._words) + 1) + stops

    def _ends(self, keys: Indices) -> tuple[Indices, Indices]:
        return np.divmod(keys, len(self._words) + 1)

    def _sentences(self, keys: Indices) -> Indices:
        return self.batch.layout.sentence[self._words[self._ends(keys)[0]]]

    def _counts(self, keys: Indices) -> Indices:
        return np.bincount(self._sentences(keys), minlength=len(self.batch))


def _subtrees(side: FlatParses, among: Mask) -> tuple[Indices, Indices]:
    """The first and the last position under each of these tokens. Each round reaches twice as far down."""
    first, last, above = np.arange(len(among)), np.arange(len(among)), np.where(among, side.parents, NONE)
    for _ in range(int(side.layout.counts.max(initial=0)).bit_length()):
        below = np.flatnonzero(above != NONE)
        np.minimum.at(first, above[below], first[below])
        np.maximum.at(last, above[below], last[below])
        above = at(above, above, NONE)
    return first[among], last[among]


def baseline_totals(tables: Mapping[str, Table], photos: PhotoNumbers) -> Iterator[tuple[str, Totals, Totals]]:
    """Each of `BASELINES`, with the totals of its sentence F1 and of its corpus F1."""
    own = tables["scored_brackets"]
    for name in BASELINES:
        counts = (own["sentence"], own[name], own["wanted"], own["binary"])
        yield name, mean_f1(photos, *counts), pooled_f1(photos, *counts)


def recall_by_label(spans: Table, photos: PhotoNumbers) -> Iterator[tuple[str, Totals]]:
    """The totals of the gold's spans of each label. A span with two labels counts under both."""
    labels = np.where(spans.among("match", [RIGHT, MISSED]), spans["label"].astype(int), NONE)
    for code, totals in photos.totals_by(labels, spans["sentence"], spans.among("match", [RIGHT])):
        if code != NO_NAME:
            yield spans.names("label")[code], totals


def totals_by_span_length(spans: Table, photos: PhotoNumbers, error: str = MISSED) -> Iterator[tuple[str, Totals]]:
    """The totals of the spans in each of `SPAN_BINS`: their recall or, if the `error` is to invent one, precision."""
    is_counted = spans.among("match", [RIGHT, error]) & ~spans["is_repeat"]
    keys = np.where(is_counted, np.minimum(spans["span_length"], LONGEST_SPAN), NONE)
    for length, totals in photos.totals_by(keys, spans["sentence"], spans.among("match", [RIGHT])):
        yield SPAN_BINS[length], totals
