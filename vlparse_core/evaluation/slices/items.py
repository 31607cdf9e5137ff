"""One sentence's words, pairs and triples, each with what was predicted and the gold's verdict on it."""

from collections.abc import Iterator
from enum import StrEnum
from math import sqrt
from typing import NamedTuple

from vlparse_core.evaluation.alignments import is_scored, overlap, scored_groups, targets
from vlparse_core.evaluation.arcs import Words, is_reversed
from vlparse_core.evaluation.slices.causes import Cause, cause_of
from vlparse_core.structure import ROOT, JointParse
from vlparse_core.structure.alignment import connecting_arcs

ROOT_TAG, NO_TAG = "ROOT", "?"
RIGHT, WRONG, REVERSED = "right", "wrong", "reversed"


class Unit(StrEnum):
    """What the alignments of the three orders are made of."""

    WORDS = "words"
    PAIRS = "pairs"
    TRIPLES = "triples"


class Item(NamedTuple):
    """A pair or a triple has the fields of its attribute's or relationship's head word, but for the last five.

    A verdict is None where the gold is silent. `iou` is the highest threshold at which the item would be right.
    """

    token: int
    word: str
    tag: str
    predicted_tag: str | None
    head: int | None
    head_tag: str | None
    length: int | None
    direction: str | None
    posterior: float | None
    gold_head: int | None
    gold_head_tag: str | None
    gold_length: int | None
    gold_direction: str | None
    arc: str | None
    type: str | None
    score: float | None
    box_size: float | None
    unit: str
    tokens: tuple[int, ...]
    alignment: str | None
    iou: float | None
    cause: str | None


def items_of(
    gold: JointParse | None, predicted: JointParse | None, judges_arcs: bool = True, judges_boxes: bool = True
) -> list[Item]:
    """Tags, types and punctuation are the gold's where it has them. One of the two parses is given."""
    either = gold or predicted
    assert either is not None
    words, tokens = Words(either), range(1, len(either.tokens) + 1)
    tags = [ROOT_TAG, *(either.tag(token) or (predicted and predicted.tag(token)) or NO_TAG for token in tokens)]
    is_word = set(words.tokens)

    def arc(head: int | None, child: int) -> tuple[int | None, str | None, int | None, str | None]:
        if head is None or child not in is_word:
            return None, None, None, None
        direction = "root" if head == ROOT else "left" if child < head else "right"
        return head, tags[head], words.arc_length(head, child), direction

    items = {}
    for token in tokens:
        truth = gold.alignment(token) if gold and judges_boxes and is_scored(gold.alignment(token)) else None
        if token not in is_word and truth is None:
            continue
        guess = predicted.alignment(token) if predicted else None
        own = arc(predicted.heads[token - 1] if predicted else None, token)
        wanted = arc(gold.heads[token - 1] if gold else None, token)
        cause = cause_of(gold, predicted, token) if gold and truth else None
        items[token] = Item(
            token,
            either.tokens[token - 1],
            tags[token],
            predicted.tag(token) if predicted else None,
            *own,
            predicted.arc_posterior(token) if predicted else None,
            *wanted,
            _arc_verdict(predicted, wanted[0], token) if judges_arcs else None,
            _type(token, gold, predicted),
            guess.score if guess and guess.boxes else None,
            min(sqrt(box.area) for box in targets(truth)) if truth else None,
            Unit.WORDS.value,
            (token,),
            (WRONG if cause else RIGHT) if truth else None,
            (overlap(truth, guess) if guess else 0.0) if truth else None,
            cause.value if cause else None,
        )
    has_groups = gold is not None and judges_arcs and judges_boxes
    return [*items.values(), *(_groups(gold, predicted, items) if gold and has_groups else ())]


def _arc_verdict(predicted: JointParse | None, head: int | None, child: int) -> str | None:
    if head is None:
        return None
    if predicted and predicted.heads[child - 1] == head:
        return RIGHT
    return REVERSED if predicted and is_reversed(predicted.heads, head, child) else WRONG


def _type(token: int, *parses: JointParse | None) -> str | None:
    for parse in filter(None, parses):
        in_graph = (node.type for node in parse.scene_graph if token in node.tokens)
        if kind := parse.alignment(token).type or next(in_graph, None):
            return kind.value
    return None


def _groups(gold: JointParse, predicted: JointParse | None, words: dict[int, Item]) -> Iterator[Item]:
    """A group fails for the first cause among its words or, if they are all right, for its tree."""
    for name, group in scored_groups(gold):
        members = [words[node.head] for node in group.nodes]
        is_joined = predicted is not None and bool(connecting_arcs(predicted.heads, group.nodes))
        causes = {member.cause for member in members}
        cause = next((cause for cause in Cause if cause in causes), None if is_joined else Cause.WRONG_TREE)
        yield members[1]._replace(
            unit=(Unit.PAIRS if name == "first" else Unit.TRIPLES).value,
            tokens=tuple(member.token for member in members),
            alignment=WRONG if cause else RIGHT,
            iou=min(member.iou or 0.0 for member in members) * is_joined,
            cause=cause.value if cause else None,
        )
