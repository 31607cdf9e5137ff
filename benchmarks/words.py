"""The pace of parsing words alone, from text, against spaCy's `en_core_web_sm` without its named entities."""

from collections.abc import Callable
from functools import partial
from statistics import median
from time import process_time

from benchmarks.hard_captions import read_captions
from vlparse_core import Parser
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Pair

_BATCH, _ROUNDS = 256, 5


def paces() -> dict[str, tuple[float, float]]:
    """Our captions a second of processor time, and spaCy's, one at a time and in batches."""
    import spacy

    parser, pipeline = Parser.load(device="cpu"), spacy.load("en_core_web_sm", exclude=["ner"])
    texts = [caption.text for caption in read_captions("dev")]
    many = (texts * _BATCH)[: 3 * _BATCH]
    return {
        "one at a time": _in_turns(
            len(texts), lambda: list(map(partial(parser.parse, None), texts)), lambda: list(map(pipeline, texts))
        ),
        f"in batches of {_BATCH}": _in_turns(
            len(many),
            lambda: [parser.parse_all([Pair(text=text) for text in batch]) for batch in chunked(many, _BATCH)],
            lambda: list(pipeline.pipe(many, batch_size=_BATCH)),
        ),
    }


def _in_turns(captions: int, ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The median pace of each, after a round that warms up. They take turns, so that both meet the same load."""
    rounds = [(_seconds(ours), _seconds(theirs)) for _ in range(_ROUNDS + 1)][1:]
    return captions / median(own for own, _ in rounds), captions / median(own for _, own in rounds)


def _seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start
