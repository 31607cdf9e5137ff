"""The methods of recognition: the default recogniser, the paper's grammars and the tf-idf baselines."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from vlparse_core.errors import VlparseError, located
from vlparse_core.evaluation.recognition import best_threshold
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.descriptions import Groundings, Query, parse_descriptions, tags_of, words_of
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.induction import check_description_count, grammars_for
from vlparse_core.prefetch import chunked
from vlparse_core.progress import track
from vlparse_core.structure.grammar import EARLY_EM, Grammar, Induction

if TYPE_CHECKING:
    from vlparse_core.neighborhoods.background import Background
_BLOCK_SIZE = 2_000  # Queries that are compared with every grounding at once.


class Decisions(NamedTuple):
    """A method's score for each query, and whether it accepts it."""

    scores: Float[np.ndarray, " query"]
    accepted: Bool[np.ndarray, " query"]


def decide_by_default(
    training: Groundings, queries: list[Query], finite_state: bool = False, background: "Background | None" = None
) -> Decisions:
    """The default recogniser's decisions, with the shipped background unless another is given."""
    from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background
    from vlparse_core.neighborhoods.relations import relations_of

    background, scores = background or shipped_background(), np.zeros(len(queries))
    described = {name: list(map(words_of, training[name])) for name in {query.grounding for query in queries}}
    sentences = [*(words for name in sorted(described) for words in described[name]), *(one.words for one in queries)]
    groups = _by_grounding(training, queries, "Recognising")
    relations = relations_of(sentences) if background.roles else {}
    for name, rows in groups:
        with located(name):
            own = Recogniser(background, described[name], finite_state, relations)
        scores[rows] = [own.score(queries[row].words) for row in rows]
    return Decisions(scores, scores >= 0.5)


def decide_by_grammars(
    training: Groundings, queries: list[Query], inductions: list[Induction], finite_state: bool = False
) -> list[Decisions]:
    """The decisions of the paper's grammars, under each setting.

    The score is the inside probability, and any above 0 is accepted. EM stops early unless a setting says otherwise.
    """
    inductions = [one.stopping_at(EARLY_EM) for one in inductions]
    sentences = [query.words for query in queries]
    tags = tags_of(sentences) if any(one.k for one in inductions) else [()] * len(queries)
    log_probabilities = np.zeros((len(inductions), len(queries)))
    names = list(dict.fromkeys(query.grounding for query in queries))
    parsed = cache(partial(parse_descriptions, [source for name in names for source in training[name]]))
    groups: dict[tuple[int, int, int | None], dict[int, Induction]] = defaultdict(dict)
    for index, one in enumerate(inductions):
        groups[one.n_best, one.seed, one.iterations][index] = one
    for (n_best, _, _), sharing in groups.items():
        parses = iter(parsed(n_best))
        for name, rows in _by_grounding(training, queries, "Inducing grammars"):
            grammars = grammars_for([next(parses) for _ in training[name]], list(sharing.values()))
            for index, grammar in zip(sharing, grammars, strict=True):
                log_probability = sentence_scorer(grammar, finite_state)
                log_probabilities[index, rows] = [log_probability(sentences[row], tags[row]) for row in rows]
    return [Decisions(np.exp(row), np.isfinite(row)) for row in log_probabilities]


def sentence_scorer(grammar: Grammar, finite_state: bool) -> Callable[..., float]:
    """A function from words, and perhaps their Penn tags, to their log probability, by a chart or an automaton."""
    parser = ChartParser(grammar)
    scorer = Automaton(parser) if finite_state else parser
    return lambda words, tags=None: scorer.log_probability(parser.leaves(words, tags))


def decide_by_tfidf(training: Groundings, queries: list[Query]) -> dict[str, Decisions]:
    """The decisions of `tfidf`, `top1` and `top3`, which accept by the cosine or by the grounding's rank."""
    model = _TfIdf(training)
    cosines, ranks = model.compare(queries)
    accepted = {"tfidf": cosines >= model.threshold()} | {f"top{n}": (ranks <= n) & (cosines > 0) for n in (1, 3)}
    return {name: Decisions(cosines, decisions) for name, decisions in accepted.items()}


def _by_grounding(training: Groundings, queries: list[Query], description: str) -> Iterator[tuple[str, list[int]]]:
    """Each grounding that has queries, with their indices, under a progress bar."""
    rows = defaultdict(list)
    for row, query in enumerate(queries):
        rows[query.grounding].append(row)
    for name in rows:
        with located(name):
            check_description_count(len(training[name]))
    return track(rows.items(), description)


class _TfIdf:
    """The paper's baseline: a grounding's descriptions are pooled into one document, and compared by cosine."""

    def __init__(self, training: Groundings) -> None:
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        if len(training) < 2:
            raise VlparseError("tf-idf tells groundings from one another, so it needs two or more. Use the default.")
        self._numbers = {name: number for number, name in enumerate(training)}
        described = [list(map(words_of, sources)) for sources in training.values()]
        self._counter = CountVectorizer(analyzer=list)
        self._pooled = self._counter.fit_transform([word for words in own for word in words] for own in described)
        self._tfidf = TfidfTransformer().fit(self._pooled)
        self._descriptions = self._counter.transform(words for own in described for words in own)
        self._owners = np.arange(len(described)).repeat(list(map(len, described)))

    def compare(self, queries: list[Query]) -> tuple[Float[np.ndarray, " query"], Int[np.ndarray, " query"]]:
        """Each query's cosine with its grounding, and that grounding's rank from 1. With a cosine of 0 it is last."""
        documents, cosines, ranks = self._tfidf.transform(self._pooled), [], []
        for block in chunked(queries, _BLOCK_SIZE):
            names, words = zip(*block, strict=True)
            table = (self._tfidf.transform(self._counter.transform(words)) @ documents.T).toarray()
            own = table[range(len(names)), [self._numbers[name] for name in names]]
            cosines += own.tolist()
            ranks += np.where(own > 0, 1 + (table > own[:, None]).sum(1), len(self._numbers)).tolist()
        return np.array(cosines), np.array(ranks, int)

    def threshold(self) -> float:
        """The cosine that best tells the training descriptions apart.

        Each is compared with the rest of its own grounding's, and every second one with another grounding's.
        """
        vectors, size = self._tfidf.transform(self._descriptions), len(self._numbers)
        others = (self._owners + np.random.default_rng(0).integers(1, size, len(self._owners))) % size
        true = vectors.multiply(self._tfidf.transform(self._pooled[self._owners] - self._descriptions)).sum(1).A1
        false = vectors.multiply(self._tfidf.transform(self._pooled[others])).sum(1).A1[1::2]
        threshold = best_threshold([True] * len(true) + [False] * len(false), np.concatenate([true, false]))
        return max(threshold, 1e-9)  # A sentence with no word in common is never accepted.
