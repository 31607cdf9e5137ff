"""From tokens to typed captions, with given tags or the tagger's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, Pair
from vlparse_core.structure.sentence import ENGLISH, PENN_TAGS, check_caption
from vlparse_core.syntax.node_types import AS_PENN, TypedCaption, type_caption, type_universal
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.tokeniser import tokenise

MAX_CHARACTERS = 50_000  # One endless token would pass the limit on tokens, and hold up the text encoder.
_CAPTIONS_A_CHUNK = 1024
_Entry = TypeVar("_Entry", Pair, Pair | Failure)


def checked_tokens(caption: str | Sequence[str]) -> tuple[str, ...]:
    """A text's tokens, or the given ones. A caption that cannot be parsed is refused."""
    text = caption if isinstance(caption, str) else "".join(caption)
    if len(text) > MAX_CHARACTERS:
        raise VlparseError(f"The caption has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}. Split it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise VlparseError(
            f"Character {error.start + 1} of the caption is broken: half an emoji, or not UTF-8. Type it again."
        ) from error
    check_caption(tokens := tokenise(caption) if isinstance(caption, str) else tuple(caption))
    return tokens


def analyse(tokens: Sequence[str], tags: Sequence[str] | None, language: str) -> TypedCaption:
    """The caption with its node types. English takes Penn or universal tags, or none, and other languages universal."""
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
    """The pairs, with the tagger's tags where they have none. It is several times faster on many captions at once."""
    for chunk in chunked(pairs, _CAPTIONS_A_CHUNK):
        untagged = {}
        for place, pair in enumerate(chunk):
            if isinstance(pair, Pair) and pair.tags is None and language == ENGLISH:
                with suppress(VlparseError):  # It fails again, and is reported, when it is used.
                    untagged[place] = checked_tokens(pair.tokens or pair.text or "")
        tags = dict(zip(untagged, _tagger().tag_all(list(untagged.values())), strict=True)) if untagged else {}
        for place, pair in enumerate(chunk):
            yield replace(pair, tags=tags[place]) if isinstance(pair, Pair) and place in tags else pair


@lru_cache(maxsize=1)
def _tagger() -> Tagger:
    return Tagger.load()
