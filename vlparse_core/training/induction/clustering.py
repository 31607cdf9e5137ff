"""Word classes from the order of words alone, by the exchange algorithm.

It maximises the likelihood of a model in which a word's class depends on the class before it, and a word on its class.

References:
    Brown et al. (1992), for the model. Kneser and Ney (1993), for the algorithm.
"""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import coo_array, csr_array

from vlparse_core.kernels import inlined, kernel
from vlparse_core.syntax.word_classes import ENDINGS, Role, WordClasses

_LEAST_COUNT = 2  # A rarer word is clustered as its ending.
_LEAST_ENDING = 20
_MOST_WORDS = 20_000
_PASSES = 20


def word_classes(captions: Sequence[Sequence[str]], most: int, starts: int, seed: int) -> WordClasses:
    """Up to `most` classes of the captions' words, the largest first. Their roles are not known yet."""
    counts = Counter(word for caption in captions for word in caption)
    words = [word for word, count in counts.most_common(_MOST_WORDS) if count >= _LEAST_COUNT]
    numbers = {word: number for number, word in enumerate(words)}
    rare = [word for word in counts if word not in numbers]
    endings = Counter(word[-length:] for word in rare for length in ENDINGS if len(word) > length)
    of_endings: dict[str, int] = {}
    for word in rare:
        common = (word[-length:] for length in reversed(ENDINGS) if endings[word[-length:]] >= _LEAST_ENDING)
        numbers[word] = of_endings.setdefault(next(common, ""), len(words) + len(of_endings))
    edge = len(words) + len(of_endings)
    text = np.array([edge, *(number for caption in captions for number in (*map(numbers.get, caption), edge))])
    bigrams = coo_array((np.ones(len(text) - 1), (text[:-1], text[1:])), (edge + 1, edge + 1)).tocsr()
    classes = clusters(bigrams, most, starts, seed)
    sizes = np.bincount(classes[text], minlength=most + 1)[:most]
    kept = [*np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist(), most]
    members = tuple(tuple(words[word] for word in np.flatnonzero(classes[: len(words)] == one)) for one in kept[:-1])
    pairs = _by_class(bigrams, classes, most)[np.ix_(kept, kept)].astype(int)
    return WordClasses(members, tuple(map(tuple, pairs.tolist())), (Role.OBJECT,) * len(members))


def clusters(bigrams: csr_array, count: int, starts: int, seed: int) -> Int[np.ndarray, "item"]:
    """Each item's cluster, from the likeliest of so many random starts.

    `bigrams` counts how often one item follows another. The last item is a caption's edge, which has the cluster
    `count` to itself.
    """
    generator, before = np.random.default_rng(seed), bigrams.T.tocsr()
    neighbours = [(one.indptr.astype(np.int64), one.indices.astype(np.int64), one.data) for one in (bigrams, before)]
    found = []
    for _ in range(starts):
        classes = np.append(generator.integers(count, size=bigrams.shape[0] - 1), count)
        pairs = _by_class(bigrams, classes, count)
        for _ in range(_PASSES):
            if not _exchange(classes, pairs, *neighbours):
                break
        found.append((float(log_likelihood(pairs)), classes))
    return max(found, key=lambda one: one[0])[1]


def log_likelihood(pairs: Float[np.ndarray, "*batch before after"]) -> Float[np.ndarray, "*batch"]:
    """The part of the text's log likelihood that depends on the classes, from the counts of their pairs."""
    sizes = pairs.sum(-1)
    return (pairs * np.log(pairs.clip(1))).sum((-1, -2)) - 2 * (sizes * np.log(sizes.clip(1))).sum(-1)


def _by_class(bigrams: csr_array, classes: np.ndarray, count: int) -> Float[np.ndarray, "before after"]:
    member = np.eye(count + 1)[classes]
    return member.T @ (bigrams @ member)


@inlined
def _gain(count: float, more: float) -> float:
    """How much n log n rises when n goes from `count` to `count + more`."""
    return (count + more) * log(max(count + more, 1.0)) - count * log(max(count, 1.0))


_Neighbours = tuple[np.ndarray, np.ndarray, np.ndarray]  # A sparse matrix's row starts, columns and counts.


@inlined
def _next_to(item: int, neighbours: _Neighbours, classes: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """How often the item has each class on one side, and how often it has itself there."""
    starts, others, counts = neighbours
    by_class, itself = np.zeros(size), 0.0
    for place in range(starts[item], starts[item + 1]):
        if others[place] == item:
            itself = counts[place]
        else:
            by_class[classes[others[place]]] += counts[place]
    return by_class, itself


@inlined
def _add(pairs: np.ndarray, own: int, right: np.ndarray, left: np.ndarray, itself: float) -> None:
    pairs[own] += right
    pairs[:, own] += left
    pairs[own, own] += itself


@kernel
def _exchange(classes: np.ndarray, pairs: np.ndarray, after: _Neighbours, before: _Neighbours) -> int:
    """Move each item in turn to the class that raises the likelihood most, in place. Returns how many moved."""
    sizes, moved = pairs.sum(1), 0
    for item in range(len(classes) - 1):
        right, itself = _next_to(item, after, classes, len(pairs))
        left, _ = _next_to(item, before, classes, len(pairs))
        old, count = classes[item], right.sum() + itself
        _add(pairs, old, -right, -left, -itself)
        sizes[old] -= count
        rights, lefts, gains = np.flatnonzero(right), np.flatnonzero(left), np.empty(len(pairs) - 1)
        for new in range(len(gains)):
            gain = _gain(pairs[new, new], right[new] + left[new] + itself) - 2 * _gain(sizes[new], count)
            for other in rights:
                gain += _gain(pairs[new, other], right[other]) if other != new else 0.0
            for other in lefts:
                gain += _gain(pairs[other, new], left[other]) if other != new else 0.0
            gains[new] = gain
        classes[item] = best = gains.argmax() if gains.max() > gains[old] + 1e-9 else old
        _add(pairs, best, right, left, itself)
        sizes[best] += count
        moved += best != old
    return moved
