"""Parsing many pairs, where one that fails does not stop the others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.inference.parser import Parser
from vlparse_core.inference.source import Source
from vlparse_core.progress import console, track
from vlparse_core.structure import Failure, JointParse, Pair


def parse_source(parser: Parser, source: Source) -> Iterator[JointParse | Failure]:
    """First fills the source's feature cache, since phrases are many times faster to embed together."""
    if source.language not in (None, own := parser.config.language):
        warning = f"Warning: the model knows the language {own!r}, and the dataset declares {source.language!r}."
        console.print(f"{warning} Expect poor parses, or train a model on this dataset.", style="yellow")
    if source.features and parser.config.sees:
        phrases: set[str] = set()
        for pair in source.pairs:
            if isinstance(pair, Pair) and pair.image:
                with suppress(VlparseError):  # It fails again, and is reported, when it is parsed.
                    phrases |= parser.phrases(pair.tokens or pair.text or "", pair.tags)
        parser.sight.fill_cache(source.features, source.images, phrases, source.gold_boxes)
    return parse_pairs(parser, source.pairs)


def parse_pairs(parser: Parser, pairs: Sequence[Pair | Failure]) -> Iterator[JointParse | Failure]:
    """One result for each pair, in order."""
    for pair in track(pairs, "Parsing"):
        yield pair if isinstance(pair, Failure) else _parse_pair(parser, pair)


def _parse_pair(parser: Parser, pair: Pair) -> JointParse | Failure:
    caption = pair.tokens or pair.text
    if pair.tokens is None and pair.text is None:
        return Failure(pair.id, "There is no caption. Give `text` or `tokens`.")
    try:
        parse = parser.parse(
            pair.image,
            caption or "",
            tags=pair.tags,
            heads=pair.heads,
            boxes=pair.boxes,
            relationships=pair.relationships,
        )
    except SetupError:
        raise
    except VlparseError as error:
        return Failure(pair.id, str(error))
    return replace(parse, id=pair.id)
