"""Sentences and their photos as a model reads them, with the model's scores of their trees and their boxes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, count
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
from vlparse_core.models.matchers.matcher import NOBODY, Matcher, MatchInputs, Triples
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.structure import ROOT, Constraints
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions

_BATCH = 32
_UNSTATED = -20.0  # Not -inf, since a given scene graph may allow no choice for the whole caption.
_UNPINNED = -1e4
_BestTrees = tuple[list[list[int]], Float[np.ndarray, "sentence child head_or_root"]]  # Heads, and marginals.


class ChosenTree(NamedTuple):
    """A tree over all of a sentence's tokens, with the posteriors of every head."""

    heads: tuple[int, ...]
    posteriors: Float[np.ndarray, "token head_or_root"]


@dataclass(frozen=True)
class BoxScores:
    """The matcher's log scores of one photo's boxes for one caption's tokens.

    Any `relationships`, as pairs of boxes' indices, are the only ones. `pins` give some tokens their only box's index.
    """

    matcher: Matcher
    inputs: MatchInputs
    positions: Mapping[int, int]  # Each word's place among the inputs, by its token.
    relationships: Sequence[tuple[int, int]] | None
    pins: Mapping[int, int]

    def of_word(self, token: int) -> Float[np.ndarray, "box"]:
        """The score of each box for an object's or an attribute's token."""
        scores = self._words[self.positions[token]]
        return np.where(np.arange(len(scores)) == self.pins[token], 0, _UNPINNED) if token in self.pins else scores

    def of_triples(self, triples: Sequence[tuple[int | None, int, int | None]]) -> Float[np.ndarray, "triple box box"]:
        """The score of each pair of boxes for triples of tokens. A relationship by itself stands between two Nones."""
        rows = [[0, *(NOBODY if token is None else self.positions[token] for token in one)] for one in triples]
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
class _Batch:
    """Sentences of one length, with their photos, after the model's forward pass."""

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


def box_scores(
    sentences: Sequence[Encoded],
    trees: Sequence[ChosenTree],
    relationships: Sequence[tuple[int, int]] | None,
    pins: Mapping[int, int],
    regions: Regions | None = None,
) -> BoxScores | None:
    """The matcher's scores for a text, given its trees' posteriors. None without a photo, or a model that sees it.

    The matcher reads the sentences' words in one row, so that a relationship may join objects of two of them. Any
    `regions` take the place of those that the sentences were encoded with.
    """
    first = sentences[0]
    if not ((photos := first.photos) and first.model.matcher) or (nodes := first.nodes) is None:
        return None
    if not (vectors := [own for one in sentences if (own := one.vectors) is not None]):
        return None
    if regions:
        nodes = first.model.matcher.nodes(photos := batch_photos([regions], nodes.device))
    each = [
        torch.tensor(one.positions.chart_marginals(tree.posteriors)).float()
        for one, tree in zip(sentences, trees, strict=True)
    ]
    marginals = torch.cat([torch.cat([own[:, :1] for own in each]), torch.block_diag(*(own[:, 1:] for own in each))], 1)
    words = _in_one_row([one.words for one in sentences])
    inputs = MatchInputs(words, torch.cat(vectors, 1), marginals[None].to(nodes.device), photos, nodes)
    starts = accumulate((len(one.caption.tokens) for one in sentences), initial=0)
    tokens = (before + token for before, one in zip(starts, sentences, strict=False) for token in one.positions.tokens)
    return BoxScores(first.model.matcher, inputs, dict(zip(tokens, count())), relationships, pins)


def _in_one_row(sentences: Sequence[Captions]) -> Captions:
    """The sentences as one caption, for a matcher. What only a grammar reads is not joined."""
    if len(sentences) == 1:
        return sentences[0]
    return Captions(*(torch.cat(own, 1) if own[0].ndim == 2 else own[0][:, :0] for own in zip(*sentences, strict=True)))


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
        photos = batch_photos(regions, device) if regions else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        batch = _Batch(model, model.trees(words, vectors, photos, nodes), words, vectors, photos, nodes)
        for row, index in enumerate(indices):
            yield index, Encoded(typed[row], positions[index], regions[row] if regions else None, batch, row)


def _row(batch: Any, row: int) -> Any:
    """One row, as a batch of one, of a tensor, of a named tuple of tensors, or of None."""
    if isinstance(batch, tuple):
        return type(batch)(*(column[row : row + 1] for column in batch))
    return None if batch is None else batch[row : row + 1]
