"""What every matcher offers to training and to the parser, and the parts of a caption that it matches to a photo.

A part is a word, an arc or a second-order triple, as in section 5.1 of Lou et al. (2022).
"""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vlparse_core.models.batch import OBJECT, RELATIONSHIP, Captions, Photos
from vlparse_core.models.config import ModelConfig

LEAST_POSTERIOR = 0.05
NOBODY = -1  # For the subject and object of a relationship word that is matched by itself.


class Matches(NamedTuple):
    """sim(I, c) of equation 2 for each part c of a batch's captions and each of its photos I, with p(c | s)."""

    score: Float[Tensor, "part photo"]
    posterior: Float[Tensor, "part"]
    caption: Int[Tensor, "part"]

    @classmethod
    def of(cls, *groups: "Matches") -> "Matches":
        return cls(*map(torch.cat, zip(*groups, strict=True)))


class Triples(NamedTuple):
    """Second-order parts, as positions among the words."""

    caption: Int[Tensor, "part"]
    subject: Int[Tensor, "part"]
    word: Int[Tensor, "part"]
    object: Int[Tensor, "part"]


def likely_triples(
    types: Int[Tensor, "caption word"], marginals: Float[Tensor, "caption child head_or_root"]
) -> tuple[Triples, Float[Tensor, "part"]]:
    """The likely triples of an object, a relationship word and a later object that arcs connect, with posteriors.

    The subject may be one word away, as in "dog sits on grass". The chart gives single arcs' posteriors, and their
    product stands for the triple's.
    """
    arcs, is_object, is_relation = marginals[..., 1:], types == OBJECT, types == RELATIONSHIP
    joined = (arcs + arcs.mT).triu(1)
    direct = joined * is_object[:, :, None] * is_relation[:, None]
    subject = (direct + direct @ (arcs.mT.triu(1) * is_relation[:, None])).clamp(max=1)
    target = joined * is_relation[:, :, None] * is_object[:, None]
    caption, first, word = (subject >= LEAST_POSTERIOR).nonzero(as_tuple=True)
    posterior = subject[caption, first, word, None] * target[caption, word]
    row, last = (posterior >= LEAST_POSTERIOR).nonzero(as_tuple=True)
    return Triples(caption[row], first[row], word[row], last), posterior[row, last]


class MatchInputs(NamedTuple):
    """Captions with their vectors and their arcs' posteriors, and photos with their nodes."""

    captions: Captions
    vectors: Float[Tensor, "caption word feature"]
    marginals: Float[Tensor, "caption child head_or_root"]
    photos: Photos
    nodes: Float[Tensor, "photo region role hidden"]


class Matcher(nn.Module, ABC):
    """A model of how well the parts of a caption fit the regions of a photo.

    Training calls `forward` on a batch. The parser calls the last two methods, on one caption and its photo, and they
    leave out the whole photo's region. The sizes are the lengths of a region's features and of a word's vector.
    """

    needs_vectors: ClassVar[bool] = True  # Whether it cannot work without pretrained vectors of words or phrases.
    reads_phrases: ClassVar[bool] = False  # Whether an object's vector is its phrase's, which a detector may give.

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        """The vectors of each region, one for each role that it can play in a scene graph."""

    @abstractmethod
    def forward(self, inputs: MatchInputs) -> Matches:
        """The score of each part of each caption against each photo of the batch."""

    @abstractmethod
    def word_scores(self, inputs: MatchInputs) -> Float[Tensor, "word box"]:
        """The log score of each box for the object words and, where words are grounded alone, the attribute words."""

    @abstractmethod
    def pair_scores(self, inputs: MatchInputs, triples: Triples) -> Float[Tensor, "part subject object"]:
        """The log score of each ordered pair of boxes for each relationship, apart from its two nouns' own."""
