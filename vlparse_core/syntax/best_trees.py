"""The n best constituency trees under scores of labelled spans, by CKY in O(tokens³ n²)."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

Span = tuple[int, int, int]  # Start, end and label.
NO_PHRASE = 0  # The label of a span that is no constituent.


def best_trees(scores: Float[Tensor, "sentence start end label"], n: int) -> list[list[tuple[float, list[Span]]]]:
    """Each sentence's trees, best first, as scores and spans with parents first. A tree scores its spans' sum.

    Each tree has one derivation, so none is listed twice:
        row[i, j]    = (row[i, k] or phrase[i, k]) + phrase[k, j]      two or more sisters
        phrase[i, j] = label + row[i, j]
    A phrase of one token may go without a label, unless it is the whole sentence.
    """
    batch, length = scores.shape[0], scores.shape[1] - 1
    labelled = scores.clone()
    labelled[..., NO_PHRASE] = -torch.inf
    if length > 1:
        labelled.diagonal(1, 1, 2)[:, NO_PHRASE] = 0
    label_scores, labels = _top(labelled, n)
    # By start and width. `either` ranks the rows and phrases together, and each `_from` says what made an entry.
    phrase, either = torch.full((2, batch, length, length + 1, n), -torch.inf)
    row_from, phrase_from, either_from = torch.zeros((3, batch, length, length + 1, n), dtype=torch.long)
    for width in range(1, length + 1):
        starts = torch.arange(length - width + 1)
        own = label_scores[:, starts, starts + width]
        if width == 1:
            phrase[:, :, 1] = either[:, :, 1] = own
            phrase_from[:, :, 1], either_from[:, :, 1] = torch.arange(n) * n, torch.arange(n) + n
            continue
        firsts, at = torch.arange(1, width), (slice(None), starts, width)
        left, right = either[:, starts[:, None], firsts], phrase[:, starts[:, None] + firsts, width - firsts]
        row, row_from[at] = _top((left[..., None] + right[..., None, :]).flatten(2), n)
        phrase[at], phrase_from[at] = _top((own[..., None] + row[..., None, :]).flatten(2), n)
        either[at], either_from[at] = _top(torch.cat([row, phrase[at]], -1), n)

    def spans(sentence: int, rank: int) -> list[Span]:
        found, stack = [], [(0, length, n + rank)]  # A rank from n on is a phrase's.
        while stack:
            start, width, rank = stack.pop()
            if rank >= n:
                label, rank = divmod(int(made[0][sentence, start, width, rank - n]), n)
                found.append((start, start + width, int(made[3][sentence, start, start + width, label])))
            if width > 1:
                first, ranks = divmod(int(made[1][sentence, start, width, rank]), n * n)
                stack.append((start + first + 1, width - first - 1, n + ranks % n))
                stack.append((start, first + 1, int(made[2][sentence, start, first + 1, ranks // n])))
        return [span for span in found if span[2] != NO_PHRASE]

    made: Sequence = [tensor.numpy() for tensor in (phrase_from, row_from, either_from, labels)]
    return [
        [(total, spans(sentence, rank)) for rank, total in enumerate(totals) if total > -torch.inf]
        for sentence, totals in enumerate(phrase[:, 0, length].tolist())
    ]


def _top(scores: Tensor, n: int) -> tuple[Tensor, Tensor]:
    return torch.nn.functional.pad(scores, (0, max(n - scores.shape[-1], 0)), value=-torch.inf).topk(n)
