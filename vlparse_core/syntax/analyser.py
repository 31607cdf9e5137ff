"""From tokens to typed captions, with given tags or the tagger's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, Pair
from vlparse_core.structure.sentence import ENGLISH, MAX_TOKENS, PENN_TAGS
from vlparse_core.syntax.node_types import TypedCaption, type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.syntax.universal import AS_PENN, type_universal

_CAPTIONS_A_CHUNK = 1024
_Entry = TypeVar("_Entry", Pair, Pair | Failure)


def analyse(tokens: Sequence[str], tags: Sequence[str] | None, language: str) -> TypedCaption:
    """English takes Penn or universal tags, or none. Other languages need universal ones."""
    if tags is None:
        if language != ENGLISH:
            raise VlparseError(f"The tagger knows English alone. Give universal `tags` for the language {language!r}.")
        return type_caption(tokens, _tagger().tag(tokens))
    tags = [tag.upper() for tag in tags]
    if language == ENGLISH and PENN_TAGS.issuperset(tags):
        return type_caption(tokens, tags)
    if AS_PENN.keys() >= set(tags):
        return type_universal(tokens, tags)
    if language == ENGLISH:
        stranger = min((tag for tag in tags if tag not in PENN_TAGS), key=AS_PENN.__contains__)
        raise VlparseError(f"{stranger!r} is not a Penn tag. Give tags such as NN and VBZ, or leave them out.")
    stranger = next(tag for tag in tags if tag not in AS_PENN)
    raise VlparseError(f"{stranger!r} is not a universal tag. Give tags such as NOUN and VERB.")


def with_tags(pairs: Iterable[_Entry], language: str) -> Iterator[_Entry]:
    """Pairs that have no tags get the tagger's, which takes many captions several times faster than one by one."""
    for chunk in chunked(pairs, _CAPTIONS_A_CHUNK):
        untagged = {
            place: tokens
            for place, pair in enumerate(chunk)
            if isinstance(pair, Pair) and pair.tags is None and language == ENGLISH
            if 0 < len(tokens := pair.tokens or tokenise(pair.text or "")) <= MAX_TOKENS
        }
        tags = dict(zip(untagged, _tagger().tag_all(list(untagged.values())), strict=True)) if untagged else {}
        for place, pair in enumerate(chunk):
            yield replace(pair, tags=tags[place]) if isinstance(pair, Pair) and place in tags else pair


@lru_cache(maxsize=1)
def _tagger() -> Tagger:
    return Tagger.load()
