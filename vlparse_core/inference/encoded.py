"""Sentences and their photos as a model reads them, with the model's scores of their trees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from vlparse_core.charts.distribution import ArcWeights, TreeDistribution, constraint_weights
from vlparse_core.charts.dmv import arc_factored
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.models.batch import Captions, Photos, batch_captions, batch_photos, batch_vectors, texts_to_embed
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.structure import ROOT, Constraints
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions

_BATCH = 32
_BestTrees = tuple[list[list[int]], Float[np.ndarray, "sentence child head_or_root"]]  # Heads, and marginals.


class ChosenTree(NamedTuple):
    """A tree over all of a sentence's tokens, with the posteriors of every head."""

    heads: tuple[int, ...]
    posteriors: Float[np.ndarray, "token head_or_root"]


@dataclass(frozen=True)
class _Batch:
    """Sentences of one length, after the model's forward pass. It has their photos only if the grammar reads them."""

    model: VLGAE
    trees: TreeDistribution
    words: Captions
    vectors: Float[Tensor, "sentence word feature"] | None
    photos: Photos | None
    nodes: Float[Tensor, "sentence region role hidden"] | None

    @cached_property
    def unconstrained(self) -> _BestTrees:
        """Every sentence's best tree, from one chart for them all."""
        return _best_trees(self.trees, None, self.model.config.minimum_risk)

    @cached_property
    def phrase_inputs(self) -> list[np.ndarray]:
        assert isinstance(self.model.matcher, PhraseMatcher)
        assert self.vectors is not None
        return [
            one.numpy(force=True) for one in (self.words.types, self.vectors, self.model.matcher.word(self.vectors))
        ]


def _best_trees(trees: TreeDistribution, barred: ArcWeights | None, minimum_risk: bool) -> _BestTrees:
    """Viterbi's trees (equation 7) or, for minimum risk, the projective ones with the most expected right arcs."""
    trees = trees if barred is None else trees.reweighted(barred)
    marginals = trees.marginals
    if minimum_risk:
        lengths = torch.full(marginals.shape[:1], marginals.shape[1])
        trees = arc_factored(marginals if barred is None else marginals + barred, lengths)
    return trees.argmax.tolist(), marginals.cpu().numpy()


@dataclass(frozen=True)
class Encoded:
    """One sentence and its photo, as a row of a batch. Its tensors hold a batch of one.

    A `bonus` is added to the scores of its arcs.
    """

    caption: TypedCaption
    positions: Positions
    regions: Regions | None
    batch: _Batch
    row: int
    bonus: ArcWeights | None = None

    @property
    def model(self) -> VLGAE:
        return self.batch.model

    @property
    def words(self) -> Captions:
        return _row(self.batch.words, self.row)

    @property
    def vectors(self) -> Float[Tensor, "1 word feature"] | None:
        return _row(self.batch.vectors, self.row)

    @property
    def photos(self) -> Photos | None:
        return _row(self.batch.photos, self.row)

    @property
    def nodes(self) -> Float[Tensor, "1 region role hidden"] | None:
        return _row(self.batch.nodes, self.row)

    @property
    def phrase_inputs(self) -> list[np.ndarray]:
        """The words' types, their pretrained vectors and a phrase matcher's own vectors of them."""
        return [one[self.row] for one in self.batch.phrase_inputs]

    @cached_property
    def trees(self) -> TreeDistribution:
        own = self.batch.trees.sentence(self.row)
        return own if self.bonus is None else own.reweighted(self.bonus)

    def with_bonus(self, arcs: Mapping[tuple[int, int], float], weight: float) -> "Encoded":
        """The sentence with a weighted bonus on some arcs, by head and child. With none, it is this very one."""
        if not (bonus := self.positions.chart_weights(arcs)).any():
            return self
        return replace(self, bonus=weight * torch.from_numpy(bonus[None]).to(self.batch.words.mask.device))

    def best_tree(self, constraints: Constraints) -> ChosenTree:
        """The best tree that has the forced arcs and none of the forbidden ones."""
        positions, barred = self.positions, None
        if constraints.forced or constraints.forbidden:
            arcs = positions.chart_arcs(constraints.forced), positions.chart_arcs(constraints.forbidden)
            barred = constraint_weights(len(positions.tokens), *arcs).to(self.batch.words.mask.device)
        if barred is None and self.bonus is None:
            (trees, posteriors), row = self.batch.unconstrained, self.row
        else:
            (trees, posteriors), row = _best_trees(self.trees, barred, self.model.config.minimum_risk), 0
        if not posteriors[row].any() or trees[row].count(ROOT) != 1:
            raise VlparseError("No tree obeys all of these: a tree has one root, no cycle and no crossing arcs.")
        return ChosenTree(positions.token_heads(trees[row]), positions.token_posteriors(posteriors[row]))

    def relations(self, heads: Sequence[int]) -> tuple[str, ...] | None:
        """Each token's relation in a tree of the sentence, if the grammar gives any and no word hangs from a mark."""
        grammar, position = self.model.decoder, self.positions.of
        if not grammar.relation_names or (columns := self.positions.chart_heads(heads)) is None:
            return None
        own = grammar.relations(self.words, torch.tensor([columns]))[0].tolist()
        tokens = range(1, len(heads) + 1)
        return tuple(grammar.relation_names[own[position[token]]] if token in position else "punct" for token in tokens)


@torch.no_grad()
def encode(
    model: VLGAE, features: FeatureProvider, device: torch.device, inputs: Sequence[tuple[TypedCaption, Regions | None]]
) -> Iterator[tuple[int, Encoded]]:
    """Run the model on sentences with their regions, and yield each with its index among the inputs.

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
        words = batch_captions(typed, model.vocabulary, config, device)
        vectors = (
            batch_vectors(typed, config, known, model.text_size, device) if regions or config.reads_words else None
        )
        photos = batch_photos(regions, device) if regions and model.encoder else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        batch = _Batch(model, model.trees(words, vectors, photos, nodes), words, vectors, photos, nodes)
        for row, index in enumerate(indices):
            yield index, Encoded(typed[row], positions[index], regions[row] if regions else None, batch, row)


def _row(batch: Any, row: int) -> Any:
    """One row, as a batch of one, of a tensor, of a named tuple of tensors, or of None."""
    if isinstance(batch, tuple):
        return type(batch)(*(column[row : row + 1] for column in batch))
    return None if batch is None else batch[row : row + 1]
