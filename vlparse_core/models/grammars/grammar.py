"""What every grammar offers to training and to the parser."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from jaxtyping import Float, Int
from torch import Tensor, nn

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.symbols import SYMBOLS


class RuleTables(NamedTuple):
    """What a grammar would generate at the root and from each word, as log probabilities over the last axis."""

    root: Float[Tensor, "caption symbol"]
    child: Float[Tensor, "caption head side valence symbol"]
    decision: Float[Tensor, "caption head side valence choice"]


class DependencyGrammar(nn.Module, ABC):
    """A model of captions and their trees. Training maximises the log partition of the distribution that it gives.

    `words` is the size of the vocabulary, with the unknown word.
    """

    reads_context: ClassVar[bool] = False  # Whether it gets the attention encoder's vector of the caption and photo.
    learns_by_em: ClassVar[bool] = False  # Whether all its parameters are log probabilities over their last axis.
    needs_trees: ClassVar[bool] = False  # Whether it is supervised, and so cannot learn from captions alone.
    symbol_names: Sequence[str] = SYMBOLS  # What `rule_tables` generates.
    relation_names: ClassVar[tuple[str, ...]] = ()  # The labels of its arcs, if they have any.

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, captions: Captions, context: Any) -> TreeDistribution:
        """Each caption's distribution over its trees. `context` is None unless the grammar `reads_context`."""

    def symbols(self, captions: Captions) -> Int[Tensor, "caption word"]:
        """Each word's index among `symbol_names`."""
        return captions.symbols

    def unweighted(self, captions: Captions, context: Any) -> TreeDistribution:
        """The distribution whose log partition is the captions' log likelihood, if `forward` weighs its scores."""
        return self(captions, context)

    def relations(self, captions: Captions, heads: Int[Tensor, "caption word"]) -> Int[Tensor, "caption word"]:
        """The index among `relation_names` of each word's relation to its head, which is given as a column."""
        raise NotImplementedError("A grammar with `relation_names` defines `relations`.")

    def rule_tables(self, captions: Captions, context: Any) -> RuleTables:
        """The probabilities of the grammar's rules, which the Posteriors page plots. A grammar need not have any."""
        raise VlparseError("This checkpoint has learned no grammar of root, attach and stop rules, so none is shown.")
