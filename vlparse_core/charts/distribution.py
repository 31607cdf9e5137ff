"""What training and decoding ask of a distribution over dependency trees, whichever grammar gave it.

Weights of arcs are laid out as the marginals are: a row a child, with the root in column 0 and word j in column j.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

Arc = tuple[int, int]  # A head and its child, counted from 1, with 0 for the root.
ArcWeights = Float[Tensor, "batch child head_or_root"]


class TreeDistribution(ABC):
    """For each sentence of a batch, an unnormalised distribution over its trees with one root."""

    @property
    @abstractmethod
    def log_partition(self) -> Float[Tensor, "batch"]:
        """The log of the total score of each sentence's trees. Training follows its gradient."""

    @property
    @abstractmethod
    def marginals(self) -> ArcWeights:
        """The posterior of each head. It is 0 past a sentence's length, and for a sentence that allows no tree."""

    @property
    @abstractmethod
    def argmax(self) -> Int[Tensor, "batch word"]:
        """The heads of the best tree, counted from 1, with 0 for the root."""

    @abstractmethod
    def reweighted(self, arcs: ArcWeights) -> "TreeDistribution":
        """The distribution in which each tree's log score gains the weights of its arcs. -inf forbids an arc."""

    @abstractmethod
    def sentence(self, row: int) -> "TreeDistribution":
        """The distribution of one sentence, as a batch of one."""

    def reweighted_by_head(self, weights: Float[Tensor, "batch head"]) -> "TreeDistribution":
        """The distribution in which a tree's log score gains a word's weight for each child of that word."""
        return self.reweighted(pad(weights, (1, 0))[:, None].expand(-1, weights.shape[1], -1))


def constraint_weights(length: int, forced: Iterable[Arc], forbidden: Iterable[Arc]) -> ArcWeights:
    """Weights of 0 and -inf that constrain one sentence. An arc is forced by forbidding its child every other head."""
    weights = torch.zeros(1, length, length + 1)
    for head, child in forced:
        weights[0, child - 1, :head] = weights[0, child - 1, head + 1 :] = -torch.inf
    for head, child in forbidden:
        weights[0, child - 1, head] = -torch.inf
    return weights
