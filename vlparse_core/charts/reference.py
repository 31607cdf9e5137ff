"""The DMV chart in plain torch, written to be read. O(N³) time, and a Python step for each of the O(N²) spans.

Each side of a head is built apart from the other (Eisner and Satta's split heads). For a head h and an end e:

    growing[side, h, e]   h has children on that side that reach e, and may take more
    sealed[side, h, e]    the same, and h has stopped
    arc[h, c]             h has just taken the child c, whose side towards h is sealed
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor

from vlparse_core.charts.scores import GO, HAS_CHILD, LEFT, NO_CHILD, RIGHT, STOP, Scores


def totals_and_counts(
    scores: Scores, lengths: Int[Tensor, "batch"], best: bool
) -> tuple[Float[Tensor, "batch"], Scores]:
    """The log partition and expected counts or, with `best`, the top tree's score and counts.

    The counts are the total's gradient, so autograd stands in for the outside pass.
    """
    with torch.inference_mode(False), torch.enable_grad():
        leaves = Scores(*(score.detach().double().clone().requires_grad_() for score in scores))
        totals = torch.stack(
            [
                _inside(Scores(*(leaf[row] for leaf in leaves)), length, best)
                for row, length in enumerate(lengths.tolist())
            ]
        )
        counts = torch.autograd.grad(totals[totals > -torch.inf].sum(), leaves, materialize_grads=True)
    return totals.detach(), Scores(*counts)


def _inside(sentence: Scores, length: int, best: bool) -> Tensor:
    root, attach, decision = sentence

    def total(terms: list[Tensor]) -> Tensor:
        stacked = torch.stack(terms)
        # Where every term is -inf, logsumexp's gradient is NaN and max gives the same value.
        return stacked.max(0).values if best or stacked.max() == -torch.inf else stacked.logsumexp(0)

    growing, sealed, arc = {}, {}, {}
    for head in range(length):
        for side in (LEFT, RIGHT):
            growing[side, head, head] = root.new_zeros(())
            sealed[side, head, head] = decision[head, side, NO_CHILD, STOP]

    for width in range(1, length):
        for side, other, step in ((LEFT, RIGHT, -1), (RIGHT, LEFT, 1)):
            for head in range(length):
                end = head + step * width
                if not 0 <= end < length:
                    continue
                # arc[h, e] = Σ_k growing[h, k] · go(h) · attach(h, e) · sealed[e, the word after k]
                arc[head, end] = total(
                    [
                        growing[side, head, split]
                        + decision[head, side, int(split != head), GO]
                        + attach[head, end, int(split != head)]
                        + sealed[other, end, split + step]
                        for split in range(head, end, step)
                    ]
                )
                # growing[h, e] = Σ_c arc[h, c] · sealed[c, e], where c is the outermost child
                growing[side, head, end] = total(
                    [arc[head, child] + sealed[side, child, end] for child in range(head + step, end + step, step)]
                )
                sealed[side, head, end] = growing[side, head, end] + decision[head, side, HAS_CHILD, STOP]

    return total([root[head] + sealed[LEFT, head, 0] + sealed[RIGHT, head, length - 1] for head in range(length)])
