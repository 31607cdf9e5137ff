"""How alike two labels are, by the cosine of their embeddings."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.vision.download import MPNET

_PROMPT = "a photo of a {}"  # It draws out a word's visible sense: alone, "rider" is far from "man".
_UNRELATED = 0.39  # The mean cosine between the labels of GQA's scene graphs.


class WordVectors:
    """A cache of labels' embeddings, each the mean of its pieces. The model loads with the first label."""

    def __init__(self) -> None:
        self._encoder = HubEncoder(MPNET)
        self._vectors: dict[str, np.ndarray] = {}

    def similarity(self, one: Sequence[str], other: Sequence[str]) -> Float[np.ndarray, "one other"]:
        """The similarity of each two labels: 1 for the same label, and about 0 for unrelated ones."""
        if missing := sorted({*one, *other} - self._vectors.keys()):
            prompts = list(map(_PROMPT.format, missing))
            self._vectors |= zip(missing, self._encoder.embed_phrases(prompts), strict=True)
        left, right = (np.array([self._vectors[label] for label in labels]) for labels in (one, other))
        return (left @ right.T - _UNRELATED) / (1 - _UNRELATED)
