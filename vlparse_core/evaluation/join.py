"""Pairing gold with predictions."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.structure import Failure, JointParse, Pair

Joined = tuple[JointParse, JointParse | None]  # Gold, and its prediction unless that is missing or failed.
_Row = TypeVar("_Row", bound=JointParse | Pair | Failure)


def match_to_gold(gold: Sequence[JointParse | Failure], predicted: Sequence[_Row]) -> list[_Row | None]:
    """By id, or by order where a sentence has none. An id matches whether it was written as a number or as a string."""
    if not any(isinstance(parse, JointParse) for parse in gold):
        raise VlparseError("The gold holds no sentences.")
    if not (_has_ids(gold) and _has_ids(predicted)):
        if len(predicted) > len(gold):
            raise VlparseError(
                f"There are {len(predicted)} predictions for {len(gold)} gold sentences, so they cannot be joined by "
                "order. Give every sentence an id, on both sides."
            )
        return [*predicted, *[None] * (len(gold) - len(predicted))]
    _by_id(gold, "gold")
    by_id = _by_id(predicted, "predictions")
    matches = [by_id.get(str(parse.id)) for parse in gold]
    if not any(matches):
        raise VlparseError(
            f"No id is on both sides: the first is {gold[0].id!r} in the gold and {predicted[0].id!r} predicted. "
            "Use the gold of these captions."
        )
    return matches


def join(gold: Sequence[JointParse | Failure], predicted: Sequence[JointParse | Failure]) -> list[Joined]:
    matches = match_to_gold(gold, predicted)
    joined = []
    for number, (truth, match) in enumerate(zip(gold, matches, strict=True), 1):
        if isinstance(truth, JointParse):
            prediction = match if isinstance(match, JointParse) else None
            if prediction and folded(prediction) != folded(truth):
                raise VlparseError(
                    f"Sentence {number if truth.id is None else truth.id} has the tokens {' '.join(truth.tokens)!r} in "
                    f"the gold but {' '.join(prediction.tokens)!r} in the predictions. Parse the gold's own tokens, "
                    "or let `vlparse import FILE --gold GOLD` reconcile them."
                )
            joined.append((truth, prediction))
    return joined


def folded(parse: JointParse) -> list[str]:
    return [unicodedata.normalize("NFC", token).casefold() for token in parse.tokens]


def _has_ids(parses: Sequence[_Row]) -> bool:
    return all(parse.id is not None for parse in parses if not isinstance(parse, Failure)) and any(
        parse.id is not None for parse in parses
    )


def _by_id(parses: Sequence[_Row], side: str) -> dict[str, _Row]:
    counts = Counter(str(parse.id) for parse in parses if parse.id is not None)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise VlparseError(f"The id {repeated[0]!r} stands more than once in the {side}. Give each sentence its own.")
    return {str(parse.id): parse for parse in parses}
