"""The loss of a batch, and the figures on held-out captions that need no labels."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vlparse_core.charts import DMVDistribution
from vlparse_core.models.batch import batch_captions, batch_photos, batch_vectors
from vlparse_core.models.matcher import Both
from vlparse_core.models.parts import Matches
from vlparse_core.models.tree_prior import harmonic
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.training.corpus import Example, Group, batches
from vlparse_core.training.losses import likelihood_loss, matching_loss
from vlparse_core.training.recipe import Start, TrainingConfig
from vlparse_core.vision.cache import FeatureCache

_RECALL_RANKS = (1, 5)


@dataclass(frozen=True)
class Objective:
    model: VLGAE
    config: TrainingConfig
    cache: FeatureCache | None
    vectors: Mapping[str, np.ndarray]
    device: torch.device

    def losses(self, batch: Sequence[Example], is_first_epoch: bool = False) -> dict[str, Tensor]:
        return self._losses_and_matches(batch, is_first_epoch)[0]

    @torch.no_grad()
    def held_out(self, groups: Sequence[Group]) -> dict[str, float]:
        """The losses, and how often a caption ranks its own photo first, or among five, of the held-out photos."""
        sums: dict[str, float] = defaultdict(float)
        for batch in batches(groups, len(groups), random.Random(0)):
            figures, matches = self._losses_and_matches(batch, False)
            for name, figure in (figures | (_recalls(matches) if matches else {})).items():
                sums[f"held_out_{name}"] += figure.item() * len(batch) / sum(map(len, groups))
        return dict(sums)

    def _losses_and_matches(self, batch: Sequence[Example], is_first: bool) -> tuple[dict[str, Tensor], Matches | None]:
        model, typed = self.model, [example.caption for example in batch]
        captions = batch_captions(typed, model.vocabulary, self.device)
        vectors = batch_vectors(typed, model.config, self.vectors, model.text_size, self.device)
        photos = nodes = None
        if model.matcher and self.cache:
            photos = batch_photos([self.cache.regions(photo) for photo, _ in batch if photo], self.device)
            nodes = model.matcher.nodes(photos)
        is_blind = model.training and torch.rand(()) < self.config.words_alone
        scores = model.scores(captions, vectors, None if is_blind else photos, nodes)
        if is_first and not model.config.tree_prior and self.config.start != Start.UNIFORM:
            scores = model.prior(scores, captions) if self.config.start == Start.RULES else harmonic(scores)
        lengths = captions.mask.sum(1)
        trees = DMVDistribution(*scores, lengths)
        figures = {"grammar": likelihood_loss(trees.log_partition, lengths)}
        if not model.training:  # The prior is no distribution, so a true likelihood goes without it.
            own = DMVDistribution(*model.scores(captions, vectors, photos, nodes, with_prior=False), lengths)
            figures["log_likelihood"] = -likelihood_loss(own.log_partition, lengths)
        if not (model.matcher and photos) or nodes is None:
            return {"total": figures["grammar"], **figures}, None
        matches = model.matcher(Both(captions, vectors, trees.marginals, photos, nodes))
        matching, weight = matching_loss(matches, model.config.posterior_weighting), self.config.matching_weight
        total = (1 - weight) * figures["grammar"] + weight * matching  # Equation 6.
        return {"total": total, **figures, "matching": matching}, matches


def _recalls(matches: Matches) -> dict[str, Tensor]:
    """A tie counts against the caption."""
    photos = matches.score.shape[1]
    scores = matches.score.new_zeros(photos, photos).index_add(
        0, matches.caption, matches.score * matches.posterior[:, None]
    )
    ranks = (scores >= scores.diagonal()[:, None]).sum(1)
    return {f"recall@{rank}": 100 * (ranks <= rank).float().mean() for rank in _RECALL_RANKS}
