"""The shipped table of English word vectors, by which "mane" is like "tail". Its card says how it was made."""

from dataclasses import dataclass
from functools import lru_cache

import torch
from jaxtyping import Float
from torch import Tensor

from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import read_weights
from vlparse_core.store.kinds import WORD_TABLE
from vlparse_core.syntax.tokeniser import word_of

NO_ROW = 0  # Its vector is zero.
DIMENSION = 96


@dataclass(frozen=True)
class WordTable:
    """Word vectors whose entries have a variance of about 1. The commonest words of captions come first."""

    rows: dict[str, int]
    vectors: Float[Tensor, "row feature"]

    def row(self, token: str) -> int:
        """A token's row, failing that its singular's or its last part's, and else `NO_ROW`."""
        word = word_of(token)
        return self.rows.get(word) or self.rows.get(word.rpartition("-")[2]) or self.rows.get(word[:-1], NO_ROW)


@lru_cache(maxsize=1)
@torch.inference_mode(False)  # A parse may load it first, and training could not use such a tensor.
def word_table() -> WordTable:
    """The shipped table. Checkpoints rest on its rows, so it must never change."""
    folder = CHECKPOINTS / "vectors"
    rows = {word: row for row, word in enumerate(WORD_TABLE.read(folder)["words"].split(" "), NO_ROW + 1)}
    return WordTable(rows, torch.tensor(read_weights(folder)["vectors"]).float())
