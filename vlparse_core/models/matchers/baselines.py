"""Grounding baselines: chance, and MAF (Wang et al., 2020) without the detector's labels."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from vlparse_core.models.batch import NO_PART, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.fixed_trees import noise
from vlparse_core.models.layers import perceptron, projection
from vlparse_core.models.matchers.matcher import Matcher, Matches, MatchInputs, Triples
from vlparse_core.models.matchers.relationships import similarity


class MAF(Matcher):
    """A caption's score is the mean over its words of their best regions'. There are no arcs and no other nodes."""

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__(config, region_size, text_size)
        self.region = projection(region_size, config.hidden)
        self.word = perceptron(text_size, config.hidden, config.hidden)

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return self.region(photos.features)[:, :, None]

    def forward(self, inputs: MatchInputs) -> Matches:
        typed = inputs.captions.types != NO_PART
        scores = similarity(self.word(inputs.vectors)[typed], inputs.nodes[:, 1:, 0])
        best = scores.masked_fill(~inputs.photos.mask[:, 1:], -torch.inf).amax(-1)
        caption = torch.arange(len(typed), device=typed.device)
        share = normalize((typed.nonzero()[:, 0] == caption[:, None]).float(), p=1)
        return Matches(share @ best, best.new_ones(len(caption)), caption)

    def word_scores(self, inputs: MatchInputs) -> Float[Tensor, "word box"]:
        return similarity(self.word(inputs.vectors[0]), inputs.nodes[:, 1:, 0])[:, 0]

    def pair_scores(self, inputs: MatchInputs, triples: Triples) -> Float[Tensor, "part subject object"]:
        """Both boxes are scored by the relationship word itself, so it takes its two best regions."""
        scores = self.word_scores(inputs)[triples.word]
        return scores[:, :, None] + scores[:, None]


class RandomMatcher(Matcher):
    """A matcher that chooses any node of the word's type. The same caption and photo always get the same one."""

    needs_vectors = False

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return photos.features.new_zeros(*photos.mask.shape, 1, self.config.hidden)

    def forward(self, inputs: MatchInputs) -> Matches:
        caption = torch.arange(len(inputs.vectors), device=inputs.nodes.device)
        return Matches(self._noise(inputs, len(caption), len(inputs.nodes)), torch.ones_like(caption).float(), caption)

    def word_scores(self, inputs: MatchInputs) -> Float[Tensor, "word box"]:
        return self._noise(inputs, inputs.captions.mask.shape[1], inputs.nodes.shape[1] - 1)

    def pair_scores(self, inputs: MatchInputs, triples: Triples) -> Float[Tensor, "part subject object"]:
        return self._noise(inputs, len(triples.word), inputs.nodes.shape[1] - 1, inputs.nodes.shape[1] - 1)

    def _noise(self, inputs: MatchInputs, *shape: int) -> Tensor:
        return noise(shape, inputs.captions.words, inputs.photos.boxes)
