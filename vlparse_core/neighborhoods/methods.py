"""Every way to recognise descriptions, behind one function."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from vlparse_core.errors import located
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.induction import check_count, refined
from vlparse_core.neighborhoods.reading import parsed, words_of
from vlparse_core.neighborhoods.trials import Groundings, Query
from vlparse_core.progress import track
from vlparse_core.structure.grammar import Grammar
from vlparse_core.structure.neighborhood import Induction, Words

if TYPE_CHECKING:
    from vlparse_core.neighborhoods.background import Background


class Verdicts(NamedTuple):
    scores: Float[np.ndarray, " query"]
    accepted: Bool[np.ndarray, " query"]


def by_default(
    training: Groundings, queries: list[Query], finite_state: bool = False, background: "Background | None" = None
) -> Verdicts:
    from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background

    scores = np.zeros(len(queries))
    for name, rows in _asked(training, queries, "Recognising"):
        with located(name):
            own = Recogniser(background or shipped_background(), list(map(words_of, training[name])), finite_state)
        scores[rows] = [own.score(queries[row].words) for row in rows]
    return Verdicts(scores, scores >= 0.5)


def by_grammars(
    training: Groundings, queries: list[Query], inductions: list[Induction], finite_state: bool = False
) -> list[Verdicts]:
    """The paper's way, under each setting. The score is the inside probability, and any above 0 is accepted."""
    logs = np.zeros((len(inductions), len(queries)))
    names = list(dict.fromkeys(query.grounding for query in queries))
    for n_best, seed in dict.fromkeys((one.n_best, one.seed) for one in inductions):
        alike = {index: one for index, one in enumerate(inductions) if (one.n_best, one.seed) == (n_best, seed)}
        parses = iter(parsed([source for name in names for source in training[name]], n_best))
        for name, rows in _asked(training, queries, "Inducing grammars"):
            grammars = refined([next(parses) for _ in training[name]], list(alike.values()))
            for index, grammar in zip(alike, grammars, strict=True):
                log_probability = matcher(grammar, finite_state)
                logs[index, rows] = [log_probability(queries[row].words) for row in rows]
    return [Verdicts(np.exp(row), np.isfinite(row)) for row in logs]


def matcher(grammar: Grammar, finite_state: bool) -> Callable[[Words], float]:
    """A function from words to their log probability."""
    parser = ChartParser(grammar)
    scorer = Automaton(parser) if finite_state else parser
    return lambda words: scorer.log_probability(parser.leaves(words))


def by_tfidf(training: Groundings, queries: list[Query]) -> dict[str, Verdicts]:
    from vlparse_core.neighborhoods.tfidf import TfIdf

    model = TfIdf(training)
    cosines, ranks = model.compare(queries)
    accepted = {"tfidf": cosines >= model.threshold()} | {f"top{n}": (ranks <= n) & (cosines > 0) for n in (1, 3)}
    return {name: Verdicts(cosines, verdicts) for name, verdicts in accepted.items()}


def _asked(training: Groundings, queries: list[Query], description: str) -> Iterator[tuple[str, list[int]]]:
    """Each grounding that has queries, with their indices."""
    rows = defaultdict(list)
    for row, query in enumerate(queries):
        rows[query.grounding].append(row)
    for name in rows:
        with located(name):
            check_count(len(training[name]))
    return track(rows.items(), description)
