"""The default recogniser against its simpler parts: `python -m benchmarks.recognition DATA WORK`.

Each part is fitted and tuned like the shipped one, in up to ten minutes, and kept in the folder WORK.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import typer

from vlparse_core.cli.figures import print_table
from vlparse_core.evaluation.recognition import Recognition, best_threshold
from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.neighborhoods.background import BACKGROUND, ENCODER, Background
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.groundings import Groundings, Query, read_groundings, words_of
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import by_default, by_grammars, by_tfidf
from vlparse_core.neighborhoods.sweep import Trials, draw_trials, object_names, shuffled
from vlparse_core.neighborhoods.train_background import FITTED, REPORTED, TUNED, Recipe, fit_background, videos
from vlparse_core.structure.grammar import UNSEEN
from vlparse_core.structure.neighborhood import Induction

Method = Callable[[Groundings, list[Query]], np.ndarray]
PAPER = Induction(rounds=2, k=32)
PARTS = {
    "no-grammar": Recipe(tolerance=5),
    "no-splits": Recipe(rounds=0),
    "no-meaning": Recipe(uses_meaning=False),
    "one-parse": Recipe(n_best=1),
    "no-merging-across": Recipe(tolerance=0),
}


def row(name: str, method: Method, trials: Trials, seed: int) -> dict[str, str]:
    fresh, bots = trials.without_repeats(seed), (shuffled(trials.true, seed), object_names(trials.training, seed))
    distinct = list(dict.fromkeys([*trials.queries, *bots[0], *bots[1]]))
    verdicts = dict(zip(distinct, method(trials.training, distinct), strict=True))
    whole, new = (Recognition.of(one.labels, np.array([verdicts[q] for q in one.queries])) for one in (trials, fresh))
    figures = {
        "Precision": whole.precision,
        "Recall": whole.recall,
        "F": whole.f,
        f"F, no repeats ({new.true:,})": new.f,
    }
    for title, queries in zip(("Shuffled", "Object names"), bots, strict=True):
        figures[f"{title} rejected ({len(queries):,})"] = 100 - 100 * float(np.mean([verdicts[q] for q in queries]))
    return {"Method": name} | {title: f"{figure:.1f}" for title, figure in figures.items()}


def cosines(training: Groundings, queries: list[Query]) -> np.ndarray:
    """Of MiniLM's vector for a whole query with that of the nearest description."""
    encoder = HubEncoder(ENCODER)
    own = {name: encoder.embed_phrases([" ".join(words_of(one)) for one in training[name]]) for name in training}
    return np.array([(own[name] @ encoder.embed_phrases([" ".join(words)])[0]).max() for name, words in queries])


def unseen_by_tag(training: Groundings, queries: list[Query]) -> np.ndarray:
    """The other reading of the paper's smoothing: a word is unseen under every tag that does not have it."""
    parsers = {name: ChartParser(induce(sources, PAPER).grammar) for name, sources in training.items()}
    pairs = ((parsers[name], parsers[name].leaves(words)) for name, words in queries)
    return np.isfinite([one.log_probability(np.where(own > 0, own, one.lexicon[UNSEEN])) for one, own in pairs])


def default(background: Background, training: Groundings, queries: list[Query], automata: bool = False) -> np.ndarray:
    return by_default(training, queries, automata, background).accepted


def main(data: Path, work: Path, only: list[str] | None = None, seed: int = 0, dev: bool = False) -> None:
    """Report on MSVD's videos 1201 to 1300, or with --dev on 1101 to 1200. --only names a row, and may be repeated."""
    groundings = read_groundings(data / "msvd", [])
    fitted, tuned = videos(groundings, FITTED), videos(groundings, TUNED)
    trials, tuning = draw_trials(tuned if dev else videos(groundings, REPORTED), seed), draw_trials(tuned, seed)

    def part(name: str, training: Groundings, queries: list[Query]) -> np.ndarray:
        if not BACKGROUND.holds(work / name):
            fit_background(fitted, tuned, PARTS[name], work / "unfinished").save(work / name)
        return default(Background.load(work / name), training, queries)

    def minilm(training: Groundings, queries: list[Query]) -> np.ndarray:
        return cosines(training, queries) >= best_threshold(tuning.labels, cosines(tuning.training, tuning.queries))

    shipped, careless = Background.load(), Background.load()
    careless.thresholds = replace(careless.thresholds, fluency=-1e9)
    methods: dict[str, Method] = {
        "everything": lambda _, queries: np.ones(len(queries), bool),
        "paper": lambda training, queries: by_grammars(training, queries, [PAPER])[0].accepted,
        "paper-unseen-by-tag": unseen_by_tag,
        "tf-idf": lambda training, queries: by_tfidf(training, queries)["tfidf"].accepted,
        "minilm": minilm,
        "default": partial(default, shipped),
        "finite-state": partial(default, shipped, automata=True),
        "no-fluency": partial(default, careless),
        **{name: partial(part, name) for name in PARTS},
    }
    print_table([row(name, methods[name], trials, seed) for name in only or methods])
    print(f"{len(trials.true):,} true queries and {len(trials.false):,} false ones.")


if __name__ == "__main__":
    typer.run(main)
