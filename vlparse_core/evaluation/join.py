"""Joining gold sentences with their predictions, by id or by order."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.ragged import NONE, Indices, filled
from vlparse_core.formats.brackets import unescape
from vlparse_core.formats.parse_table import id_table
from vlparse_core.formats.text import folded
from vlparse_core.structure import Failure, JointParse, Pair

NO_GOLD = "The gold holds no sentences."
_Row = TypeVar("_Row", bound=JointParse | Pair | Failure)


def match_to_gold(gold: Sequence[JointParse | Failure], predicted: Sequence[_Row]) -> list[_Row | None]:
    """Each gold sentence's prediction, or None. They are joined by id, or by order where a sentence has none.

    An id matches as a number or a string, and in any Unicode form.
    """
    return [None if row == NONE else predicted[row] for row in matching_rows(id_table(gold), id_table(predicted))]


def matching_rows(gold: pa.Table, predicted: pa.Table) -> Indices:
    """The predicted row for each gold row, or NONE. It is `match_to_gold` for tables of `id` and `error`."""
    if not gold["error"].null_count:
        raise VlparseError(NO_GOLD)
    if is_by_order(gold, predicted):
        if len(predicted) > len(gold):
            raise VlparseError(
                f"There are {len(predicted)} predictions for {len(gold)} gold sentences, so they cannot be joined by "
                "order. Give every sentence an id, on both sides."
            )
        return np.append(np.arange(len(predicted)), np.full(len(gold) - len(predicted), NONE))
    wanted, offered = _distinct_ids(gold, "gold"), _distinct_ids(predicted, "predictions")
    rows = filled(pc.index_in(wanted, offered, skip_nulls=True), NONE)
    if (rows == NONE).all():
        raise VlparseError(
            f"No id is on both sides: the first is {gold['id'][0].as_py()!r} in the gold and "
            f"{predicted['id'][0].as_py()!r} predicted. Use the gold of these captions."
        )
    return rows


def is_by_order(gold: pa.Table, predicted: pa.Table) -> bool:
    """Whether the sides are joined by order, because some sentence has no id."""
    return not (_has_ids(gold) and _has_ids(predicted))


def check_tokens(number: int, gold: JointParse | Pair, predicted: JointParse | Pair) -> None:
    """Refuse a prediction over other tokens than those of the gold, which is sentence `number`, counted from 1."""
    theirs, own = gold.tokens or (), predicted.tokens or ()
    if theirs != own and [folded(unescape(one)) for one in theirs] != [folded(unescape(one)) for one in own]:
        raise token_mismatch(number if gold.id is None else gold.id, theirs, own)


def token_mismatch(sentence: object, gold: Sequence[str], predicted: Sequence[str]) -> VlparseError:
    """The error for a sentence whose predicted tokens are not the gold's."""
    return VlparseError(
        f"Sentence {sentence} has the tokens {' '.join(gold)!r} in the gold but {' '.join(predicted)!r} in the "
        "predictions. Parse the gold's own tokens, or let `vlparse import FILE --gold GOLD` reconcile them."
    )


def _has_ids(side: pa.Table) -> bool:
    return side["id"].null_count < len(side) and not side["id"].filter(side["error"].is_null()).null_count


def _distinct_ids(side: pa.Table, name: str) -> pa.Array:
    """The side's ids, all in one Unicode form. One that stands twice is refused."""
    every = pc.utf8_normalize(side["id"].combine_chunks(), "NFD")
    ids, counts = every.drop_null().value_counts().flatten()
    if len(repeated := ids.filter(pc.greater(counts, 1))):
        written = side["id"][pc.index(every, repeated[0]).as_py()].as_py()
        raise VlparseError(f"The id {written!r} stands more than once in the {name}. Give each sentence its own.")
    return every
