"""Grounding baselines: chance, and MAF (Wang et al., 2020) without the detector's labels."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from vlparse_core.models.batch import NO_PART, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.grammars.fixed_trees import noise
from vlparse_core.models.matchers.matcher import Both, Matcher
from vlparse_core.models.matchers.relationships import similarity
from vlparse_core.models.parts import Matches, Triples, perceptron, projection


class MAF(Matcher):
    """A caption's score is the mean over its words of their best regions'. There are no arcs and no other nodes."""

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__()
        self.region = projection(region_size, config.hidden)
        self.word = perceptron(text_size, config.hidden, config.hidden)

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return self.region(photos.features)[:, :, None]

    def forward(self, both: Both) -> Matches:
        typed = both.captions.types != NO_PART
        scores = similarity(self.word(both.vectors)[typed], both.nodes[:, 1:, 0])
        best = scores.masked_fill(~both.photos.mask[:, 1:], -torch.inf).amax(-1)
        caption = torch.arange(len(typed), device=typed.device)
        share = normalize((typed.nonzero()[:, 0] == caption[:, None]).float(), p=1)
        return Matches(share @ best, best.new_ones(len(caption)), caption)

    def word_scores(self, both: Both) -> Float[Tensor, "word box"]:
        return similarity(self.word(both.vectors[0]), both.nodes[:, 1:, 0])[:, 0]

    def pair_scores(self, both: Both, triples: Triples) -> Float[Tensor, "part subject object"]:
        """The word's two best regions."""
        scores = self.word_scores(both)[triples.word]
        return scores[:, :, None] + scores[:, None]


class RandomMatcher(Matcher):
    """Any node of the word's type. The same caption and photo always get the same one."""

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__()
        self.hidden = config.hidden

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        return photos.features.new_zeros(*photos.mask.shape, 1, self.hidden)

    def forward(self, both: Both) -> Matches:
        caption = torch.arange(len(both.vectors), device=both.nodes.device)
        return Matches(self._noise(both, len(caption), len(both.nodes)), torch.ones_like(caption).float(), caption)

    def word_scores(self, both: Both) -> Float[Tensor, "word box"]:
        return self._noise(both, both.captions.mask.shape[1], both.nodes.shape[1] - 1)

    def pair_scores(self, both: Both, triples: Triples) -> Float[Tensor, "part subject object"]:
        return self._noise(both, len(triples.word), both.nodes.shape[1] - 1, both.nodes.shape[1] - 1)

    def _noise(self, both: Both, *shape: int) -> Tensor:
        return noise(shape, both.captions.words, both.photos.boxes)
