"""The recognition task of the paper's section 3, and the sweep over it of Table 2.

The sweep adds the baselines that the paper lacks and the extensions that it proposes.
"""

import random
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.recognition import Recognition, Sweep, SweepRow, precision_at
from vlparse_core.neighborhoods.descriptions import Groundings, Query, words_of
from vlparse_core.neighborhoods.methods import Decisions, decide_by_default, decide_by_grammars, decide_by_tfidf
from vlparse_core.store.record import FileFormat
from vlparse_core.structure.grammar import COMPLETE_EM, EARLY_EM, Induction

TRAINING_DESCRIPTIONS = 11  # The paper has 22,198 for 2,029 videos.
SWEEP = FileFormat("sweep", version=2, made_by="vlparse neighborhood sweep", schema=Sweep)
_ROUNDS, _KS, _TS = (2, 3, 4), (1, 4, 16, 32), (3.1e-7, 4.5e-5)
_RECALLS = range(4, 101, 4)


class RecognitionTask(NamedTuple):
    """Each grounding's training descriptions, with true queries to accept and false ones to reject."""

    training: Groundings
    true: list[Query]
    false: list[Query]  # Descriptions of other groundings.

    @property
    def queries(self) -> list[Query]:
        return self.true + self.false

    @property
    def labels(self) -> list[bool]:
        return [True] * len(self.true) + [False] * len(self.false)


def draw_task(groundings: Groundings, seed: int, training: int = TRAINING_DESCRIPTIONS) -> RecognitionTask:
    """A random task, in which up to two thirds of a grounding's descriptions train.

    The others are true queries, with a false one for every two.
    """
    rng = random.Random(seed)
    given, true = {}, []
    for name, sources in groundings.items():
        drawn = rng.sample(sources, len(sources))
        given[name] = drawn[: max(min(training, 2 * len(drawn) // 3), 1)]
        true += [Query(name, words_of(source)) for source in drawn[len(given[name]) :]]
    if len({query.grounding for query in true}) < 2:
        raise VlparseError("The task needs two or more groundings, each with two or more descriptions.")
    false = []
    for query in true[1::2]:
        while (other := rng.choice(true)).grounding == query.grounding:
            continue
        false.append(Query(query.grounding, other.words))
    return RecognitionTask(given, true, false)


def run_sweep(groundings: Groundings, training: int, seed: int, with_default: bool, name: str) -> Sweep:
    """The scores of every setting and baseline on one drawn task, with `training` descriptions for each grounding."""
    task = draw_task(groundings, seed, training)
    given, queries, labels = task.training, task.queries, task.labels
    best = Induction(rounds=2, k=32, seed=seed, iterations=EARLY_EM)
    inductions = [replace(best, rounds=rounds, k=k) for rounds, k in product(_ROUNDS, _KS)]
    inductions += [replace(best, rounds=rounds, t=t) for t, rounds in product(_TS, _ROUNDS)]
    inductions += [replace(best, n_best=4), replace(best, across=True), replace(best, iterations=COMPLETE_EM)]
    grammars = dict(zip(inductions, decide_by_grammars(given, queries, inductions), strict=True))
    tfidf = decide_by_tfidf(given, queries)
    others = {
        "accept everything": Decisions(np.ones(len(queries)), np.ones(len(queries), bool)),
        "tf-idf, top 1": tfidf["top1"],
        "tf-idf, top 3": tfidf["top3"],
        "tf-idf, threshold": tfidf["tfidf"],
    }
    curves = {"tf-idf": tfidf["tfidf"].scores}
    # A sentence's probability falls with its length, so the curve ranks by the mean over its words.
    curves["grammar, S = 2, k = 32"] = grammars[best].scores ** (1 / np.array([len(one.words) for one in queries]))
    if with_default:
        others["default recogniser"] = decide_by_default(given, queries)
        curves["default recogniser"] = others["default recogniser"].scores
    rows = [SweepRow(method, None, Recognition.of(labels, one.accepted)) for method, one in others.items()]
    rows += [SweepRow("grammar", settings, Recognition.of(labels, one.accepted)) for settings, one in grammars.items()]
    sizes = len(given), sum(map(len, given.values())), len(task.true), len(task.false)
    return Sweep(name, *sizes, rows, {method: precision_at(labels, one, _RECALLS) for method, one in curves.items()})
