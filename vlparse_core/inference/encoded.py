"""A caption and its photo as a model reads them, with the model's scores of their trees and their boxes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from vlparse_core.charts.distribution import TreeDistribution, constraint_weights
from vlparse_core.charts.dmv import arc_factored
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.models.batch import Captions, Photos, batch_captions, batch_photos, batch_vectors, texts_to_embed
from vlparse_core.models.matchers.matcher import NOBODY, Matcher, MatchInputs, Triples
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.structure import ROOT, Box, Constraints
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions

_BATCH = 32
_UNSTATED = -20.0  # Not -inf, since a given scene graph may allow no choice for the whole caption.
_UNPINNED = -1e4


class ChosenTree(NamedTuple):
    """A tree over all of a caption's tokens, with the posteriors of every head."""

    heads: tuple[int, ...]
    posteriors: Float[np.ndarray, "token head_or_root"]


@dataclass(frozen=True)
class BoxScores:
    """The matcher's log scores of one photo's boxes for one caption's tokens.

    Any `relationships`, as pairs of boxes' indices, are the only ones. `pins` give some tokens their only box's index.
    """

    matcher: Matcher
    inputs: MatchInputs
    positions: Positions
    relationships: Sequence[tuple[int, int]] | None
    pins: Mapping[int, int]

    def of_word(self, token: int) -> Float[np.ndarray, "box"]:
        """The score of each box for an object's or an attribute's token."""
        scores = self._words[self.positions.of[token]]
        return np.where(np.arange(len(scores)) == self.pins[token], 0, _UNPINNED) if token in self.pins else scores

    def of_triples(self, triples: Sequence[tuple[int | None, int, int | None]]) -> Float[np.ndarray, "triple box box"]:
        """The score of each pair of boxes for triples of tokens. A relationship by itself stands between two Nones."""
        rows = [[0, *(NOBODY if token is None else self.positions.of[token] for token in one)] for one in triples]
        columns = torch.tensor(rows, dtype=torch.long, device=self.inputs.nodes.device).view(-1, 4).T
        scores = self.matcher.pair_scores(self.inputs, Triples(*columns)).cpu().numpy()
        if self.relationships is None:
            return scores
        penalty = np.full(scores.shape[1:], _UNSTATED, scores.dtype)
        for pair in self.relationships:
            penalty[pair] = 0
        return scores + penalty

    @cached_property
    @torch.no_grad()
    def _words(self) -> Float[np.ndarray, "word box"]:
        return self.matcher.word_scores(self.inputs).cpu().numpy()


@dataclass(frozen=True)
class Encoded:
    """One caption and its photo after the model's forward pass. Its tensors hold a batch of one."""

    model: VLGAE
    caption: TypedCaption
    positions: Positions
    proposals: Sequence[Box]
    trees: TreeDistribution
    words: Captions
    vectors: Float[Tensor, "1 word feature"] | None
    photos: Photos | None
    nodes: Float[Tensor, "1 region role hidden"] | None

    def best_tree(self, trees: TreeDistribution, constraints: Constraints) -> ChosenTree:
        """Viterbi's tree (equation 7) or, for minimum risk, the projective one with the most expected right arcs."""
        positions, length = self.positions, len(self.positions.tokens)
        arcs = positions.chart_arcs(constraints.forced), positions.chart_arcs(constraints.forbidden)
        barred = constraint_weights(length, *arcs).to(self.words.mask.device)
        trees = trees.reweighted(barred)
        marginals = trees.marginals
        if self.model.config.minimum_risk:
            trees = arc_factored(marginals + barred, torch.tensor([length]))
        if not marginals.any() or (columns := trees.argmax[0].tolist()).count(ROOT) != 1:
            raise VlparseError("No tree obeys all of these: a tree has one root, no cycle and no crossing arcs.")
        return ChosenTree(positions.token_heads(columns), positions.token_posteriors(marginals[0].cpu().numpy()))

    def box_scores(
        self, tree: ChosenTree, relationships: Sequence[tuple[int, int]] | None, pins: Mapping[int, int]
    ) -> BoxScores | None:
        """The matcher's scores, given the tree's posteriors. None without a photo, or a model that sees it."""
        if not (self.photos and self.model.matcher) or self.nodes is None or self.vectors is None:
            return None
        marginals = torch.tensor(self.positions.chart_marginals(tree.posteriors)[None]).float().to(self.nodes.device)
        inputs = MatchInputs(self.words, self.vectors, marginals, self.photos, self.nodes)
        return BoxScores(self.model.matcher, inputs, self.positions, relationships, pins)


@torch.no_grad()
def encode(
    model: VLGAE, features: FeatureProvider, device: torch.device, inputs: Sequence[tuple[TypedCaption, Regions | None]]
) -> Iterator[tuple[int, Encoded]]:
    """Run the model on captions with their regions, and yield each with its index among the inputs.

    Those of one length and as many regions go together, with no padding, so that no result depends on its batch.
    """
    config = model.config
    read = [caption for caption, regions in inputs if regions or config.reads_words]
    known = features.phrase_vectors(text for caption in read for text in texts_to_embed(caption, config).values())
    if sizes := {len(vector) for vector in known.values()} - {model.text_size}:
        raise SetupError(
            f"The vectors {config.vectors} have {min(sizes)} numbers a word, and the checkpoint was trained on "
            f"{model.text_size}. Restore them, or train it again."
        )
    positions = [Positions(caption.tags) for caption, _ in inputs]
    shapes = ((len(own.tokens), seen and len(seen.boxes)) for own, (_, seen) in zip(positions, inputs, strict=True))
    for indices in alike(shapes, _BATCH):
        typed, regions = [inputs[i][0] for i in indices], [own for i in indices if (own := inputs[i][1])]
        words = batch_captions(typed, model.vocabulary, device)
        vectors = (
            batch_vectors(typed, config, known, model.text_size, device) if regions or config.reads_words else None
        )
        photos = batch_photos(regions, device) if regions else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        trees = model.trees(words, vectors, photos, nodes)
        for row, index in enumerate(indices):
            proposals = regions[row].proposals if regions else ()
            tensors = (_row(part, row) for part in (words, vectors, photos, nodes))
            yield index, Encoded(model, typed[row], positions[index], proposals, trees.sentence(row), *tensors)


def _row(batch: Any, row: int) -> Any:
    """One row, as a batch of one, of a tensor, of a named tuple of tensors, or of None."""
    if isinstance(batch, tuple):
        return type(batch)(*(column[row : row + 1] for column in batch))
    return None if batch is None else batch[row : row + 1]
