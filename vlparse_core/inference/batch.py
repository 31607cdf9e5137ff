"""Parsing many pairs, where one that fails does not stop the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.inference.parser import Parser
from vlparse_core.progress import track
from vlparse_core.structure import Failure, JointParse, Pair


def parse_pairs(parser: Parser, pairs: Sequence[Pair | Failure]) -> Iterator[JointParse | Failure]:
    """One result for each pair, in order."""
    for pair in track(pairs, "Parsing"):
        yield pair if isinstance(pair, Failure) else _parse_pair(parser, pair)


def _parse_pair(parser: Parser, pair: Pair) -> JointParse | Failure:
    caption = pair.tokens or pair.text
    if pair.tokens is None and pair.text is None:
        return Failure(pair.id, "There is no caption. Give `text` or `tokens`.")
    try:
        parse = parser.parse(pair.image, caption or "", tags=pair.tags, heads=pair.heads, boxes=pair.boxes)
    except SetupError:
        raise
    except VlparseError as error:
        return Failure(pair.id, str(error))
    return replace(parse, id=pair.id)
