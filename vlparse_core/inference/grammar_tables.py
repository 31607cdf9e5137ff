"""A checkpoint's learned attach, stop and root probabilities, by symbol."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import torch

from vlparse_core.charts.scores import STOP
from vlparse_core.errors import VlparseError
from vlparse_core.inference.encoded import Encoded
from vlparse_core.models.grammars.neural_dmv import NeuralDMV
from vlparse_core.models.grammars.tabular_dmv import TabularDMV
from vlparse_core.models.symbols import SYMBOLS

_SELDOM = 0.02
_CASES = [(side, valence) for side in ("left", "right") for valence in ("first", "later")]


@dataclass(frozen=True)
class GrammarTables:
    """Heads are the symbols that the captions hold, the commonest first. `words` counts each."""

    words: pd.Series
    root: pd.Series
    attach: dict[tuple[str, str], pd.DataFrame]  # By side and valence: a row a head, and a column a child.
    stop: pd.DataFrame  # A row a head, and a column a side and valence.

    def likely_attachments(self, side: str, valence: str) -> pd.DataFrame:
        """Without the heads that hardly ever get to take such a child, whose rows are never trained."""
        goes = 1 - self.stop[[f"{side}, {one}" for one in dict.fromkeys(("first", valence))]]
        return self.attach[side, valence][goes.prod(axis="columns") >= _SELDOM]


@torch.no_grad()
def grammar_tables(captions: Iterable[Encoded]) -> GrammarTables:
    """A neural grammar's probabilities depend on the caption and on the head's word, so these are their means.

    The tree prior is not learned, and is left out.
    """
    symbols, tables = [], []
    for one in captions:
        model = one.model
        if not isinstance(model.decoder, NeuralDMV | TabularDMV):
            raise VlparseError("This checkpoint's trees are fixed or random, so it has learned no grammar.")
        context: Any = model.encoder(one.words, one.vectors, one.photos, one.nodes) if model.encoder else None
        tables.append([table[0].exp().cpu() for table in model.decoder.tables(one.words, context)])
        symbols += [SYMBOLS[number] for number in one.words.symbols[0].tolist()]
    roots, children, decisions = zip(*tables, strict=True)
    words = pd.Series(symbols).value_counts()

    def by_head(rows: torch.Tensor, columns: Iterable[object]) -> pd.DataFrame:
        return pd.DataFrame(rows.numpy(), symbols, list(columns)).groupby(level=0).mean().loc[words.index]

    by_case = torch.cat(children).flatten(1, 2).unbind(1)
    return GrammarTables(
        words,
        pd.Series(torch.stack(roots).mean(0).numpy(), SYMBOLS),
        {case: by_head(rows, SYMBOLS) for case, rows in zip(_CASES, by_case, strict=True)},
        by_head(torch.cat(decisions)[..., STOP].flatten(1), map(", ".join, _CASES)),
    )
