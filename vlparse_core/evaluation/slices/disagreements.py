"""The sentences that two runs parse differently."""

from collections.abc import Sequence

import pandas as pd

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.alignments import is_grounded
from vlparse_core.evaluation.arcs import Words
from vlparse_core.evaluation.join import folded, match_to_gold
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.structure import Failure, JointParse

_Parses = Sequence[JointParse | Failure]


def differing_heads(a: JointParse, b: JointParse) -> list[int]:
    """None differ if one parse has no tree."""
    if not (a.has_tree and b.has_tree):
        return []
    return [token for token in Words(a).tokens if a.heads[token - 1] != b.heads[token - 1]]


def differing_alignments(a: JointParse, b: JointParse) -> list[int]:
    """Two agree if either would be right were the other the gold. None differ if one parse has no box."""
    if not (a.has_boxes and b.has_boxes):
        return []
    pairs = [(a.alignment(token), b.alignment(token)) for token in range(1, len(a.tokens) + 1)]
    return [n for n, (one, other) in enumerate(pairs, 1) if (one.boxes or other.boxes) and not is_grounded(one, other)]


def disagreements(a: _Parses, b: _Parses) -> tuple[pd.DataFrame, int]:
    """A row for each, by its row in A; and how many sentences both runs parse, over the same tokens."""
    rows, shared = [], 0
    places = {id(parse): row for row, parse in enumerate(b)}
    for row, (one, other) in enumerate(zip(a, _matches(a, b), strict=True)):
        if isinstance(one, JointParse) and isinstance(other, JointParse) and folded(one) == folded(other):
            shared += 1
            heads, alignments = differing_heads(one, other), differing_alignments(one, other)
            if heads or alignments:
                rows.append((row, places[id(other)], len(heads), len(alignments)))
    if not shared:
        raise VlparseError("These two runs have no caption in common. Predict both from the same split or file.")
    return pd.DataFrame(rows, columns=["row", "other_row", "heads", "alignments"]).set_index("row"), shared


def with_gains(table: pd.DataFrame, a: Analysis, b: Analysis) -> pd.DataFrame:
    """Adds each sentence's id and caption, and B's figures less A's, in points."""
    own, other = a.sentences.loc[table.index], b.sentences.loc[table.other_row].set_axis(table.index)
    return table.assign(id=own.id, caption=own.caption, dda=other.dda - own.dda, zero_aa=other.zero_aa - own.zero_aa)


def _matches(a: _Parses, b: _Parses) -> Sequence[JointParse | Failure | None]:
    """As gold is joined or, where that finds nothing, by the captions' words and photos."""
    try:
        return match_to_gold(a, b)
    except VlparseError:
        by_words = {(one.image, *folded(one)): one for one in b if isinstance(one, JointParse)}
        return [by_words.get((one.image, *folded(one))) if isinstance(one, JointParse) else None for one in a]
