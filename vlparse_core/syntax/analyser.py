"""From tokens to typed captions, with given tags or the tagger's."""

from collections.abc import Sequence
from functools import lru_cache

from vlparse_core.errors import VlparseError
from vlparse_core.structure.sentence import ENGLISH, PENN_TAGS
from vlparse_core.syntax.node_types import TypedCaption, type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.universal import AS_PENN, type_universal


def analyse(tokens: Sequence[str], tags: Sequence[str] | None, language: str) -> TypedCaption:
    """English takes Penn or universal tags, or none. Other languages need universal ones."""
    if tags is None:
        if language != ENGLISH:
            raise VlparseError(f"The tagger knows English alone. Give universal `tags` for the language {language!r}.")
        return _tagged(tuple(tokens))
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


@lru_cache(maxsize=50_000)  # Experiments train and score many models on the same captions.
def _tagged(tokens: tuple[str, ...]) -> TypedCaption:
    return type_caption(tokens, _tagger().tag(tokens))


@lru_cache(maxsize=1)
def _tagger() -> Tagger:
    return Tagger.load()
