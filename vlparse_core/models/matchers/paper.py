"""Cross-modality matching as in section 5.1 of Lou et al. (2022). It is label-free: a region is its features alone.

Nothing in the paper's loss ties a word to a type of node, so here a part meets the nodes of its tags' type, and the
whole photo's.
"""

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from vlparse_core.models.batch import ATTRIBUTE, NO_PART, RELATIONSHIP, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.layers import Biaffine, perceptron, projection
from vlparse_core.models.matchers.matcher import LEAST_POSTERIOR, Matcher, Matches, MatchInputs, Triples, likely_triples
from vlparse_core.models.matchers.relationships import (
    ATTRIBUTE_NODE,
    OBJECT_HALF,
    OBJECT_NODE,
    SUBJECT_HALF,
    best_pairs,
    similarity,
)
from vlparse_core.models.symbols import SYMBOLS


class PaperMatcher(Matcher):
    """Each word, arc and triple takes its best node, by the inner product of their learned vectors."""

    def __init__(self, config: ModelConfig, region_size: int, text_size: int) -> None:
        super().__init__(config, region_size, text_size)
        hidden = config.hidden
        self.object = projection(region_size, hidden)
        self.others = perceptron(hidden, hidden, 3 * hidden)  # The attribute node, and a relationship's two halves.
        self.tag = nn.Embedding(len(SYMBOLS), hidden // 2)
        nn.init.normal_(self.tag.weight, std=text_size**-0.5)
        self.word = perceptron(text_size + hidden // 2, hidden, 6 * hidden)
        self.first_order, self.second_order = Biaffine(hidden), Biaffine(hidden)

    def nodes(self, photos: Photos) -> Float[Tensor, "photo region role hidden"]:
        objects = self.object(photos.features)
        return torch.cat([objects, self.others(objects)], -1).unflatten(-1, (-1, self.config.hidden))

    def forward(self, inputs: MatchInputs) -> Matches:
        types, arcs = inputs.captions.types, inputs.marginals[..., 1:]
        alone, parent, child, subject, predicate, target = self._words(inputs)
        typed = types != NO_PART
        # A word is in every tree. An arc takes the higher of its two words' types.
        words = self._matches(inputs, alone[typed], types[typed], typed[typed].float(), typed.nonzero()[:, 0])
        caption, low, high = (typed[:, :, None] & typed[:, None] & (arcs >= LEAST_POSTERIOR)).nonzero(as_tuple=True)
        vectors = self.first_order(parent[caption, high], child[caption, low])
        kinds = torch.maximum(types[caption, low], types[caption, high])
        groups = [words, self._matches(inputs, vectors, kinds, arcs[caption, low, high], caption)]
        if self.config.second_order:
            (caption, first, word, last), posterior = likely_triples(types, inputs.marginals)
            vectors = self.second_order(subject[caption, first], predicate[caption, word], target[caption, last])
            groups.append(self._matches(inputs, vectors, types[caption, word], posterior, caption))
        return Matches.of(*groups)

    def word_scores(self, inputs: MatchInputs) -> Float[Tensor, "word box"]:
        """Each word's similarity to each box's node of its type (equation 8, in which a word's posterior is 1)."""
        alone, is_attribute = self._words(inputs)[0][0], inputs.captions.types[0, :, None] == ATTRIBUTE
        as_object, as_attribute = (
            similarity(alone, inputs.nodes[:, 1:, role])[:, 0] for role in (OBJECT_NODE, ATTRIBUTE_NODE)
        )
        return torch.where(is_attribute, as_attribute, as_object)

    def pair_scores(self, inputs: MatchInputs, triples: Triples) -> Float[Tensor, "part subject object"]:
        alone = self._words(inputs)[0][0, triples.word]
        subject, target = (similarity(alone, inputs.nodes[:, 1:, half])[:, 0] for half in (SUBJECT_HALF, OBJECT_HALF))
        return subject[:, :, None] + target[:, None]

    def _words(self, inputs: MatchInputs) -> tuple[Float[Tensor, "caption word hidden"], ...]:
        """Each word's six vectors: by itself, as an arc's parent and child, and in the three places of a triple."""
        return self.word(torch.cat([inputs.vectors, self.tag(inputs.captions.symbols)], -1)).chunk(6, -1)

    def _matches(
        self,
        inputs: MatchInputs,
        vectors: Float[Tensor, "part hidden"],
        types: Int[Tensor, "part"],
        posterior: Float[Tensor, "part"],
        caption: Int[Tensor, "part"],
    ) -> Matches:
        return Matches(best_node(vectors, types, inputs.nodes, inputs.photos.mask), posterior, caption)


def best_node(
    vectors: Float[Tensor, "part hidden"],
    types: Int[Tensor, "part"],
    nodes: Float[Tensor, "photo region role hidden"],
    mask: Bool[Tensor, "photo region"],
) -> Float[Tensor, "part photo"]:
    """Each part's best similarity among the nodes of its type and the whole photo's node (equation 2)."""

    def scores(chosen: Tensor, role: int) -> Float[Tensor, "part photo box"]:
        return similarity(vectors[chosen], nodes[:, 1:, role]).masked_fill(~mask[:, 1:], -torch.inf)

    best = nodes.new_zeros(len(vectors), len(nodes))
    for chosen, role in ((types < ATTRIBUTE, OBJECT_NODE), (types == ATTRIBUTE, ATTRIBUTE_NODE)):
        best[chosen] = scores(chosen, role).amax(-1)
    chosen = types == RELATIONSHIP
    pairs = best_pairs(scores(chosen, SUBJECT_HALF), scores(chosen, OBJECT_HALF), kept=2)
    best[chosen] = pairs.score.masked_fill(pairs.subject == pairs.object, -torch.inf).amax((-1, -2))
    return torch.maximum(best, similarity(vectors, nodes[:, :1, OBJECT_NODE])[..., 0])
