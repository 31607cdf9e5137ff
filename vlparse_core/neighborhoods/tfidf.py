"""The paper's baseline: a grounding's descriptions are pooled into one document, and compared by cosine."""

import numpy as np
from jaxtyping import Float, Int
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.recognition import best_threshold
from vlparse_core.neighborhoods.reading import words_of
from vlparse_core.neighborhoods.trials import Groundings, Query

_BLOCK = 2_000  # Queries that are compared with every grounding at once.


class TfIdf:
    def __init__(self, training: Groundings) -> None:
        if len(training) < 2:
            raise VlparseError("tf-idf tells groundings from one another, so it needs two or more. Use the default.")
        self._numbers = {name: number for number, name in enumerate(training)}
        described = [list(map(words_of, sources)) for sources in training.values()]
        self._counter = CountVectorizer(analyzer=list)
        self._pooled = self._counter.fit_transform([word for words in own for word in words] for own in described)
        self._weigher = TfidfTransformer().fit(self._pooled)
        self._descriptions = self._counter.transform(words for own in described for words in own)
        self._owners = np.arange(len(described)).repeat(list(map(len, described)))

    def compare(self, queries: list[Query]) -> tuple[Float[np.ndarray, " query"], Int[np.ndarray, " query"]]:
        """Each query's cosine with its grounding, and that grounding's rank from 1. With a cosine of 0 it is last."""
        documents, cosines, ranks = self._weigher.transform(self._pooled), np.zeros(len(queries)), []
        for start in range(0, len(queries), _BLOCK):
            names, words = zip(*queries[start : start + _BLOCK], strict=True)
            table = (self._weigher.transform(self._counter.transform(words)) @ documents.T).toarray()
            cosines[start : start + _BLOCK] = own = table[range(len(names)), [self._numbers[name] for name in names]]
            ranks += np.where(own > 0, 1 + (table > own[:, None]).sum(1), len(self._numbers)).tolist()
        return cosines, np.array(ranks, int)

    def threshold(self) -> float:
        """The best for the training descriptions: each against the rest of its own, and half against another's."""
        vectors, size = self._weigher.transform(self._descriptions), len(self._numbers)
        others = (self._owners + np.random.default_rng(0).integers(1, size, len(self._owners))) % size
        true = vectors.multiply(self._weigher.transform(self._pooled[self._owners] - self._descriptions)).sum(1).A1
        false = vectors.multiply(self._weigher.transform(self._pooled[others])).sum(1).A1[1::2]
        least = best_threshold([True] * len(true) + [False] * len(false), np.concatenate([true, false]))
        return max(least, 1e-9)  # A sentence with no word in common is never accepted.
