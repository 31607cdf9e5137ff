"""Every tree of a short sentence, scored one by one: what the charts are checked against."""

from functools import cache
from itertools import product

import torch


@cache
def all_trees(length):
    def descends(heads, word, head):
        for _ in range(length + 1):
            if word in (head, 0):
                return word == head
            word = heads[word - 1]
        return False

    return [
        heads
        for heads in product(range(length + 1), repeat=length)
        if heads.count(0) == 1
        and all(descends(heads, word, 0) for word in range(1, length + 1))
        and all(
            descends(heads, between, head)
            for word, head in enumerate(heads, 1)
            for between in range(min(word, head) + 1, max(word, head))
        )
    ]


def tree_score(heads, root, attach, decision):
    """The DMV's generative story, told for one tree."""
    score = root[heads.index(0)]
    for head in range(len(heads)):
        for side, outwards in enumerate([range(head - 1, -1, -1), range(head + 1, len(heads))]):
            valence = 0
            for child in (word for word in outwards if heads[word] == head + 1):
                score = score + decision[head, side, valence, 0] + attach[head, child, valence]
                valence = 1
            score = score + decision[head, side, valence, 1]
    return score


def random_scores(batch, width, seed, scale=1.0):
    generator = torch.Generator().manual_seed(seed)
    shapes = [(batch, width), (batch, width, width, 2), (batch, width, 2, 2, 2)]
    scores = [torch.randn(shape, generator=generator, dtype=torch.float64, device="cpu") for shape in shapes]
    return [scale * score.to(torch.get_default_device()) for score in scores]
