"""The sweep of the paper's Table 2, with the baselines that it lacks and the extensions that it proposes."""

from dataclasses import replace
from itertools import product

import numpy as np

from vlparse_core.evaluation.recognition import Recognition, Sweep, SweepRow, precision_at
from vlparse_core.neighborhoods.methods import Verdicts, by_default, by_grammars, by_tfidf
from vlparse_core.neighborhoods.trials import Groundings, draw_trials
from vlparse_core.store.record import FileFormat
from vlparse_core.structure.neighborhood import Induction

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
