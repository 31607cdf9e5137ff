"""Checks of what a caller gives the parser."""

import operator
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.structure import Failure, Pair
from vlparse_core.structure.sentence import check_one_a_token
from vlparse_core.structure.tree import check_tree, check_within
from vlparse_core.syntax.analyser import Analyser, sentences_of
from vlparse_core.syntax.node_types import TypedCaption


def checked_pair(
    analyser: Analyser,
    photo: PhotoSource | None,
    caption: Any,
    tags: Any = None,
    heads: Any = None,
    boxes: Any = None,
    relationships: Any = None,
    sentences: Any = None,
) -> tuple[Pair, list[TypedCaption]]:
    """The arguments of `Parser.parse` as a pair with tokens and tags, and each of its sentences with node types.

    The pair keeps the caller's tags, where a sentence may hold Penn's stand-ins for them. Boxes are checked later,
    against their photo.
    """
    heads = None if heads is None else _whole_numbers(heads)
    text, given = (caption, None) if isinstance(caption, str) else (None, _strings(caption, "the caption as a text or"))
    spans = None if sentences is None else _number_pairs(sentences, "Give each sentence as its first and last token.")
    tokens, spans = sentences_of(Pair(text=text, tokens=given, heads=heads, sentences=spans))
    tags = None if tags is None else tuple(map(str.upper, _strings(tags, "the tags")))
    check_one_a_token(tokens, tags=tags, heads=heads)
    if heads:
        check_tree(heads)
        check_within(heads, spans or ())
    typed = analyser.sentences(tokens, tags, spans)
    boxes = () if boxes is None else tuple(boxes)
    if photo is None and boxes:
        raise VlparseError("There are boxes but no photo. Add the photo, or leave the boxes out.")
    relationships = None if relationships is None else _box_pairs(relationships, len(boxes))
    image = None if photo is None or isinstance(photo, bytes) else str(photo)
    tags = tuple(analyser.usable(tags) or (tag for sentence in typed for tag in sentence.tags))
    return Pair(None, None, tokens, image, tags, heads, boxes or None, relationships, spans), typed


def checked_entry(analyser: Analyser, given: Pair | Failure) -> tuple[Pair, list[TypedCaption]]:
    """One input of a batch, as `checked_pair` gives it. It keeps its id, and whatever else its class adds to a pair."""
    if isinstance(given, Failure):
        raise VlparseError(given.error)
    if given.tokens is None and given.text is None:
        raise VlparseError("There is no caption. Give `text` or `tokens`.")
    stated = given.tags, given.heads, given.boxes, given.relationships, given.sentences
    pair, typed = checked_pair(analyser, given.image, given.tokens or given.text or "", *stated)
    return replace(given, **vars(replace(pair, id=given.id))), typed


def _strings(items: Collection[str], what: str) -> tuple[str, ...]:
    if isinstance(items, Collection) and all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    raise VlparseError(f"Give {what} as a list of strings.")


def _whole_numbers(heads: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, heads))
    except TypeError as error:
        raise VlparseError("Give the heads as a list of whole numbers, one for each token.") from error


def _number_pairs(pairs: Iterable[Iterable[int]], mend: str) -> tuple[tuple[int, int], ...]:
    try:
        return tuple((operator.index(one), operator.index(other)) for one, other in pairs)
    except (TypeError, ValueError) as error:
        raise VlparseError(mend) from error


def _box_pairs(relationships: Iterable[Iterable[int]], boxes: int) -> tuple[tuple[int, int], ...]:
    mend = f"Give each relationship as two indices, from 0, among the {boxes} given boxes."
    pairs = _number_pairs(relationships, mend)
    if not boxes or not all(0 <= index < boxes for pair in pairs for index in pair):
        raise VlparseError(mend)
    return pairs
