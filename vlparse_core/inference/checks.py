"""What a caller gives the parser, checked."""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.decoding import Given
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.structure.sentence import check_one_a_token
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.analyser import analyse, checked_tokens
from vlparse_core.syntax.node_types import TypedCaption


class Request(NamedTuple):
    """`tags` are the caller's own, where the caption may hold Penn's stand-ins for them."""

    photo: PhotoSource | None
    caption: TypedCaption
    tags: tuple[str, ...]
    given: Given

    def answered(self, parse: DrawnParse, name: str | int | None = None) -> DrawnParse:
        image = None if self.photo is None or isinstance(self.photo, bytes) else str(self.photo)
        return replace(parse, id=name, tags=self.tags, image=image, photo=self.photo)


def checked_request(
    language: str,
    photo: PhotoSource | None,
    caption: str | Sequence[str],
    tags: Sequence[str] | None,
    heads: Sequence[int] | None,
    boxes: Sequence[Sequence[float]] | None,
    relationships: Sequence[Sequence[int]] | None,
) -> Request:
    heads = None if heads is None else _whole_numbers(heads)
    typed = typed_caption(language, caption, tags, heads)
    has_boxes = boxes is not None and len(boxes) > 0
    if photo is None and has_boxes:
        raise VlparseError("There are boxes but no photo. Add the photo, or leave the boxes out.")
    stated = None if relationships is None else _pairs_of(relationships, 0 if boxes is None else len(boxes))
    own_tags = typed.tags if tags is None else tuple(str(tag).upper() for tag in tags)
    return Request(photo, typed, own_tags, Given(heads, has_boxes, stated))


def typed_caption(
    language: str, caption: str | Sequence[str], tags: Sequence[str] | None = None, heads: Sequence[int] | None = None
) -> TypedCaption:
    tokens = checked_tokens(caption if isinstance(caption, str) else _strings(caption, "the caption as a text or"))
    tags = None if tags is None else _strings(tags, "the tags")
    check_one_a_token(tokens, tags=tags, heads=heads)
    check_tree(heads or ())
    return analyse(tokens, tags, language)


def _strings(items: Collection[str], what: str) -> tuple[str, ...]:
    if isinstance(items, Collection) and all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    raise VlparseError(f"Give {what} as a list of strings.")


def _whole_numbers(heads: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, heads))
    except TypeError as error:
        raise VlparseError("Give the heads as a list of whole numbers, one for each token.") from error


def _pairs_of(relationships: Iterable[Iterable[int]], boxes: int) -> list[tuple[int, int]]:
    mend = f"Give each relationship as two indices, from 0, among the {boxes} given boxes."
    try:
        pairs = [(operator.index(subject), operator.index(target)) for subject, target in relationships]
    except (TypeError, ValueError) as error:
        raise VlparseError(mend) from error
    if not boxes or not all(0 <= index < boxes for pair in pairs for index in pair):
        raise VlparseError(mend)
    return pairs
