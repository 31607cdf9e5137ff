"""The sentences that two runs parse differently."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.alignments import FlatAlignments, is_grounded
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.evaluation.batches import ParseBatch, folded_tokens
from vlparse_core.evaluation.columns import BatchRows, Table
from vlparse_core.evaluation.join import matching_rows
from vlparse_core.evaluation.overlaps import MISSED, f1_of
from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, filled, members_of, starts_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.structure import JointParse

_Tables = Mapping[str, Table]  # The tables of a run's `Analysis`.
_EDGES = [f"{box}_{edge}" for box in ("first", "second") for edge in ("x1", "y1", "x2", "y2")]
_BETWEEN = "\x1f"  # It separates tokens, which may hold spaces.
_SENTENCES_AT_ONCE = 2**13
_BITS = 20  # Enough for a word's place in its text.
COUNTS = ("heads", "alignments", "brackets", "tuples")  # What two parses may differ in.


def differing_heads(a: JointParse, b: JointParse) -> list[int]:
    """The words to which two parses give different heads. None differ if one parse has no tree."""
    if not (a.has_tree and b.has_tree):
        return []
    return [token for token in word_tokens(a) if a.heads[token - 1] != b.heads[token - 1]]


def differing_alignments(a: JointParse, b: JointParse) -> list[int]:
    """The tokens that two parses align differently. None differ if one parse has no box.

    Two alignments agree if either would be right were the other the gold.
    """
    if not (a.has_boxes and b.has_boxes):
        return []
    pairs = [(a.alignment(token), b.alignment(token)) for token in range(1, len(a.tokens) + 1)]
    return [n for n, (one, other) in enumerate(pairs, 1) if (one.boxes or other.boxes) and not is_grounded(one, other)]


def choice_rows(batch: ParseBatch) -> BatchRows:
    """The tables of the head and the boxes that a run chose for each token, whatever the gold says."""
    layout, own, chosen = batch.layout, batch.predicted, batch.predicted.alignments
    tokens = pa.ListArray.from_arrays(np.append(layout.starts, len(layout)), folded_tokens(own.tokens))
    edges = np.concatenate([chosen.first, chosen.second]).compress(chosen.has_boxes, 1)
    return {
        "choices": {
            "row": batch.rows,
            "id": own.column("id"),
            "folded": pc.if_else(own.is_parsed, pc.binary_join(tokens, _BETWEEN), None),
            "tokens": layout.counts,
            "boxes": layout.count(chosen.has_boxes),
        },
        "chosen_heads": {"head": own.heads, "is_word": own.is_word},
        "chosen_boxes": {"token": layout.token[chosen.has_boxes], "type": chosen.type[chosen.has_boxes]}
        | dict(zip(_EDGES, edges, strict=True)),
    }


def disagreements(a: _Tables, b: _Tables) -> tuple[pd.DataFrame, int]:
    """A table of the sentences that differ, by their row in A, and how many both runs parse over the same tokens.

    `heads` and `alignments` count the words that differ, and `brackets` and `tuples` those that only one run has. Two
    dependency runs differ in no brackets. The other columns are B's figures less A's, in points.
    """
    rows, others = shared_rows(a, b)
    if not len(rows):
        raise VlparseError("These two runs have no caption in common. Predict both from the same split or file.")
    parts, table = _parts(rows), {"other_row": others}
    for name, count, has in (("heads", _other_heads, "has_tree"), ("alignments", _other_boxes, "has_boxes")):
        both = a["scored_sentences"][has][rows] & b["scored_sentences"][has][others]
        table[name] = both * np.concatenate([count(a, b, rows[part], others[part]) for part in parts])

    def either_has(column: str) -> bool:
        return any(side["scored_sentences"][column].any() for side in (a, b))

    table["brackets"] = np.zeros(len(rows), int)
    if either_has("gives_brackets"):
        both, matched, of_a, of_b = _shared_spans(a, b, rows, others)
        table["brackets"] = both * (of_a + of_b - 2 * matched)
    table["tuples"] = _other_tuples(a, b, rows, others)
    differs = sum(table[name] for name in COUNTS) > 0
    figures = {"dda": True, "zero_aa": True}
    figures["sentence_f1"] = either_has("gives_brackets") or either_has("gold_gives_brackets")
    figures["tuple_f1"] = all(side["scored_sentences"]["has_graph"].any() for side in (a, b))
    for name, is_scored in figures.items():
        table[name] = np.where(is_scored, b["sentences"][name][others] - a["sentences"][name][rows], np.nan)
    return pd.DataFrame(table, pd.Index(rows, name="row"))[differs], len(rows)


def self_f1(systems: Sequence[Scoring]) -> float | None:
    """How alike the brackets of several runs or seeds are: the mean sentence F1 of each pair of them, in percent.

    It is over the sentences that both of a pair have brackets or a tree for, and None unless each pair has one.
    """
    means = []
    for a, b in combinations(systems, 2):
        is_indexed = "choices" in a.tables and "choices" in b.tables
        both, *counts = _shared_spans(
            a.tables, b.tables, *(shared_rows(a.tables, b.tables) if is_indexed else _by_gold(a, b))
        )
        if not both.any():
            return None
        means.append(100 * float(f1_of(*counts)[both].mean()))
    return fmean(means) if means else None


def shared_rows(a: _Tables, b: _Tables) -> tuple[Indices, Indices]:
    """The rows, in A and in B, of the sentences that both parse over the same tokens."""
    rows = np.flatnonzero((matches := _matches(a, b)) != NONE)
    folded = (side["choices"].take(own).texts("folded") for side, own in ((a, rows), (b, matches[rows])))
    rows = rows[filled(pc.equal(*folded), False)]
    return rows, matches[rows]


def _by_gold(a: Scoring, b: Scoring) -> tuple[Indices, Indices]:
    """The sentences of A and of B that have the same gold sentence."""
    places = a.places_in(b)
    return a.with_gold[places != NONE], b.with_gold[places[places != NONE]]


def _parts(rows: Indices) -> list[slice]:
    return [slice(first, first + _SENTENCES_AT_ONCE) for first in range(0, max(len(rows), 1), _SENTENCES_AT_ONCE)]


def _shared_spans(a: _Tables, b: _Tables, rows: Indices, others: Indices) -> tuple[Mask, Indices, Indices, Indices]:
    """For each pair of sentences: whether both have brackets, how many spans they share, and how many each has."""
    of_a, of_b = a["scored_sentences"].take(rows), b["scored_sentences"].take(others)

    def keys(side: _Tables, own: Indices) -> Indices:
        pairs, places = members_of(side["scored_sentences"]["chosen_spans"], own)
        spans = side["chosen_spans"].take(places)
        return (pairs << 2 * _BITS) + (spans["start"].astype(int) << _BITS) + spans["stop"]

    matched = []
    for part in _parts(rows):
        shared = np.intersect1d(keys(a, rows[part]), keys(b, others[part]), assume_unique=True)
        matched.append(np.bincount(shared >> 2 * _BITS, minlength=len(rows[part])))
    counts = (own["chosen_spans"].astype(int) for own in (of_a, of_b))
    return of_a["has_brackets"] & of_b["has_brackets"], np.concatenate(matched), next(counts), next(counts)


def _other_tuples(a: _Tables, b: _Tables, rows: Indices, others: Indices) -> Indices:
    """How many tuples of each sentence are in only one of the runs, where both list theirs."""
    names, keys = a["tuples"].columns["tuple"].dictionary, []
    both = np.full(len(rows), all(side["scored_sentences"]["has_graph"].any() for side in (a, b)))
    for side, own in ((a, rows), (b, others)):
        both &= side["scored_sentences"]["lists_tuples"][own]
        pairs, places = members_of(side["sentences"]["tuples"], own)
        listed, texts = side["tuples"].take(places), side["tuples"].columns["tuple"].dictionary
        codes = filled(pc.index_in(texts, names), NONE)
        codes = np.where(codes == NONE, len(names) + np.arange(len(texts)), codes)[listed["tuple"]]
        keys.append(((pairs << 2 * _BITS) + codes)[~listed.among("match", [MISSED])])
    return both * np.bincount(np.setxor1d(*keys) >> 2 * _BITS, minlength=len(rows))


def _matches(a: _Tables, b: _Tables) -> Indices:
    """B's row for each row of A: joined as gold is or, where that finds nothing, by the words and the photo."""
    try:
        return matching_rows(_ids(a), _ids(b))
    except VlparseError:
        of_a, of_b = (
            pc.binary_join_element_wise(
                side["scored_sentences"].texts("image").fill_null(""), side["choices"].texts("folded"), _BETWEEN
            )
            for side in (a, b)
        )
        last_first = np.arange(len(of_b))[::-1]  # Of two that are alike, the later counts.
        return at(last_first, filled(pc.index_in(of_a, of_b.take(last_first), skip_nulls=True), NONE), NONE)


def _ids(run: _Tables) -> pa.Table:
    ids = pa.table({"id": run["choices"].texts("id"), "error": run["sentences"].texts("error")})
    return ids.filter(run["choices"]["row"] != NONE)


def _other_heads(a: _Tables, b: _Tables, rows: Indices, others: Indices) -> Indices:
    """How many words of each sentence have different heads. It is `differing_heads` for whole runs."""
    (pairs, own), (_, theirs) = members_of(a["choices"]["tokens"], rows), members_of(b["choices"]["tokens"], others)
    one, other = a["chosen_heads"].take(own), b["chosen_heads"].take(theirs)
    return np.bincount(pairs[one["is_word"] & (one["head"] != other["head"])], minlength=len(rows))


def _other_boxes(a: _Tables, b: _Tables, rows: Indices, others: Indices) -> Indices:
    """How many tokens of each sentence are aligned differently. It is `differing_alignments` for whole runs.

    A token that has boxes in one run alone differs, and so does one whose two alignments do not agree.
    """
    (pairs, own), (their_pairs, theirs) = (
        members_of(a["choices"]["boxes"], rows),
        members_of(b["choices"]["boxes"], others),
    )
    one, other, starts = (
        a["chosen_boxes"].take(own),
        b["chosen_boxes"].take(theirs),
        starts_of(a["choices"]["tokens"][rows]),
    )
    positions = (starts[pairs] + one["token"], starts[their_pairs] + other["token"])
    _, in_one, in_other = np.intersect1d(*positions, assume_unique=True, return_indices=True)
    agree = _alignments(one.take(in_one)).agree(_alignments(other.take(in_other)))
    counts = [
        np.bincount(own, minlength=len(rows)) for own in (pairs, their_pairs, pairs[in_one], pairs[in_one[agree]])
    ]
    return counts[0] + counts[1] - counts[2] - counts[3]


def _alignments(boxes: Table) -> FlatAlignments:
    first, second = np.split(np.stack([boxes[name] for name in _EDGES]), 2)
    return FlatAlignments(boxes["type"], np.ones(len(boxes), bool), first, second)
