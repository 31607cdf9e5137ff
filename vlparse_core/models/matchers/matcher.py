"""What every way of matching captions to photos offers to training and to the parser."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.models.batch import Captions, Photos
from vlparse_core.models.parts import Matches, Triples


class Both(NamedTuple):
    """Captions with their vectors and their arcs' posteriors, and photos with their nodes."""

    captions: Captions
    vectors: Float[Tensor, "caption word feature"]
    marginals: Float[Tensor, "caption child head_or_root"]
    photos: Photos
    nodes: Float[Tensor, "photo region role hidden"]


class Matcher(nn.Module, ABC):
    """The last two methods take one caption and its photo, and give log scores of the boxes alone."""

    @abstractmethod
    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]: ...

    @abstractmethod
    def forward(self, both: Both) -> Matches: ...

    @abstractmethod
    def word_scores(self, both: Both) -> Float[Tensor, "word box"]:
        """For the object words and, where words are grounded alone, the attribute words."""

    @abstractmethod
    def pair_scores(self, both: Both, triples: Triples) -> Float[Tensor, "part subject object"]:
        """What each relationship says of each ordered pair of boxes, apart from its two nouns' own scores."""
