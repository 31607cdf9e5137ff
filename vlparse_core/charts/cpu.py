"""The DMV chart as numba kernels: the recurrence of `reference`, in float64 log space, with an explicit outside pass.

The kernels are serial and release the GIL, because numba's `parallel=True` aborts when two threads enter it.
"""

import numpy as np
import torch
from jaxtyping import Float, Int
from numba import njit
from torch import Tensor

from vlparse_core.charts.scores import GO, HAS_CHILD, LEFT, NO_CHILD, RIGHT, STOP, Scores

_Three = tuple[np.ndarray, np.ndarray, np.ndarray]
_kernel = njit(cache=True, nogil=True)


def totals_and_counts(
    scores: Scores, lengths: Int[Tensor, "batch"], best: bool
) -> tuple[Float[Tensor, "batch"], Scores]:
    """The log partition and expected counts or, with `best`, the top tree's score and counts."""
    arrays = [score.detach().cpu().double().contiguous().numpy() for score in scores]
    counts = [np.zeros_like(array) for array in arrays]
    totals = [
        _sentence(tuple(array[row] for array in arrays), tuple(count[row] for count in counts), length, best)[0]
        for row, length in enumerate(lengths.tolist())
    ]
    return torch.tensor(totals, dtype=torch.float64), Scores(*map(torch.from_numpy, counts))


class FilledChart:
    """One sentence's items after both passes, and how each one's weight divides among its terms. Words count from 0."""

    def __init__(self, scores: Scores) -> None:
        root, attach, decision = (score[0].detach().cpu().double().contiguous().numpy() for score in scores)
        self._scores, self.length = (root, attach, decision), len(root)
        self.counts = (np.zeros_like(root), np.zeros_like(attach), np.zeros_like(decision))
        self.total, self._chart, self.growing_posterior = _sentence(self._scores, self.counts, self.length, False)
        self.sealed = self._chart[1]

    def outermost_child(self, side: int, head: int, end: int) -> Float[np.ndarray, "offset"]:
        """Given that the head's children reach `end`, the chance of each word, from the head's neighbour outwards."""
        _growing(self._chart, side, head, end, shares := np.empty(abs(end - head)), False)
        return shares

    def split(self, side: int, head: int, child: int) -> Float[np.ndarray, "offset"]:
        """Given the arc, the chance that the head's nearer children end at each word, from the head itself outwards."""
        _arc(self._scores, self._chart, side, head, child, shares := np.empty(abs(child - head)), False)
        return shares


@_kernel
def _normalise(terms: np.ndarray, best: bool) -> float:
    """Return the terms' log-sum-exp (or maximum), and overwrite each term with its share of that."""
    top = terms.argmax()
    peak = terms[top]
    if best or peak == -np.inf:
        terms[:] = 0.0
        terms[top] = peak > -np.inf
        return peak
    mass = 0.0
    for index in range(len(terms)):
        terms[index] = np.exp(terms[index] - peak)
        mass += terms[index]
    for index in range(len(terms)):
        terms[index] /= mass
    return peak + np.log(mass)


@_kernel
def _arc(scores: _Three, chart: _Three, side: int, head: int, end: int, terms: np.ndarray, best: bool) -> float:
    """arc[h, e] = Σ_k growing[h, k] · go(h) · attach(h, e) · sealed[e, the word after k]"""
    (_, attach, decision), (growing, sealed, _) = scores, chart
    step = 2 * side - 1
    for offset in range(len(terms)):
        split, valence = head + step * offset, min(offset, 1)
        terms[offset] = (
            growing[side, head, split]
            + decision[head, side, valence, GO]
            + attach[head, end, valence]
            + sealed[1 - side, end, split + step]
        )
    return _normalise(terms, best)


@_kernel
def _growing(chart: _Three, side: int, head: int, end: int, terms: np.ndarray, best: bool) -> float:
    """growing[h, e] = Σ_c arc[h, c] · sealed[c, e]"""
    _, sealed, arc = chart
    for offset in range(len(terms)):
        child = head + (2 * side - 1) * (offset + 1)
        terms[offset] = arc[head, child] + sealed[side, child, end]
    return _normalise(terms, best)


@_kernel
def _inside(scores: _Three, length: int, best: bool) -> _Three:
    decision = scores[2]
    growing, sealed, arc = chart = (
        np.zeros((2, length, length)),
        np.zeros((2, length, length)),
        np.zeros((length, length)),
    )
    for head in range(length):
        sealed[:, head, head] = decision[head, :, NO_CHILD, STOP]
    for width in range(1, length):
        terms = np.empty(width)
        for start in range(length - width):
            for side in (LEFT, RIGHT):
                head, end = (start, start + width) if side == RIGHT else (start + width, start)
                arc[head, end] = _arc(scores, chart, side, head, end, terms, best)
                growing[side, head, end] = _growing(chart, side, head, end, terms, best)
                sealed[side, head, end] = growing[side, head, end] + decision[head, side, HAS_CHILD, STOP]
    return chart


@_kernel
def _sentence(scores: _Three, counts: _Three, length: int, best: bool) -> tuple[float, _Three, np.ndarray]:
    """Fill `counts`, and return the total, the chart and the posteriors of its `growing` items.

    From the widest down, each item hands its posterior to its terms.
    """
    root_count, attach_count, decision_count = counts
    chart = _inside(scores, length, best)
    roots = scores[0][:length] + chart[1][LEFT, :, 0] + chart[1][RIGHT, :, length - 1]
    total = _normalise(roots, best)
    root_count[:length] = roots

    growing, sealed, arc = np.zeros_like(chart[0]), np.zeros_like(chart[1]), np.zeros_like(chart[2])
    sealed[LEFT, :, 0] = roots
    sealed[RIGHT, :, length - 1] = roots
    for width in range(length - 1, 0, -1):
        shares = np.empty(width)
        for start in range(length - width):
            for side in (LEFT, RIGHT):
                head, end, step = (start, start + width, 1) if side == RIGHT else (start + width, start, -1)
                decision_count[head, side, HAS_CHILD, STOP] += sealed[side, head, end]
                posterior = growing[side, head, end] + sealed[side, head, end]
                _growing(chart, side, head, end, shares, best)
                for offset in range(width):
                    child = head + step * (offset + 1)
                    arc[head, child] += posterior * shares[offset]
                    sealed[side, child, end] += posterior * shares[offset]
                _arc(scores, chart, side, head, end, shares, best)
                for offset in range(width):
                    split, valence, share = head + step * offset, min(offset, 1), arc[head, end] * shares[offset]
                    growing[side, head, split] += share
                    sealed[1 - side, end, split + step] += share
                    decision_count[head, side, valence, GO] += share
                    attach_count[head, end, valence] += share
    for head in range(length):
        decision_count[head, :, NO_CHILD, STOP] = sealed[:, head, head]
    return total, chart, growing + sealed
