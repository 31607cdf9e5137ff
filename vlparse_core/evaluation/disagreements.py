"""The sentences that two runs parse differently."""

from collections.abc import Mapping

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
from vlparse_core.evaluation.ragged import NONE, Indices, at, filled, members_of, starts_of
from vlparse_core.structure import JointParse

_Tables = Mapping[str, Table]  # The tables of a run's `Analysis`.
_EDGES = [f"{box}_{edge}" for box in ("first", "second") for edge in ("x1", "y1", "x2", "y2")]
_BETWEEN = "\x1f"  # It separates tokens, which may hold spaces.
_SENTENCES_AT_ONCE = 2**13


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

    `heads` and `alignments` count the words that differ. `dda` and `zero_aa` are B's figures less A's, in points.
    """
    rows = np.flatnonzero((matches := _matches(a, b)) != NONE)
    folded = (side["choices"].take(own).texts("folded") for side, own in ((a, rows), (b, matches[rows])))
    if not len(rows := rows[filled(pc.equal(*folded), False)]):
        raise VlparseError("These two runs have no caption in common. Predict both from the same split or file.")
    others = matches[rows]
    parts = [slice(first, first + _SENTENCES_AT_ONCE) for first in range(0, len(rows), _SENTENCES_AT_ONCE)]
    table = {"other_row": others}
    for name, count, has in (("heads", _other_heads, "has_tree"), ("alignments", _other_boxes, "has_boxes")):
        both = a["scored_sentences"][has][rows] & b["scored_sentences"][has][others]
        table[name] = both * np.concatenate([count(a, b, rows[part], others[part]) for part in parts])
    table |= {name: b["sentences"][name][others] - a["sentences"][name][rows] for name in ("dda", "zero_aa")}
    return pd.DataFrame(table, pd.Index(rows, name="row"))[table["heads"] + table["alignments"] > 0], len(rows)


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
