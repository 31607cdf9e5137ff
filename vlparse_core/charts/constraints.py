"""Forcing and forbidding arcs, in the scores of one sentence."""

from collections.abc import Iterable

import torch

from vlparse_core.charts.scores import Scores

Arc = tuple[int, int]  # A head and its child, counted from 1, with 0 for the root.


def constrained(scores: Scores, forced: Iterable[Arc], forbidden: Iterable[Arc]) -> Scores:
    """An arc is forced by forbidding its child every other head."""
    length = scores.root.shape[1]
    is_barred = torch.zeros(length + 1, length, dtype=torch.bool, device=scores.root.device)
    for head, child in forced:
        is_barred[:head, child - 1] = is_barred[head + 1 :, child - 1] = True
    for head, child in forbidden:
        is_barred[head, child - 1] = True
    root = scores.root.masked_fill(is_barred[0], -torch.inf)
    return Scores(root, scores.attach.masked_fill(is_barred[1:, :, None], -torch.inf), scores.decision)
