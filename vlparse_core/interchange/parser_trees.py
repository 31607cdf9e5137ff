"""A checkpoint's trees over given tokens, as silver and the reference trees take them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, JointParse, Pair

_CHUNK = 256


class TreeParser(Protocol):
    """What is needed here of a `Parser`, which lies in a layer above."""

    def parse_all(self, pairs: Sequence[Pair | Failure]) -> list[JointParse | Failure]: ...


def parser_trees(parser: TreeParser, captions: Iterable[Pair | JointParse | Failure]) -> Iterator[JointParse | Failure]:
    """Each caption's tree with its tags and relations, or its failure. The parser sees tokens and sentences alone."""
    pairs = (
        one if isinstance(one, Failure) else Pair(one.id, tokens=one.tokens, sentences=one.sentences)
        for one in captions
    )
    for chunk in chunked(pairs, _CHUNK):
        yield from (one if isinstance(one, Failure) else tree_alone(one) for one in parser.parse_all(chunk))


def tree_alone(parse: JointParse) -> JointParse:
    """The parse without its posteriors, its scene graph and its boxes."""
    kept = ("id", "image", "tokens", "tags", "heads", "relations", "lemmas", "sentences")
    return JointParse(**{name: getattr(parse, name) for name in kept})
