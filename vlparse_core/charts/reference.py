"""The DMV chart in plain torch, written to be read. O(N³) time and memory, and a Python step for each width.

Each side of a head is built apart from the other (Eisner and Satta's split heads). For a head h and a width w:

    growing[side, h, w]     h has children on that side that reach w words away, and may take more
    sealed[side, h, w]      the same, and h has stopped
    arc[side, h, w - 1]     h has just taken the child w words away, whose side towards h is sealed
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
        totals = _inside(leaves, lengths.to(leaves.root.device).long().clone(), best)
        counts = torch.autograd.grad(totals.sum(), leaves, materialize_grads=True)
    return totals.detach(), Scores(*counts)


def _inside(scores: Scores, lengths: Int[Tensor, "batch"], best: bool) -> Float[Tensor, "batch"]:
    def total(terms: Float[Tensor, "*item term"]) -> Float[Tensor, "*item 1"]:
        is_empty = terms.amax(-1, keepdim=True) == -torch.inf  # There, logsumexp's gradient would be NaN.
        terms = terms.masked_fill(is_empty, 0)
        summed = terms.max(-1, keepdim=True).values if best else terms.logsumexp(-1, keepdim=True)
        return summed.masked_fill(is_empty, -torch.inf)

    size = scores.root.shape[1]
    words = torch.arange(size, device=lengths.device)
    is_word = words < lengths[:, None]
    attach = scores.attach.where(is_word[:, :, None, None] & is_word[:, None, :, None], 0)
    decision = scores.decision.where(is_word[..., None, None, None], 0).transpose(1, 2)
    go, stop = decision[..., GO], decision[..., STOP]
    side, head = words.new_tensor([LEFT, RIGHT])[:, None, None], words[:, None]

    sealed = stop[..., NO_CHILD, None]
    growing, arc = torch.zeros_like(sealed), sealed[..., :0]
    for width in range(1, size):
        offset = words[:width]
        # A span that runs off the sentence's end holds nonsense, which no span within the sentence reads.
        child = (head + (2 * side - 1) * (offset + 1)).clamp(0, size - 1)
        end, valence, rest = child[..., -1:], offset.clamp(max=1), width - 1 - offset
        # arc[h, e] = Σ_k growing[h, k] · go(h) · attach(h, e) · sealed[e, the word after k]
        terms = growing + go[..., valence] + attach[:, head, end, valence] + sealed[:, 1 - side, end, rest]
        arc = torch.cat([arc, total(terms)], -1)
        # growing[h, e] = Σ_c arc[h, c] · sealed[c, e], where c is the outermost child
        growing = torch.cat([growing, total(arc + sealed[:, side, child, rest])], -1)
        sealed = torch.cat([sealed, growing[..., -1:] + stop[..., HAS_CHILD, None]], -1)

    to_last = (lengths[:, None] - 1 - words).clamp(min=0)[..., None]
    trees = scores.root + sealed[:, LEFT, words, words] + sealed[:, RIGHT].gather(-1, to_last)[..., 0]
    return total(trees.where(is_word, -torch.inf))[:, 0]
