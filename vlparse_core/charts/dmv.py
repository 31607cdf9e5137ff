"""The Dependency Model with Valence, as a distribution over projective trees with one root.

References:
    Klein and Manning (2004), for the model. Lou et al. (2022), section 5, for its use in VLGAE.
"""

from functools import cached_property, reduce
from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.autograd.function import once_differentiable

from vlparse_core.charts.backends import find_backend
from vlparse_core.charts.distribution import ArcWeights, TreeDistribution
from vlparse_core.charts.scores import GO, HAS_CHILD, NO_CHILD, Scores
from vlparse_core.errors import VlparseError


class DMVDistribution(TreeDistribution):
    """Trees scored by the sum of their log scores, which need not be normalised. -inf forbids a choice.

    Sides are (left, right) and choices (go, stop). Valence is 0 while the head has no child on that side, counting
    outwards, and 1 after. Entries past a sentence's length are ignored, and are 0 in the results. A sentence that
    allows no tree has a log partition of -inf, and zeros for the rest. Takes O(N³) time a sentence.
    """

    def __init__(
        self,
        root: Float[Tensor, "batch word"],
        attach: Float[Tensor, "batch head child valence"],
        decision: Float[Tensor, "batch word side valence choice"],
        lengths: Int[Tensor, "batch"],
        backend: str = "auto",
    ) -> None:
        self._backend_name, self._backend = backend, find_backend(backend, root.device)
        self.scores = Scores(root, attach, decision)
        self.lengths = torch.as_tensor(lengths)
        self._dtype = torch.promote_types(root.dtype, torch.float32)
        # The kernels do not check bounds, so shapes are checked here.
        shapes = [tuple(tensor.shape) for tensor in (*self.scores, self.lengths)]
        batch, width = shapes[0] if root.ndim == 2 else (-1, -1)
        if shapes != [(batch, width), (batch, width, width, 2), (batch, width, 2, 2, 2), (batch,)]:
            raise VlparseError(f"Expected shapes [B, N], [B, N, N, 2], [B, N, 2, 2, 2] and [B], but got {shapes}.")
        if self.lengths.is_cpu or not self._backend.stays_on_device:
            own = self.lengths.tolist()
            if not all(1 <= length <= width for length in own):
                raise VlparseError(f"Lengths must run from 1 to {width}, but are {own}.")

    @property
    def log_partition(self) -> Float[Tensor, "batch"]:
        """The log of the total score of each sentence's trees. It is differentiable, once, in the three scores."""
        totals, counts = self._expectation
        return _WithCounts.apply(totals, counts, *self.scores)

    @cached_property
    def marginals(self) -> Float[Tensor, "batch child head_or_root"]:
        """The posterior of each head: column 0 is the root and column j word j. Carries no gradient."""
        return _by_child(self._expectation[1])

    @cached_property
    def argmax(self) -> Int[Tensor, "batch word"]:
        """The heads of the Viterbi tree, counted from 1, with 0 for the root."""
        return _by_child(self._run(best=True)[1]).argmax(-1)

    def reweighted(self, arcs: ArcWeights) -> "DMVDistribution":
        return DMVDistribution(*self.scores.reweighted(arcs), self.lengths, self._backend_name)

    def reweighted_by_head(self, weights: Float[Tensor, "batch head"]) -> "DMVDistribution":
        """A head decides to go on once for each child, so the weight is added there, in O(N) time."""
        root, attach, decision = self.scores
        (decision := decision.clone())[..., GO] += weights[..., None, None]
        return DMVDistribution(root, attach, decision, self.lengths, self._backend_name)

    def sentence(self, row: int) -> "DMVDistribution":
        root, attach, decision, lengths = (tensor[row : row + 1] for tensor in (*self.scores, self.lengths))
        return DMVDistribution(root, attach, decision, lengths, self._backend_name)

    @cached_property
    def _expectation(self) -> tuple[Tensor, Scores]:
        return self._run(best=False)

    def _run(self, best: bool) -> tuple[Tensor, Scores]:
        """Each sentence's total and counts, from a back end, which gets scores that are all float32 or all float64."""
        widest = reduce(torch.promote_types, (score.dtype for score in self.scores), self._dtype)
        device = self.scores.root.device
        scores = Scores(*(score.detach().to(device, widest) for score in self.scores))
        totals, counts = self._backend.totals_and_counts(scores, self.lengths, best)
        return totals.to(device, self._dtype), Scores(*(count.to(device, self._dtype) for count in counts))


def arc_factored(arcs: ArcWeights, lengths: Int[Tensor, "batch"]) -> DMVDistribution:
    """The distribution over projective trees in which a tree's log score is the sum of its arcs' scores."""
    if arcs.ndim != 3 or arcs.shape[2] != arcs.shape[1] + 1:
        raise VlparseError(f"Scores of arcs must be [B, N, N + 1], with the root first, but are {list(arcs.shape)}.")
    attach = arcs[..., 1:].mT[..., None].expand(-1, -1, -1, 2)
    return DMVDistribution(arcs[..., 0], attach, arcs.new_zeros(*arcs.shape[:2], 2, 2, 2), lengths)


def _by_child(counts: Scores) -> Float[Tensor, "batch child head_or_root"]:
    arcs = counts.attach[..., NO_CHILD] + counts.attach[..., HAS_CHILD]  # Many times faster than a sum over the axis.
    return torch.cat([counts.root[..., None], arcs.mT], -1)


class _WithCounts(torch.autograd.Function):
    """Ties the log partition to its scores: its gradient is the expected counts."""

    @staticmethod
    def forward(context: Any, totals: Tensor, counts: Scores, *scores: Tensor) -> Tensor:
        context.counts = counts
        return totals.clone()

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(gradient.view(-1, *[1] * (count.ndim - 1)) * count for count in context.counts)
