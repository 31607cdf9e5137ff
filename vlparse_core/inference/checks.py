"""Checks of what a caller gives the parser."""

import operator
from collections.abc import Collection, Iterable
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.structure import Pair
from vlparse_core.structure.sentence import check_one_a_token
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.analyser import analyse, checked_tokens
from vlparse_core.syntax.node_types import TypedCaption


def checked_pair(
    language: str,
    photo: PhotoSource | None,
    caption: Any,
    tags: Any = None,
    heads: Any = None,
    boxes: Any = None,
    relationships: Any = None,
) -> tuple[Pair, TypedCaption]:
    """The arguments of `Parser.parse` as a pair with tokens and tags, and its caption with node types.

    The pair keeps the caller's tags, where the caption may hold Penn's stand-ins for them. Boxes are checked later,
    against their photo.
    """
    heads = None if heads is None else _whole_numbers(heads)
    tokens = checked_tokens(caption if isinstance(caption, str) else _strings(caption, "the caption as a text or"))
    tags = None if tags is None else tuple(tag.upper() for tag in _strings(tags, "the tags"))
    check_one_a_token(tokens, tags=tags, heads=heads)
    check_tree(heads or ())
    typed = analyse(tokens, tags, language)
    boxes = () if boxes is None else tuple(boxes)
    if photo is None and boxes:
        raise VlparseError("There are boxes but no photo. Add the photo, or leave the boxes out.")
    relationships = None if relationships is None else _box_pairs(relationships, len(boxes))
    image = None if photo is None or isinstance(photo, bytes) else str(photo)
    return Pair(None, None, tokens, image, tags or typed.tags, heads, boxes or None, relationships), typed


def _strings(items: Collection[str], what: str) -> tuple[str, ...]:
    if isinstance(items, Collection) and all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    raise VlparseError(f"Give {what} as a list of strings.")


def _whole_numbers(heads: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, heads))
    except TypeError as error:
        raise VlparseError("Give the heads as a list of whole numbers, one for each token.") from error


def _box_pairs(relationships: Iterable[Iterable[int]], boxes: int) -> tuple[tuple[int, int], ...]:
    mend = f"Give each relationship as two indices, from 0, among the {boxes} given boxes."
    try:
        pairs = tuple((operator.index(subject), operator.index(target)) for subject, target in relationships)
    except (TypeError, ValueError) as error:
        raise VlparseError(mend) from error
    if not boxes or not all(0 <= index < boxes for pair in pairs for index in pair):
        raise VlparseError(mend)
    return pairs
