"""What a model believes of one sentence beyond its best parse."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from vlparse_core.charts.forest import Forest
from vlparse_core.inference.decoding import Decoded
from vlparse_core.inference.grounding import softmax
from vlparse_core.inference.punctuation import chart_columns, token_heads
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
