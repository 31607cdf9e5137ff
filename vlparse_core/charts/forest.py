"""All the trees of one sentence: their entropy, their spans, samples, and the k best.

References:
    Lawler (1972), for the k best by partitioning.
"""

import heapq
from itertools import count
from math import exp

import numpy as np
from jaxtyping import Float

from vlparse_core.charts import cpu
from vlparse_core.charts.distribution import Arc, constraint_weights
from vlparse_core.charts.log_space import FilledChart
from vlparse_core.charts.scores import LEFT, RIGHT, Scores

Tree = tuple[int, ...]  # Heads, counted from 1, with 0 for the root.
_Cell = tuple[tuple[Arc, ...], tuple[Arc, ...]]  # The trees with these forced arcs and without these forbidden ones.


class Forest:
    """A DMV's trees of one sentence. `scores` hold a batch of one, with no padding, and must allow a tree."""

    def __init__(self, scores: Scores) -> None:
        self._scores = Scores(*(score.detach().cpu().double() for score in scores))
        self._chart = FilledChart(self._scores)
        self._marginals = _by_head(*self._chart.counts[:2])

    def entropy(self) -> float:
        """The entropy of the trees in nats: the log partition, less the expected score."""
        pairs = zip(self._chart.counts, (score[0].numpy() for score in self._scores), strict=True)
        return max(self._chart.total - sum(float(used[used > 0] @ score[used > 0]) for used, score in pairs), 0.0)

    def inside(self) -> Float[np.ndarray, "first last"]:
        """The log of the total score of the subtrees that span just these words. -inf where there is none."""
        sealed, length = self._chart.sealed, self._chart.length
        spans = np.full((length, length), -np.inf)
        for head in range(length):
            # inside[i, j] = Σ_h sealed[left, h, i] · sealed[right, h, j]
            own = sealed[LEFT, head, : head + 1, None] + sealed[RIGHT, head, head:]
            spans[: head + 1, head:] = np.logaddexp(spans[: head + 1, head:], own)
        return spans

    def span_posteriors(self) -> Float[np.ndarray, "first last"]:
        """The probability that these words, and no others, are one word's subtree. Takes O(N⁴) time."""
        chart, length = self._chart, self._chart.length
        spans = np.zeros((length, length))
        spans[0, -1] = 1
        for head in range(length):
            for side, words in ((LEFT, np.arange(head)[::-1]), (RIGHT, np.arange(head + 1, length))):
                # Given an arc, where its child's subtree starts is independent of where it ends.
                near, far = np.zeros((2, len(words), len(words)))
                for offset, word in enumerate(words.tolist()):
                    near[: offset + 1, offset] = chart.split(side, head, word)
                    reaches = chart.growing_posterior[side, head, word]
                    far[: offset + 1, offset] = reaches * chart.outermost_child(side, head, word)
                spans[np.ix_(words, words)] += near @ far if side == RIGHT else (near @ far).T
        return spans

    def sample(self, generator: np.random.Generator) -> Tree:
        """A tree drawn exactly, from the top of the chart down."""
        chart, length = self._chart, self._chart.length
        root = int(generator.choice(length, p=chart.counts[0]))
        heads, waiting = [0] * length, [(LEFT, root, 0), (RIGHT, root, length - 1)]
        while waiting:
            side, head, end = waiting.pop()
            if head != end:
                step = 2 * side - 1
                child = head + step * (1 + generator.choice(abs(end - head), p=chart.outermost_child(side, head, end)))
                split = head + step * generator.choice(abs(child - head), p=chart.split(side, head, child))
                heads[child] = head + 1
                waiting += [(side, child, end), (side, head, split), (1 - side, child, split + step)]
        return tuple(heads)

    def probability(self, tree: Tree) -> float:
        """The probability of one tree, which is 0 for heads that are no projective tree."""
        return self._best((tuple(_arcs(tree)), ()))[0]

    def best(self, k: int) -> list[tuple[Tree, float]]:
        """The likeliest trees with their probabilities, or all if there are fewer.

        Taking a cell's best tree splits the rest of it by the first arc at which they differ. A tree without an arc
        weighs no more than the child's other heads, so most cells never need their Viterbi pass.
        """
        found: list[tuple[Tree, float]] = []
        serial = count()
        agenda: list[tuple[float, int, _Cell, Tree | None]] = [(-1.0, next(serial), ((), ()), None)]
        while agenda and len(found) < k:
            bound, _, (forced, forbidden), tree = heapq.heappop(agenda)
            if tree is None:
                probability, tree = self._best((forced, forbidden))
                if probability:
                    heapq.heappush(agenda, (-probability, next(serial), (forced, forbidden), tree))
                continue
            found.append((tree, -bound))
            free = [arc for arc in _arcs(tree) if arc not in forced]
            for index, (head, child) in enumerate(free):
                if others := np.delete(self._marginals[:, child - 1], head).sum():
                    cell = (*forced, *free[:index]), (*forbidden, (head, child))
                    heapq.heappush(agenda, (max(bound, -others), next(serial), cell, None))
        return found

    def _best(self, cell: _Cell) -> tuple[float, Tree]:
        scores = self._scores.reweighted(constraint_weights(self._chart.length, *cell))
        total, counts = cpu.totals_and_counts(scores, scores.root.new_full((1,), self._chart.length).long(), best=True)
        heads = _by_head(counts.root[0].numpy(), counts.attach[0].numpy()).argmax(0)
        return exp(total.item() - self._chart.total), tuple(heads.tolist())


def _by_head(root: np.ndarray, attach: np.ndarray) -> Float[np.ndarray, "head_or_root child"]:
    return np.vstack([root, attach.sum(-1)])


def _arcs(tree: Tree) -> list[Arc]:
    return [(head, child) for child, head in enumerate(tree, 1)]
