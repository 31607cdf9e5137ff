"""Word vectors as text: a word and its numbers on each line, as GloVe, fastText and word2vec write them.

Lines are split as bytes, and so only at ASCII's blanks. Other white space, such as U+00A0 or U+0085, may be a word.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import text_pieces


def read_glove(path: Path) -> tuple[dict[str, int], Float[np.ndarray, "word feature"]]:
    """Each word's row, in lower case, and the rows. Of two spellings, the first is the commoner and counts."""
    rows: dict[str, int] = {}
    vectors: list[np.ndarray] = []
    for number, line in enumerate(_lines(path), 1):
        if not (cells := line.split()):
            continue
        if not vectors and len(cells) == 2 and all(map(bytes.isdigit, cells)):
            continue  # word2vec's header: the number of words, and their size.
        size = len(vectors[0]) if vectors else _size(cells)
        word, vector = b" ".join(cells[:-size]), _numbers(cells[-size:])  # Some of GloVe's words hold spaces.
        has_word = bool(word) or line[:1].isspace()  # The word may itself be a blank.
        if not (has_word and 0 < len(vector) == size and np.isfinite(vector).all()):
            raise VlparseError(f"{path}, line {number}: give a word and {size or 'its'} numbers, with spaces between.")
        rows.setdefault(word.decode().lower(), len(vectors))
        vectors.append(vector)
    if not vectors:
        raise VlparseError(f"{path} holds no word vectors.")
    return rows, np.stack(vectors)


def _lines(path: Path) -> Iterator[bytes]:
    """Every line, with nothing stripped from it."""
    line = ""
    for piece in text_pieces(path):
        if (line := line + piece).endswith("\n"):
            yield line.encode()
            line = ""
    yield line.encode()


def _size(cells: Sequence[bytes]) -> int:
    """How many numbers the first line has. They start at the first one after the start of its word."""
    return next((len(cells) - start for start in range(1, len(cells)) if len(_numbers([cells[start]]))), 0)


def _numbers(cells: Sequence[bytes]) -> np.ndarray:
    """The cells as a vector, which is empty if any is no number."""
    try:
        return np.array(list(map(float, cells)), np.float32)
    except ValueError:
        return np.zeros(0, np.float32)
