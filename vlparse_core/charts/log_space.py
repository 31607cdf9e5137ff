"""The recurrence of `reference` as numba kernels in float64 log space, a sentence at a time. It takes any scores."""

import numpy as np
from jaxtyping import Float

from vlparse_core.charts.scores import GO, HAS_CHILD, LEFT, NO_CHILD, RIGHT, STOP, Scores
from vlparse_core.kernels import inlined, kernel

Three = tuple[np.ndarray, np.ndarray, np.ndarray]


class FilledChart:
    """One sentence's items after both passes, and how each one's weight divides among its terms. Words count from 0."""

    def __init__(self, scores: Scores) -> None:
        root, attach, decision = (score[0].detach().cpu().double().contiguous().numpy() for score in scores)
        self._scores, self.length = (root, attach, decision), len(root)
        self.counts = (np.zeros_like(root), np.zeros_like(attach), np.zeros_like(decision))
        self.total, self._chart, self.growing_posterior = _sentence(self._scores, self.counts, self.length, False)
        self.sealed = self._chart[1]

    def outermost_child(self, side: int, head: int, end: int) -> Float[np.ndarray, "offset"]:
        """The probability of each word, outwards, as the head's outermost child, given that they reach `end`."""
        _growing(self._chart, side, head, end, shares := np.empty(abs(end - head)), False)
        return shares

    def split(self, side: int, head: int, child: int) -> Float[np.ndarray, "offset"]:
        """The probability that the head's nearer children end at each word, from the head outwards, given the arc."""
        _arc(self._scores, self._chart, side, head, child, shares := np.empty(abs(child - head)), False)
        return shares


@kernel
def fill(scores: Three, lengths: np.ndarray, rows: np.ndarray, totals: np.ndarray, counts: Three, best: bool) -> None:
    """Fill in the totals and counts of these rows of a batch."""
    for row in rows:
        own = scores[0][row], scores[1][row], scores[2][row]
        totals[row] = _sentence(own, (counts[0][row], counts[1][row], counts[2][row]), lengths[row], best)[0]


@inlined
def _normalise(terms: np.ndarray, best: bool) -> float:
    """Return the terms' log-sum-exp (or maximum), and overwrite each term with its share of that."""
    top, peak = 0, terms[0]
    for index in range(1, len(terms)):
        if terms[index] > peak or np.isnan(terms[index]):
            top, peak = index, terms[index]
    if best or peak == -np.inf:
        for index in range(len(terms)):
            terms[index] = index == top and peak > -np.inf
        return peak
    mass = 0.0
    for index in range(len(terms)):
        terms[index] = np.exp(terms[index] - peak)
        mass += terms[index]
    for index in range(len(terms)):
        terms[index] /= mass
    return peak + np.log(mass)


@inlined
def _arc(scores: Three, chart: Three, side: int, head: int, end: int, terms: np.ndarray, best: bool) -> float:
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


@inlined
def _growing(chart: Three, side: int, head: int, end: int, terms: np.ndarray, best: bool) -> float:
    """growing[h, e] = Σ_c arc[h, c] · sealed[c, e]"""
    _, sealed, arc = chart
    for offset in range(len(terms)):
        child = head + (2 * side - 1) * (offset + 1)
        terms[offset] = arc[head, child] + sealed[side, child, end]
    return _normalise(terms, best)


@kernel
def _inside(scores: Three, length: int, best: bool) -> Three:
    decision = scores[2]
    growing, sealed, arc = chart = (
        np.zeros((2, length, length)),
        np.zeros((2, length, length)),
        np.zeros((length, length)),
    )
    for head, side in np.ndindex(length, 2):
        sealed[side, head, head] = decision[head, side, NO_CHILD, STOP]
    for width in range(1, length):
        terms = np.empty(width)
        for start in range(length - width):
            for side in (LEFT, RIGHT):
                head, end = (start, start + width) if side == RIGHT else (start + width, start)
                arc[head, end] = _arc(scores, chart, side, head, end, terms, best)
                growing[side, head, end] = _growing(chart, side, head, end, terms, best)
                sealed[side, head, end] = growing[side, head, end] + decision[head, side, HAS_CHILD, STOP]
    return chart


@kernel
def _sentence(scores: Three, counts: Three, length: int, best: bool) -> tuple[float, Three, np.ndarray]:
    """Fill `counts`, and return the total, the chart and the posteriors of its `growing` items.

    From the widest down, each item hands its posterior to its terms.
    """
    root_count, attach_count, decision_count = counts
    chart = _inside(scores, length, best)
    roots = np.empty(length)
    for head in range(length):
        roots[head] = scores[0][head] + chart[1][LEFT, head, 0] + chart[1][RIGHT, head, length - 1]
    total = _normalise(roots, best)

    growing, sealed, arc = np.zeros_like(chart[0]), np.zeros_like(chart[1]), np.zeros_like(chart[2])
    for head in range(length):
        root_count[head] = sealed[LEFT, head, 0] = sealed[RIGHT, head, length - 1] = roots[head]
    for width in range(length - 1, 0, -1):
        shares = np.empty(width)
        for start in range(length - width):
            for side in (LEFT, RIGHT):
                head, end, step = (start, start + width, 1) if side == RIGHT else (start + width, start, -1)
                decision_count[head, side, HAS_CHILD, STOP] += sealed[side, head, end]
                posterior = growing[side, head, end] = growing[side, head, end] + sealed[side, head, end]
                if posterior == 0 and arc[head, end] == 0:  # All but O(N) of the items, for the best tree.
                    continue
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
    for head, side in np.ndindex(length, 2):
        decision_count[head, side, NO_CHILD, STOP] = sealed[side, head, head]
    return total, chart, growing
