"""A selection's errors, as groups that have something in common and as a seeded sample to read and tag."""

import random
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.conditions import where
from vlparse_core.analysis.filters.filter import LISTED_ERRORS, REVERSED_ARC, WRONG_HEAD, Filter
from vlparse_core.analysis.filters.selection import Selection, select
from vlparse_core.analysis.reasons import Mistake, asks_about
from vlparse_core.analysis.run_tables import LISTED_FIELDS, REVERSED, WRONG, Analysis, Unit, names_of, tokens_of
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.formats.text import folded


class ErrorGroup(NamedTuple):
    """A kind of error, how many of it there are, and the filter that keeps just those."""

    name: str
    errors: int
    filter: Filter


def error_groups(selection: Selection, most: int = 5) -> list[ErrorGroup]:
    """The largest groups of errors among a selection's matches, but for any group that is the whole selection."""
    items, picked, wanted = selection.table, selection.picked, selection.filter
    (arcs, alignments), found = asks_about(wanted), list[ErrorGroup]()
    if arcs:
        found += attachment_groups(items.where(picked & items.among("arc", (WRONG, REVERSED))), wanted, most)
    if alignments:
        found += _failures(items.where(picked & items.known("cause")), wanted, most)
    if selection.unit in LISTED_FIELDS:
        found += _listed_groups(selection, most)
    is_agreement = selection.analysis.is_agreement
    narrower = [
        ErrorGroup(worded(name, is_agreement), errors, own.worded(is_agreement))
        for name, errors, own in found
        if errors < selection.count
    ]
    return sorted(narrower, key=lambda group: -group.errors)[:most]


def attachment_groups(wrong: Table, within: Filter, most: int) -> Iterator[ErrorGroup]:
    """The commonest wrong heads, by the tags of the word, its predicted head and its gold head."""
    for (tag, head, gold), count in wrong.commonest(["tag", "head_tag", "gold_head_tag"], most):
        name = f"{tag} under {head}, not {gold}" if head != gold else f"{tag} under the wrong {head}"
        narrowed = within.narrowed(where(tag=tag, head_tag=head, gold_head_tag=gold))
        is_narrower = REVERSED_ARC in within.error and WRONG_HEAD not in within.error
        yield ErrorGroup(name, count, replace(narrowed, error=(REVERSED_ARC if is_narrower else WRONG_HEAD,)))


def _failures(wrong: Table, within: Filter, most: int) -> Iterator[ErrorGroup]:
    """The groups of wrong alignments: by cause and type or, once the matches all share those, by word."""
    by_cause = wrong.commonest(["cause", "type"])
    for (cause, kind), count in by_cause:
        narrowed = replace(within, error=(cause,), type=(kind,))
        if len(by_cause) > 1:
            yield ErrorGroup(f"{cause}, {kind}", count, narrowed)
        else:
            for word, own in _commonest_words(wrong, most).items():
                yield ErrorGroup(f"{cause}, “{word}”", own, narrowed.narrowed(where(word=word)))


def _listed_groups(selection: Selection, most: int) -> Iterator[ErrorGroup]:
    """The groups of missed and invented spans by their labels, or of such tuples by their texts."""
    within, field = selection.filter, "label" if selection.unit == Unit.SPANS else "tuple"
    if selection.unit == Unit.SPANS:  # A filter that names the label picks a span once for each that it has.
        selection = select(selection.analysis, within.narrowed('label!=""'))
    items = selection.table.where(selection.picked)
    wrong, kinds = (
        items.where(items.among("match", (MISSED, INVENTED))),
        {own: name for name, own in LISTED_ERRORS.items()},
    )
    for (match, text), count in wrong.commonest(["match", field], most):
        narrowed = replace(within, unit=Unit.WORDS.value, error=(kinds[Unit(within.unit), match],))
        yield ErrorGroup(
            f"{match} {text if field == 'label' else f'({text})'}", count, narrowed.narrowed(where(**{field: text}))
        )


def _commonest_words(items: Table, most: int) -> dict[str, int]:
    """The commonest words in any letter case, with their counts. Of two that tie, the earlier in the run leads."""
    codes, spellings = items["word"], items.names("word")
    seen = pd.unique(codes)
    counts = pd.Series(np.bincount(codes)[seen]).groupby([folded(spellings[code]) for code in seen], sort=False).sum()
    return counts.sort_values(ascending=False, kind="stable").head(most).to_dict()


LARGEST_SAMPLE = 1000


class SampledError(NamedTuple):
    """An error of a word's arc, or of the alignment of a word, a pair or a triple, or else the span or tuple `item`."""

    sentence: int
    tokens: tuple[int, ...]
    is_of_arc: bool
    item: str = ""

    @property
    def name(self) -> str:
        """The error's name within its sentence. Notes are stored under it."""
        return self.item or f"{'head' if self.is_of_arc else 'alignment'} of {' '.join(map(str, self.tokens))}"

    def among(self, mistakes: Sequence[Mistake]) -> Mistake | None:
        """The one of a sentence's mistakes that is this error, if any."""
        return next((one for one in mistakes if (one.tokens, one.is_of_arc, one.item) == self[1:]), None)


def shuffled_errors(selection: Selection, seed: int) -> tuple[list[SampledError], int]:
    """Up to `LARGEST_SAMPLE` of a selection's errors in a seeded order, and how many there are in all.

    A sample is the start of that list, so a larger sample keeps a smaller one.
    """
    if not selection.filter.picks_items and (unit := _only_errors(selection.analysis)):
        selection = select(selection.analysis, replace(selection.filter, unit=unit.value))
    items, (arcs, alignments) = selection.table, asks_about(selection.filter)
    if selection.unit in LISTED_FIELDS:
        of_arcs, rows = np.zeros(0, int), np.flatnonzero(selection.picked & items.among("match", (MISSED, INVENTED)))
    else:
        of_arcs = np.flatnonzero(selection.picked & items.among("arc", (WRONG, REVERSED)) & arcs)
        rows = np.append(of_arcs, np.flatnonzero(selection.picked & items.known("cause") & alignments))
    # A partial draw would be faster, but would give a seed other errors than those that users have tagged.
    random.Random(seed).shuffle(order := array("i", range(len(rows))))
    places = np.array(order[:LARGEST_SAMPLE], int)
    drawn = items.take(rows[places])
    fields = (drawn["sentence"].tolist(), tokens_of(drawn, selection.unit), (places < len(of_arcs)).tolist())
    return list(map(SampledError, *fields, names_of(drawn, selection.unit))), len(rows)


def _only_errors(analysis: Analysis) -> Unit | None:
    """The spans or the tuples, if the run is scored on those and on nothing of its words."""
    unit = next(filter(analysis.judges, LISTED_FIELDS), None)
    return None if unit and (analysis.words.known("arc").any() or analysis.words.known("alignment").any()) else unit


def tag_counts(tags: Sequence[Collection[str]]) -> pd.DataFrame:
    """Each tag's share of the errors that have any, with Wilson's 95% interval."""
    from scipy.stats import binomtest  # Slow to import.

    tagged, rows = sum(map(bool, tags)), []
    for tag, count in Counter(tag for own in tags for tag in own).most_common():
        low, high = binomtest(count, tagged).proportion_ci(method="wilson")
        rows.append((tag, count, tagged, 100 * count / tagged, 100 * low, 100 * high))
    return pd.DataFrame(rows, columns=["Tag", "Errors", "Of", "%", "From", "To"]).round(1)
