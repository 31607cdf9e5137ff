"""What every grammar offers to training and to the parser."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig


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

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, captions: Captions, context: Any) -> TreeDistribution:
        """Each caption's distribution over its trees. `context` is None unless the grammar `reads_context`."""

    def rule_tables(self, captions: Captions, context: Any) -> RuleTables:
        """The probabilities of the grammar's rules, which the Posteriors page plots. A grammar need not have any."""
        raise VlparseError("This checkpoint has learned no grammar of root, attach and stop rules, so none is shown.")
