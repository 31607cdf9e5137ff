"""From an object's distribution over boxes to its best few."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from vlparse_core.structure import Box
from vlparse_core.structure.box import union

Ranking = list[tuple[Box, float]]  # An object's likeliest regions with their probabilities, best first.


def likeliest(chances: Float[np.ndarray, "box"], boxes: Sequence[Box], kept: int) -> Ranking:
    return [(boxes[index], float(chances[index])) for index in np.argsort(-chances, kind="stable")[:kept]]


def least_risk(
    chances: Float[np.ndarray, "box"], boxes: Sequence[Box], hits: Float[np.ndarray, "box box"], kept: int
) -> Ranking:
    """Each box in turn has the best chance to be right where those before it are wrong, and that chance is its score.

    `hits` is the chance that choosing one box is right if another is the true one.
    """
    ranking, left, is_free = [], chances, np.ones(len(boxes), bool)
    for _ in range(min(kept, len(boxes))):
        best = int(np.where(is_free, hits @ left, -1).argmax())
        ranking.append((boxes[best], float(hits[best] @ left)))
        left, is_free[best] = left * (1 - hits[best]), False
    return ranking


def with_group(ranking: Ranking, chances: Float[np.ndarray, "box"], boxes: Sequence[Box], share: float) -> Ranking:
    """A plural's first choice is one box around all those that have `share` of the best one's probability."""
    members = np.flatnonzero(chances >= share * chances.max())
    group = union([boxes[index] for index in members.tolist()])
    if group == ranking[0][0] or len(members) < 2:
        return ranking
    chance = max(float(chances[members].sum()), ranking[0][1])
    others = [(box, own * (1 - chance)) for box, own in ranking if box != group]
    return [(group, chance), *others][: len(ranking)]
