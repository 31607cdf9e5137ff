"""The recognition task of the paper's section 3, and the sweep over it of Table 2.

The sweep adds the baselines that the paper lacks and the extensions that it proposes.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.recognition import Recognition, Sweep, SweepRow, precision_at
from vlparse_core.neighborhoods.groundings import Groundings, Query, parsed, words_of
from vlparse_core.neighborhoods.methods import Verdicts, by_default, by_grammars, by_tfidf
from vlparse_core.store.record import FileFormat
from vlparse_core.structure.neighborhood import Induction
from vlparse_core.structure.sentence import NOUN_TAGS

TRAINING_DESCRIPTIONS = 11  # The paper has 22,198 for 2,029 videos.
SHORTEST_SHUFFLED = 5


class Trials(NamedTuple):
    training: Groundings
    true: list[Query]
    false: list[Query]  # Descriptions of other groundings.

    @property
    def queries(self) -> list[Query]:
        return self.true + self.false

    @property
    def labels(self) -> list[bool]:
        return [True] * len(self.true) + [False] * len(self.false)

    def without_repeats(self, seed: int) -> "Trials":
        """No true query repeats a training description word for word. There are still two for each false one."""
        seen = {Query(name, words_of(source)) for name, sources in self.training.items() for source in sources}
        true = [query for query in self.true if query not in seen]
        return Trials(self.training, true, random.Random(seed).sample(self.false, min(len(true) // 2, len(self.false))))


def draw_trials(groundings: Groundings, seed: int, training: int = TRAINING_DESCRIPTIONS) -> Trials:
    """Up to two thirds of a grounding's descriptions train. The others are queries, with a false one for every two."""
    chance = random.Random(seed)
    given, true = {}, []
    for name, sources in groundings.items():
        drawn = chance.sample(sources, len(sources))
        given[name] = drawn[: max(min(training, 2 * len(drawn) // 3), 1)]
        true += [Query(name, words_of(source)) for source in drawn[len(given[name]) :]]
    if len({query.grounding for query in true}) < 2:
        raise VlparseError("The task needs two or more groundings, each with two or more descriptions.")
    false = []
    for query in true[1::2]:
        while (other := chance.choice(true)).grounding == query.grounding:
            continue
        false.append(Query(query.grounding, other.words))
    return Trials(given, true, false)


def object_names(training: Groundings, seed: int, each: int = 10) -> list[Query]:
    """The bot of the paper's footnote 1: three to six nouns of a grounding's descriptions, drawn by frequency."""
    chance, queries = random.Random(seed), []
    for name, sources in training.items():
        nouns = [leaf.word for ((tree, _),) in parsed(sources) for leaf in tree.leaves() if leaf.label in NOUN_TAGS]
        for _ in range(each * bool(nouns)):
            queries.append(Query(name, tuple(dict.fromkeys(chance.sample(nouns, len(nouns))))[: chance.randint(3, 6)]))
    return queries


def shuffled(queries: Sequence[Query], seed: int) -> list[Query]:
    """Each query of five words or more, in another order."""
    chance, result = random.Random(seed), []
    for name, words in queries:
        if len(words) >= SHORTEST_SHUFFLED and len(set(words)) > 1:
            while (other := tuple(chance.sample(words, len(words)))) == words:
                continue
            result.append(Query(name, other))
    return result


SWEEP = FileFormat("sweep", version=1, made_by="vlparse neighborhood sweep", schema=Sweep)
_ROUNDS, _KS, _TS = (2, 3, 4), (1, 4, 16, 32), (3.1e-7, 4.5e-5)
_RECALLS = range(4, 101, 4)


def run_sweep(groundings: Groundings, training: int, seed: int, with_default: bool, name: str) -> Sweep:
    trials = draw_trials(groundings, seed, training)
    given, queries, labels = trials.training, trials.queries, trials.labels
    best = Induction(rounds=2, k=32, seed=seed)
    inductions = [replace(best, rounds=rounds, k=k) for rounds, k in product(_ROUNDS, _KS)]
    inductions += [replace(best, rounds=rounds, t=t) for t, rounds in product(_TS, _ROUNDS)]
    inductions += [replace(best, n_best=4), replace(best, across=True)]
    grammars = dict(zip(inductions, by_grammars(given, queries, inductions), strict=True))
    tfidf = by_tfidf(given, queries)
    others = {
        "accept everything": Verdicts(np.ones(len(queries)), np.ones(len(queries), bool)),
        "tf-idf, top 1": tfidf["top1"],
        "tf-idf, top 3": tfidf["top3"],
        "tf-idf, threshold": tfidf["tfidf"],
    }
    curves = {"tf-idf": tfidf["tfidf"].scores}
    # A sentence's probability falls with its length, so the curve ranks by the mean over its words.
    curves["grammar, S = 2, k = 32"] = grammars[best].scores ** (1 / np.array([len(one.words) for one in queries]))
    if with_default:
        others["default recogniser"] = by_default(given, queries)
        curves["default recogniser"] = others["default recogniser"].scores
    rows = [SweepRow(method, None, Recognition.of(labels, one.accepted)) for method, one in others.items()]
    rows += [SweepRow("grammar", settings, Recognition.of(labels, one.accepted)) for settings, one in grammars.items()]
    sizes = len(given), sum(map(len, given.values())), len(trials.true), len(trials.false)
    return Sweep(name, *sizes, rows, {method: precision_at(labels, one, _RECALLS) for method, one in curves.items()})
