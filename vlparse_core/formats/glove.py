"""Word vectors as text: a word and its numbers on each line, as GloVe, fastText and word2vec write them."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import numbered_lines


def read_glove(path: Path) -> tuple[dict[str, int], Float[np.ndarray, "word feature"]]:
    """Each word's row, in lower case, and the rows. Of two spellings, the first is the commoner and counts."""
    rows: dict[str, int] = {}
    vectors: list[np.ndarray] = []
    for number, line in numbered_lines(path):
        if not vectors and len(cells := line.split()) == 2 and all(map(str.isdigit, cells)):
            continue  # word2vec's header: the number of words, and their size.
        size = len(vectors[0]) if vectors else len(line.split()) - 1
        word, *values = line.rsplit(maxsplit=size)  # Some of GloVe's words hold spaces.
        try:
            vector = np.array(values, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if not 0 < len(vector) == size or not np.isfinite(vector).all():
            raise VlparseError(f"{path}, line {number}: give a word and {size or 'its'} numbers, with spaces between.")
        rows.setdefault(word.lower(), len(vectors))
        vectors.append(vector)
    if not vectors:
        raise VlparseError(f"{path} holds no word vectors.")
    return rows, np.stack(vectors)
