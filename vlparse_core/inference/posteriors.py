"""What the Posteriors page shows: one sentence's distributions over trees and regions, and a grammar's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float

from vlparse_core.charts.forest import Forest
from vlparse_core.charts.scores import STOP
from vlparse_core.errors import VlparseError
from vlparse_core.inference.decoding import Decoded
from vlparse_core.inference.encoded import Encoded
from vlparse_core.inference.grounding import softmax
from vlparse_core.models.grammars.neural_dmv import NeuralDMV
from vlparse_core.models.grammars.tabular_dmv import TabularDMV
from vlparse_core.models.positions import chart_columns, token_heads
from vlparse_core.models.symbols import SYMBOLS
from vlparse_core.structure import NodeType
from vlparse_core.structure.tree import Heads

Weighed = tuple[tuple[int, ...], float]  # A tree's heads, over all tokens, and its probability.


@dataclass(frozen=True)
class Posteriors:
    """`positions` are the indices of the tokens that the chart holds, which is all but punctuation."""

    decoded: Decoded
    forest: Forest
    positions: Sequence[int]

    def best_trees(self, k: int) -> list[Weighed]:
        return [(self._over_tokens(tree), chance) for tree, chance in self.forest.best(k)]

    def samples(self, count: int, seed: int) -> list[Weighed]:
        chance = np.random.default_rng(seed)
        trees = [self.forest.sample(chance) for _ in range(count)]
        weights = {tree: self.forest.probability(tree) for tree in set(trees)}
        return [(self._over_tokens(tree), weights[tree]) for tree in trees]

    def probability(self, heads: Heads) -> float | None:
        """Of a tree over all tokens. None if a word's head is unknown, or is punctuation."""
        columns = {token: column for column, token in enumerate(chart_columns(self.positions))}
        tree = tuple(columns.get(-1 if (head := heads[index]) is None else head, -1) for index in self.positions)
        return None if -1 in tree else self.forest.probability(tree)

    def region_chances(self) -> dict[int, Float[np.ndarray, "box"]]:
        """By token: each object's and attribute's distribution over the proposals, before its neighbours have a say.

        Words that the model does not match with regions are left out.
        """
        evidence, graph = self.decoded.evidence, self.decoded.parse.scene_graph
        tokens = [node.head for node in graph if node.type != NodeType.RELATIONSHIP]
        scores = {token: evidence.of_word(token) for token in tokens} if evidence else {}
        return {token: softmax(own) for token, own in scores.items() if np.ptp(own) or len(own) == 1}

    def _over_tokens(self, tree: Sequence[int]) -> tuple[int, ...]:
        return token_heads(tree, self.positions, len(self.decoded.parse.tokens))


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
