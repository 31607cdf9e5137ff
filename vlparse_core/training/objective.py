"""The losses of Lou et al. (2022), section 5.2, EM's M-step, and the held-out figures that need no labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from vlparse_core.device import has_bfloat16
from vlparse_core.models.batch import Captions, Photos, StoredPhotos, with_whole_photo
from vlparse_core.models.layers import as_share
from vlparse_core.models.matchers.matcher import Matches, MatchInputs
from vlparse_core.models.priors.tree_prior import harmonic
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.training.feed import Batch, Feed
from vlparse_core.training.recipe import Start, TrainingConfig

_SMOOTHING = 1e-7  # As a count a word of the corpus.


class ExpectationMaximisation(torch.optim.Optimizer):
    """The M-step. The likelihood loss's gradient is minus the expected counts, so a backward pass is the E-step."""

    def __init__(self, tables: Iterable[nn.Parameter], smoothing: float = _SMOOTHING) -> None:
        super().__init__(tables, {})
        self._smoothing = smoothing

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for table in self.param_groups[0]["params"]:
            table.copy_((self._smoothing - table.grad).log().log_softmax(-1))


def likelihood_loss(log_partition: Float[Tensor, "caption"], words: float) -> Float[Tensor, ""]:
    """Negative log likelihood per word (equation 3). Its gradient is EM's expected counts."""
    return -log_partition.sum() / words


def matching_loss(matches: Matches, weighted: bool = True, ranks: Ranks = ALONE) -> Float[Tensor, ""]:
    """Contrastive loss per part (equations 4 and 5): caption i's parts should prefer photo i to the batch's others."""
    weight = matches.posterior if weighted else matches.posterior.new_ones(len(matches.posterior))
    enhanced = matches.score * weight[:, None]  # sim⁺
    parts = ranks.mean(weight.sum()).clamp(min=1 / ranks.count)
    return (weight * cross_entropy(enhanced, matches.caption, reduction="none")).sum() / parts


_RECALL_RANKS = (1, 5)


@dataclass(frozen=True)
class Objective:
    """A model's losses. Each caption meets every rank's photos, so the ranks' mean is the whole batch's loss."""

    model: VLGAE
    config: TrainingConfig
    feed: Feed

    def losses(self, batch: Batch, is_first_epoch: bool = False) -> dict[str, Tensor]:
        """A batch's losses by name. On CUDA, products are in bfloat16, whose wide range needs no loss scaling."""
        device = self.feed.device
        is_mixed = device.type == "cuda" and has_bfloat16(device)
        with torch.autocast(device.type, torch.bfloat16, is_mixed), as_share(batch.ranks.share(batch.size), batch.size):
            return self._losses_and_matches(batch, is_first_epoch)[0]

    @torch.no_grad()
    def held_out(self, batches: Sequence[Sequence[int]]) -> dict[str, float]:
        """The losses, and how often a caption ranks its own photo first, or among five, of its batch's photos."""
        sums: dict[str, float] = defaultdict(float)
        for rows in batches:
            figures, matches = self._losses_and_matches(self.feed.load(rows), False)
            for name, figure in (figures | (_recalls(matches) if matches else {})).items():
                sums[f"held_out_{name}"] += figure.item() * len(rows) / sum(map(len, batches))
        return dict(sums)

    def _losses_and_matches(self, batch: Batch, is_first: bool) -> tuple[dict[str, Tensor], Matches | None]:
        model, ranks, own = self.model, batch.ranks, batch.ranks.share(batch.size)
        captions, vectors = Captions(*map(self._sent, batch.captions)), self.feed.vectors[self._sent(batch.texts)]
        all_photos = photos = nodes = None
        if model.matcher and batch.photos:
            stored = (ranks.gathered(self._sent(column), batch.size) for column in batch.photos)
            all_photos = with_whole_photo(StoredPhotos(*stored))
            nodes = model.matcher.nodes(photos := Photos(*(column[own] for column in all_photos)))
        is_blind = model.training and torch.rand(()) < self.config.words_alone
        trees = model.trees(captions, vectors, None if is_blind else photos, nodes)
        if is_first and not model.config.tree_prior and self.config.start != Start.UNIFORM:
            trees = (model.prior if self.config.start == Start.RULES else harmonic)(trees, captions)
        words = batch.words / ranks.count
        figures = {"grammar": likelihood_loss(trees.log_partition, words)}
        if not model.training:  # The prior is no distribution, so a true likelihood goes without it.
            plain = model.trees(captions, vectors, photos, nodes, with_prior=False)
            figures["log_likelihood"] = -likelihood_loss(plain.log_partition, words)
        if not (model.matcher and all_photos) or nodes is None:
            return {"total": figures["grammar"], **figures}, None
        matches = model.matcher(
            MatchInputs(captions, vectors, trees.marginals, all_photos, ranks.gathered(nodes, batch.size))
        )
        matches = matches._replace(caption=matches.caption + own.start)
        matching, weight = matching_loss(matches, model.config.posterior_weighting, ranks), self.config.matching_weight
        total = (1 - weight) * figures["grammar"] + weight * matching  # Equation 6.
        return {"total": total, **figures, "matching": matching}, matches

    def _sent(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.feed.device, non_blocking=True)


def _recalls(matches: Matches) -> dict[str, Tensor]:
    """The percentage of captions that rank their own photo within each cut-off. A tie counts against them."""
    photos = matches.score.shape[1]
    scores = matches.score.new_zeros(photos, photos).index_add(
        0, matches.caption, matches.score * matches.posterior[:, None]
    )
    ranks = (scores >= scores.diagonal()[:, None]).sum(1)
    return {f"recall@{rank}": 100 * (ranks <= rank).float().mean() for rank in _RECALL_RANKS}
