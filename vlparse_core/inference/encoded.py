"""A caption and its photo as a model reads them, and the trees that it gives them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.constraints import constrained
from vlparse_core.charts.scores import Scores
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.inference.evidence import Evidence
from vlparse_core.inference.features import Sight
from vlparse_core.models.batch import Captions, Photos, batch_captions, batch_photos, batch_vectors, texts
from vlparse_core.models.matchers.matcher import Both
from vlparse_core.models.positions import chart_columns, token_heads, token_posteriors
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.structure import WhatIf
from vlparse_core.structure.sentence import word_positions
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions

_BATCH = 32
Tree = tuple[tuple[int, ...], Float[np.ndarray, "token head_or_root"]]  # Heads, and their posteriors.


@dataclass(frozen=True)
class Encoded:
    model: VLGAE
    caption: TypedCaption
    words: Captions
    vectors: Float[Tensor, "1 word feature"] | None
    photos: Photos | None
    nodes: Float[Tensor, "1 region role hidden"] | None
    scores: Scores

    @cached_property
    def positions(self) -> list[int]:
        return word_positions(self.caption.tags)

    def tree(self, scores: Scores, what_if: WhatIf) -> Tree:
        """Viterbi's tree (equation 7) or, for minimum risk, the one with the most expected right arcs."""
        lengths, length = torch.tensor([len(self.positions)]), len(self.caption.tokens)
        rules = self._in_chart(what_if.forced), self._in_chart(what_if.forbidden)
        trees = DMVDistribution(*constrained(scores, *rules), lengths)
        marginals = trees.marginals
        if not marginals.any():
            raise VlparseError("No tree obeys all of these: a tree has one root, no cycle and no crossing arcs.")
        if self.model.config.minimum_risk:
            attach = marginals[..., 1:].mT[..., None].expand(-1, -1, -1, 2)
            gains = Scores(marginals[..., 0], attach, torch.zeros_like(scores.decision))
            trees = DMVDistribution(*constrained(gains, *rules), lengths)
        heads = token_heads(trees.argmax[0].tolist(), self.positions, length)
        return heads, token_posteriors(marginals[0].cpu().numpy(), self.positions, length)

    def evidence(
        self, tree: Tree, stated: Sequence[tuple[int, int]] | None, pins: Mapping[int, int]
    ) -> Evidence | None:
        """None without a photo, or a model that sees it."""
        if not (self.photos and self.model.matcher) or self.nodes is None or self.vectors is None:
            return None
        marginals = torch.tensor(tree[1][np.ix_(self.positions, chart_columns(self.positions))][None])
        both = Both(self.words, self.vectors, marginals.float().to(self.nodes.device), self.photos, self.nodes)
        return Evidence(self.model.matcher, both, self.positions, stated, pins)

    def _in_chart(self, arcs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        columns = chart_columns(self.positions)
        if any(head not in columns or child not in columns[1:] for head, child in arcs):
            raise VlparseError("An arc joins two of the caption's words. Punctuation stays out of the tree.")
        return [(columns.index(head), columns.index(child)) for head, child in arcs]


@torch.no_grad()
def encode(
    model: VLGAE, sight: Sight, device: torch.device, inputs: Sequence[tuple[TypedCaption, Regions | None]]
) -> Iterator[tuple[int, Encoded]]:
    """Each with its place among the inputs. Those of one length and as many regions go together, with no padding."""
    config = model.config
    read = [caption for caption, regions in inputs if regions or config.reads_words]
    known = sight.phrase_vectors(text for caption in read for text in texts(caption, config).values())
    if sizes := {len(vector) for vector in known.values()} - {model.text_size}:
        raise SetupError(
            f"The vectors {config.vectors} have {min(sizes)} numbers a word, and the checkpoint was trained on "
            f"{model.text_size}. Restore them, or train it again."
        )
    shapes = ((len(word_positions(caption.tags)), regions and len(regions.boxes)) for caption, regions in inputs)
    for places in alike(shapes, _BATCH):
        typed, regions = [inputs[place][0] for place in places], [own for place in places if (own := inputs[place][1])]
        words = batch_captions(typed, model.vocabulary, device)
        vectors = (
            batch_vectors(typed, config, known, model.text_size, device) if regions or config.reads_words else None
        )
        photos = batch_photos(regions, device) if regions else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        batch = words, vectors, photos, nodes, model.scores(words, vectors, photos, nodes)
        for row, place in enumerate(places):
            yield place, Encoded(model, typed[row], *(_row(part, row) for part in batch))


def _row(batch: Any, row: int) -> Any:
    """Of a tensor, of a named tuple of them, or of None, as a batch of one."""
    if isinstance(batch, tuple):
        return type(batch)(*(column[row : row + 1] for column in batch))
    return None if batch is None else batch[row : row + 1]
