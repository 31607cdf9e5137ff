"""The default recogniser against its simpler parts: `python -m benchmarks.recognition DATA WORK`.

Each part is fitted and tuned like the shipped one, in up to ten minutes, and kept in the folder WORK.
"""

import random
from collections.abc import Callable, Sequence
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
from vlparse_core.neighborhoods.descriptions import Groundings, Query, parse_descriptions, read_groundings, words_of
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import decide_by_default, decide_by_grammars, decide_by_tfidf
from vlparse_core.neighborhoods.sweep import RecognitionTask, draw_task
from vlparse_core.neighborhoods.train_background import (
    DEV_VIDEOS,
    TEST_VIDEOS,
    TRAIN_VIDEOS,
    BackgroundRecipe,
    fit_background,
    videos,
)
from vlparse_core.structure.grammar import UNSEEN, Induction
from vlparse_core.structure.sentence import NOUN_TAGS

Method = Callable[[Groundings, list[Query]], np.ndarray]
PAPER = Induction(rounds=2, k=32)
SHORTEST_SHUFFLED = 5
PARTS = {
    "no-grammar": BackgroundRecipe(tolerance=5),
    "no-splits": BackgroundRecipe(rounds=0),
    "no-meaning": BackgroundRecipe(uses_meaning=False),
    "one-parse": BackgroundRecipe(n_best=1),
    "no-merging-across": BackgroundRecipe(tolerance=0),
}


def without_repeats(task: RecognitionTask, seed: int) -> RecognitionTask:
    """The task without true queries that repeat a training description word for word. Two remain for each false one."""
    seen = {Query(name, words_of(source)) for name, sources in task.training.items() for source in sources}
    true = [query for query in task.true if query not in seen]
    return RecognitionTask(
        task.training, true, random.Random(seed).sample(task.false, min(len(true) // 2, len(task.false)))
    )


def object_names(training: Groundings, seed: int, each: int = 10) -> list[Query]:
    """The queries of the bot in the paper's footnote 1: three to six nouns of a grounding, drawn by frequency."""
    rng, queries = random.Random(seed), []
    for name, sources in training.items():
        nouns = [
            leaf.word
            for ((tree, _),) in parse_descriptions(sources)
            for leaf in tree.leaves()
            if leaf.label in NOUN_TAGS
        ]
        for _ in range(each * bool(nouns)):
            queries.append(Query(name, tuple(dict.fromkeys(rng.sample(nouns, len(nouns))))[: rng.randint(3, 6)]))
    return queries


def shuffled(queries: Sequence[Query], seed: int) -> list[Query]:
    """Each query of five words or more, with its words in another order."""
    rng, result = random.Random(seed), []
    for name, words in queries:
        if len(words) >= SHORTEST_SHUFFLED and len(set(words)) > 1:
            while (other := tuple(rng.sample(words, len(words)))) == words:
                continue
            result.append(Query(name, other))
    return result


def row(name: str, method: Method, task: RecognitionTask, seed: int) -> dict[str, str]:
    """One method's row of the table."""
    fresh, bots = without_repeats(task, seed), (shuffled(task.true, seed), object_names(task.training, seed))
    distinct = list(dict.fromkeys([*task.queries, *bots[0], *bots[1]]))
    decisions = dict(zip(distinct, method(task.training, distinct), strict=True))
    whole, new = (Recognition.of(one.labels, np.array([decisions[q] for q in one.queries])) for one in (task, fresh))
    figures = {
        "Precision": whole.precision,
        "Recall": whole.recall,
        "F": whole.f,
        f"F, no repeats ({new.true:,})": new.f,
    }
    for title, queries in zip(("Shuffled", "Object names"), bots, strict=True):
        figures[f"{title} rejected ({len(queries):,})"] = 100 - 100 * float(np.mean([decisions[q] for q in queries]))
    return {"Method": name} | {title: f"{figure:.1f}" for title, figure in figures.items()}


def cosines(training: Groundings, queries: list[Query]) -> np.ndarray:
    """The cosine of MiniLM's vector for each whole query with that of the nearest description."""
    encoder = HubEncoder(ENCODER)
    own = {name: encoder.embed_phrases([" ".join(words_of(one)) for one in training[name]]) for name in training}
    return np.array([(own[name] @ encoder.embed_phrases([" ".join(words)])[0]).max() for name, words in queries])


def unseen_by_tag(training: Groundings, queries: list[Query]) -> np.ndarray:
    """The decisions under the other reading of the paper's smoothing: a word is unseen at each tag that lacks it."""
    parsers = {name: ChartParser(induce(sources, PAPER).grammar) for name, sources in training.items()}
    pairs = ((parsers[name], parsers[name].leaves(words)) for name, words in queries)
    return np.isfinite([one.log_probability(np.where(own > 0, own, one.lexicon[UNSEEN])) for one, own in pairs])


def default(background: Background, training: Groundings, queries: list[Query], automata: bool = False) -> np.ndarray:
    return decide_by_default(training, queries, automata, background).accepted


def main(data: Path, work: Path, only: list[str] | None = None, seed: int = 0, dev: bool = False) -> None:
    """Report on MSVD's videos 1201 to 1300, or with --dev on 1101 to 1200. --only names a row, and may be repeated."""
    groundings = read_groundings(data / "msvd", [])
    fitted, tuned = videos(groundings, TRAIN_VIDEOS), videos(groundings, DEV_VIDEOS)
    task, tuning = draw_task(tuned if dev else videos(groundings, TEST_VIDEOS), seed), draw_task(tuned, seed)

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
        "paper": lambda training, queries: decide_by_grammars(training, queries, [PAPER])[0].accepted,
        "paper-unseen-by-tag": unseen_by_tag,
        "tf-idf": lambda training, queries: decide_by_tfidf(training, queries)["tfidf"].accepted,
        "minilm": minilm,
        "default": partial(default, shipped),
        "finite-state": partial(default, shipped, automata=True),
        "no-fluency": partial(default, careless),
        **{name: partial(part, name) for name in PARTS},
    }
    print_table([row(name, methods[name], task, seed) for name in only or methods])
    print(f"{len(task.true):,} true queries and {len(task.false):,} false ones.")


if __name__ == "__main__":
    typer.run(main)
