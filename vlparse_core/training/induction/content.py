"""How much content each word has: by what its photos have in common or, from words alone, by how rare it is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log

import numpy as np
from jaxtyping import Float

from vlparse_core.vision.regions import Regions

_COMPONENTS = 64


def photo_vectors(photos: Iterable[Regions]) -> Float[np.ndarray, "photo feature"]:
    """A vector for each photo, whose mean is 0: the mean of its regions, with more weight on the confident ones.

    The vectors are half whitened, or the few ways in which photos differ most would hide all others.
    """
    means = np.array(
        [np.average(one.features, 0, np.exp((one.confidence - one.confidence.max()) / 2)) for one in photos]
    )
    components, scales, _ = np.linalg.svd(means - means.mean(0), full_matrices=False)
    vectors = components[:, :_COMPONENTS] * np.sqrt(scales[:_COMPONENTS])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors - vectors.mean(0)


def likeness(words: Sequence[Iterable[str]], vectors: Float[np.ndarray, "photo feature"]) -> dict[str, float]:
    """The mean product of the vectors of two different photos of each word, given each photo's `words`.

    It is 0 by chance, whatever the word's frequency. A word of one photo has none.
    """
    photos: dict[str, list[int]] = defaultdict(list)
    for photo, own in enumerate(words):
        for word in set(own):
            photos[word].append(photo)
    squares = (vectors**2).sum(1)
    chance = -squares.mean() / max(len(vectors) - 1, 1)  # Vectors that sum to 0 lie a little apart.
    return {
        word: float(((vectors[own].sum(0) ** 2).sum() - squares[own].sum()) / (len(own) * (len(own) - 1)) - chance)
        for word, own in photos.items()
        if len(own) > 1
    }


def rarity(captions: Sequence[Sequence[str]]) -> dict[str, float]:
    """Each word's surprisal in nats: the log of the number of words for each use of it."""
    counts = Counter(word for caption in captions for word in caption)
    total = counts.total()
    return {word: log(total / count) for word, count in counts.items()}
