"""Parsing a whole source, a chunk at a time, so that memory stays flat. Ranks take the chunks in turn."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from vlparse_core.formats.jsonl import from_record, parse_record, to_line
from vlparse_core.inference.cosines import ScoreWarning
from vlparse_core.inference.parser import Parser
from vlparse_core.prefetch import chunked, weighed_chunks
from vlparse_core.progress import console, track
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.syntax.language import LanguageWarning, is_foreign, language_warning

if TYPE_CHECKING:
    from vlparse_core.inference.source import Source

_CHUNK = 256
_UNCACHED_CHUNK = 32  # The detector is slow, and progress shows a chunk at a time.
_LONG = 100  # Tokens. A longer caption counts as several, since its head posteriors are quadratic.
_CHARACTERS_A_TOKEN = 4


def parse_source(
    parser: Parser, source: "Source", ranks: Ranks = ALONE, score: bool = True
) -> Iterator[JointParse | Failure]:
    """One result for each pair, in order. Every rank goes through this, and the first alone gets the results."""
    parser.note = ""
    if is_declared_foreign := (own := parser.language) and source.language not in (None, own):
        warning = f"Warning: the model knows the language {own!r}, and the dataset declares {source.language!r}."
        console.print(f"{warning} Expect poor parses, or train a model on this dataset.", style="yellow")
    # The ranks fill the cache together or not at all, although an outside model may answer each differently.
    if source.features and ranks.joined_lists(["needed"] * parser.needs_regions(source.pairs)):
        cache = parser.features.fill_cache(source.features, source.images, (), source.gold_boxes, ranks)
        parser.cosines.keep_in(cache)
    parses = track(_parses(parser, source, ranks, score), "Parsing", source.size)
    return parses if is_declared_foreign or not own else _warning_of_language(parses, own)


@contextmanager
def noting_lost_scores() -> Iterator[list[str]]:
    """Yield a list that gets the block's `ScoreWarning`s as a command prints them. `LanguageWarning`s are dropped."""
    notes: list[str] = []
    with warnings.catch_warnings(action="ignore", category=LanguageWarning):
        warnings.simplefilter("always", ScoreWarning)
        show = warnings.showwarning

        def note(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
            if category is ScoreWarning:
                notes.append(f"Warning: {message} With --no-score, it is not tried.")
            else:
                show(message, category, *place, **more)

        warnings.showwarning = note
        yield notes


def _warning_of_language(parses: Iterable[JointParse | Failure], language: str) -> Iterator[JointParse | Failure]:
    """The parses and, after the last, one warning that counts those in another language."""
    foreign = captions = 0
    for parse in parses:
        captions += 1
        foreign += isinstance(parse, JointParse) and is_foreign(parse.tokens, language)
        yield parse
    if foreign:
        console.print(f"Warning: {language_warning(language, foreign, captions)}", style="yellow")


def _parses(parser: Parser, source: "Source", ranks: Ranks, score: bool) -> Iterator[JointParse | Failure]:
    has_warned = False
    for chunk in _own_chunks(source.pairs, _UNCACHED_CHUNK if source.images and not source.features else _CHUNK, ranks):
        with noting_lost_scores() as notes:
            parses = parser.parse_all(chunk, score)
        if not has_warned and (notes := ranks.joined_lists(notes)):
            console.print(notes[0], style="yellow")
            has_warned = True
        lines = ranks.joined_lists([] if ranks.is_first else list(map(to_line, parses)))
        if ranks.is_first:
            yield from parses
            yield from (from_record(parse_record(line)) for line in lines)


def _own_chunks(pairs: Iterable[Pair | Failure], size: int, ranks: Ranks) -> Iterator[list[Pair | Failure]]:
    """This rank's chunks, which are cut alike for any number of ranks. Each gets as many, and its last may be empty."""
    for turn in chunked(weighed_chunks(pairs, _weight, size), ranks.count):
        yield turn[ranks.index] if ranks.index < len(turn) else []


def _weight(pair: Pair | Failure) -> int:
    tokens = len(pair.tokens or ()) or len(pair.text or "") // _CHARACTERS_A_TOKEN if isinstance(pair, Pair) else 0
    return max(1, tokens**2 // _LONG**2)
