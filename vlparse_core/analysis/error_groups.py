"""Groups of errors that have something in common, such as the tags of a wrong attachment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.conditions import where
from vlparse_core.analysis.filters.filter import REVERSED_ARC, WRONG_HEAD, Filter
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.items import REVERSED, WRONG
from vlparse_core.analysis.reasons import asks_about
from vlparse_core.evaluation.columns import Table
from vlparse_core.formats.names import folded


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
    narrower = [group for group in found if group.errors < selection.count]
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


def _commonest_words(items: Table, most: int) -> dict[str, int]:
    """The commonest words in any letter case, with their counts. Of two that tie, the earlier in the run leads."""
    codes, spellings = items["word"], items.names("word")
    seen = pd.unique(codes)
    counts = pd.Series(np.bincount(codes)[seen]).groupby([folded(spellings[code]) for code in seen], sort=False).sum()
    return counts.sort_values(ascending=False, kind="stable").head(most).to_dict()
