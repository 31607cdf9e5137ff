"""What the Posteriors page shows: one sentence's distributions over trees and regions, and a grammar's tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.forest import Forest
from vlparse_core.charts.scores import STOP
from vlparse_core.errors import VlparseError
from vlparse_core.inference.decoding import Decoded
from vlparse_core.inference.encoded import Encoded
from vlparse_core.inference.grounding import softmax
from vlparse_core.structure import NodeType
from vlparse_core.structure.tree import Heads

WeighedTree = tuple[tuple[int, ...], float]  # A tree's heads, over all tokens, and its probability.
_SELDOM = 0.02
_CASES = [(side, valence) for side in ("left", "right") for valence in ("first", "later")]


@dataclass(frozen=True)
class Posteriors:
    """One sentence's distributions over trees and regions, beyond its best parse."""

    decoded: Decoded

    @cached_property
    def forest(self) -> Forest:
        """The chart from which spans, samples and the k best trees are read."""
        if not isinstance(self.decoded.trees, DMVDistribution):
            raise VlparseError("Spans and further trees need a DMV or an arc-factored grammar. Arcs and Regions work.")
        return Forest(self.decoded.trees.scores)

    def best_trees(self, k: int) -> list[WeighedTree]:
        return [(self.decoded.positions.token_heads(tree), probability) for tree, probability in self.forest.best(k)]

    def samples(self, count: int, seed: int) -> list[WeighedTree]:
        generator = np.random.default_rng(seed)
        trees = [self.forest.sample(generator) for _ in range(count)]
        probabilities = {tree: self.forest.probability(tree) for tree in set(trees)}
        return [(self.decoded.positions.token_heads(tree), probabilities[tree]) for tree in trees]

    def probability(self, heads: Heads) -> float | None:
        """The probability of a tree over all tokens, or None if a word's head is unknown or is punctuation."""
        tree = self.decoded.positions.chart_heads(heads)
        return None if tree is None else self.forest.probability(tree)

    def region_posteriors(self) -> dict[int, Float[np.ndarray, "box"]]:
        """Each object's and attribute's distribution over the proposals, by token, before its neighbours have a say.

        Words that the model does not match with regions are left out.
        """
        box_scores, graph = self.decoded.box_scores, self.decoded.parse.scene_graph
        tokens = [node.head for node in graph if node.type != NodeType.RELATIONSHIP]
        if (things := self.decoded.thing_scores) is not None:
            scores = {token: things[token] for token in tokens if token in things}
        else:
            scores = (
                {one: box_scores.of_word(one) for one in tokens if one in box_scores.positions} if box_scores else {}
            )
        return {token: softmax(own) for token, own in scores.items() if np.ptp(own) or len(own) == 1}


@dataclass(frozen=True)
class GrammarTables:
    """A grammar's root, attach and stop probabilities. `words` counts each head symbol, the commonest first."""

    words: pd.Series
    root: pd.Series
    attach: dict[tuple[str, str], pd.DataFrame]  # By side and valence: a row a head, and a column a child.
    stop: pd.DataFrame  # A row a head, and a column a side and valence.

    def likely_attachments(self, side: str, valence: str) -> pd.DataFrame:
        """An attach table, without the heads that hardly ever take such a child, whose rows are never trained."""
        goes = 1 - self.stop[[f"{side}, {one}" for one in dict.fromkeys(("first", valence))]]
        return self.attach[side, valence][goes.prod(axis="columns") >= _SELDOM]


@torch.no_grad()
def grammar_tables(captions: Iterable[Encoded]) -> GrammarTables:
    """The mean probabilities over the captions, since a neural grammar's depend on the caption and the head's word.

    The tree prior is not learned, and is left out.
    """
    symbols, tables = [], []
    for one in captions:
        model = one.model
        context = model.encoder(one.words, one.vectors, one.photos, one.nodes) if model.encoder else None
        tables.append([table[0].exp().cpu() for table in model.decoder.rule_tables(one.words, context)])
        names = model.decoder.symbol_names
        symbols += [names[number] for number in model.decoder.symbols(one.words)[0].tolist()]
    roots, children, decisions = zip(*tables, strict=True)
    words = pd.Series(symbols).value_counts()

    def by_head(rows: torch.Tensor, columns: Iterable[object]) -> pd.DataFrame:
        return pd.DataFrame(rows.numpy(), symbols, list(columns)).groupby(level=0).mean().loc[words.index]

    by_case = torch.cat(children).flatten(1, 2).unbind(1)
    return GrammarTables(
        words,
        pd.Series(torch.stack(roots).mean(0).numpy(), names),
        {case: by_head(rows, names) for case, rows in zip(_CASES, by_case, strict=True)},
        by_head(torch.cat(decisions)[..., STOP].flatten(1), map(", ".join, _CASES)),
    )
