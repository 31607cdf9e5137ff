"""The default recogniser against its simpler parts: `python -m benchmarks.recognition DATA WORK`.

Each part is fitted and tuned like the shipped one, in up to ten minutes, and kept in the folder WORK.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import typer

from benchmarks.swaps import swapped_nouns, swapped_phrases
from vlparse_core.cli.figures import print_table
from vlparse_core.evaluation.recognition import Recognition, best_threshold
from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.neighborhoods.background import BACKGROUND, ENCODER, Background
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.descriptions import Groundings, Query, parse_descriptions, read_groundings, words_of
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import decide_by_default, decide_by_grammars, decide_by_tfidf
from vlparse_core.neighborhoods.roles import RoleSources
from vlparse_core.neighborhoods.sweep import RecognitionTask, draw_task
from vlparse_core.neighborhoods.train_background import (
    DEV_VIDEOS,
    TEST_VIDEOS,
    TRAIN_VIDEOS,
    BackgroundRecipe,
    add_roles,
    fit_background,
    videos,
)
from vlparse_core.structure.grammar import COMPLETE_EM, EARLY_EM, UNSEEN, Induction
from vlparse_core.structure.sentence import NOUN_TAGS

Method = Callable[[Groundings, list[Query]], np.ndarray]
PAPER = Induction(rounds=2, k=32)
SHORTEST_SHUFFLED = 5
ITERATIONS = (3, 5, 10, 20, COMPLETE_EM)
ROLELESS = BackgroundRecipe(has_roles=False)
PARTS = {
    "no-grammar": replace(ROLELESS, tolerance=5),
    "no-splits": replace(ROLELESS, rounds=0),
    "no-meaning": replace(ROLELESS, uses_meaning=False),
    "one-parse": replace(ROLELESS, n_best=1),
    "no-merging-across": replace(ROLELESS, tolerance=0),
}
ROLE_PARTS = {
    "roles-no-descriptions": RoleSources(descriptions=False),
    "roles-no-habits": RoleSources(habits=False),
    "roles-no-vectors": RoleSources(vectors=False),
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


def bots_of(task: RecognitionTask, seed: int) -> dict[str, list[Query]]:
    """Each bot's queries. That of swapped nouns needs spaCy's `en_core_web_sm`."""
    bots = {"Shuffled": shuffled(task.true, seed), "Object names": object_names(task.training, seed)}
    bots["Swapped phrases"] = swapped_phrases(task.true)
    return bots | ({"Swapped nouns": swapped_nouns(task.true)} if find_spec("en_core_web_sm") else {})


def figures(method: Method, task: RecognitionTask, bots: dict[str, list[Query]], seed: int) -> dict[str, float]:
    """One method's figures on one draw. A bot's is the share of its queries that are rejected."""
    fresh = without_repeats(task, seed)
    distinct = list(dict.fromkeys([*task.queries, *(query for queries in bots.values() for query in queries)]))
    decisions = dict(zip(distinct, method(task.training, distinct), strict=True))
    whole, new = (Recognition.of(one.labels, np.array([decisions[q] for q in one.queries])) for one in (task, fresh))
    rejected = {name: 100 - 100 * float(np.mean([decisions[q] for q in queries])) for name, queries in bots.items()}
    return {"Precision": whole.precision, "Recall": whole.recall, "F": whole.f, "F, no repeats": new.f} | rejected


def cosines(training: Groundings, queries: list[Query]) -> np.ndarray:
    """The cosine of MiniLM's vector for each whole query with that of the nearest description."""
    encoder = HubEncoder(ENCODER)
    own = {name: encoder.embed_phrases([" ".join(words_of(one)) for one in training[name]]) for name in training}
    return np.array([(own[name] @ encoder.embed_phrases([" ".join(words)])[0]).max() for name, words in queries])


def paper(settings: Induction, training: Groundings, queries: list[Query]) -> np.ndarray:
    return decide_by_grammars(training, queries, [settings])[0].accepted


def without_tagger(settings: Induction, by_tag: bool, training: Groundings, queries: list[Query]) -> np.ndarray:
    """The decisions with no classes of words, under either reading of "unseen": by a tag, or by the whole grammar."""
    parsers = {}
    for name, sources in training.items():
        grammar = induce(sources, replace(settings.stopping_at(EARLY_EM), k=0)).grammar
        unclassed = replace(grammar, categories=tuple(map(str.lower, grammar.categories)))  # No tag is Penn's now.
        parsers[name] = ChartParser(unclassed.smoothed(settings.k))
    pairs = ((parsers[name], parsers[name].leaves(words)) for name, words in queries)
    return np.isfinite([one.log_probability(own + by_tag * one.lexicon[UNSEEN]) for one, own in pairs])


def default(background: Background, training: Groundings, queries: list[Query], automata: bool = False) -> np.ndarray:
    return decide_by_default(training, queries, automata, background).accepted


def main(
    data: Path, work: Path, only: list[str] | None = None, seed: int = 0, draws: int = 1, dev: bool = False
) -> None:
    """Report on MSVD's videos 1201 to 1300, or with --dev on 1101 to 1200. --only names a row, and may be repeated.

    The figures are means over --draws tasks, whose seeds, which EM takes too, count up from --seed.
    """
    groundings = read_groundings(data / "msvd", [])
    fitted, tuned = videos(groundings, TRAIN_VIDEOS), videos(groundings, DEV_VIDEOS)
    tuning = draw_task(tuned, seed)

    def part(name: str, training: Groundings, queries: list[Query]) -> np.ndarray:
        if not BACKGROUND.holds(work / name):
            fit_background(fitted, tuned, PARTS[name], work / "unfinished").save(work / name)
        return default(Background.load(work / name), training, queries)

    def minilm(training: Groundings, queries: list[Query]) -> np.ndarray:
        return cosines(training, queries) >= best_threshold(tuning.labels, cosines(tuning.training, tuning.queries))

    def role_part(name: str, training: Groundings, queries: list[Query]) -> np.ndarray:
        if not BACKGROUND.holds(work / name):
            add_roles(background := Background.load(), fitted, tuned, ROLE_PARTS[name])
            background.save(work / name)
        if roles := (background := Background.load(work / name)).roles:
            roles.sources = ROLE_PARTS[name]
        return default(background, training, queries)

    shipped, roleless, careless = Background.load(), Background.load(), Background.load()
    roleless.roles = careless.roles = None
    careless.thresholds = replace(careless.thresholds, fluency=-1e9)

    def methods(settings: Induction) -> dict[str, Method]:
        complete = replace(settings, iterations=COMPLETE_EM)
        return {
            "everything": lambda _, queries: np.ones(len(queries), bool),
            "paper": partial(paper, settings),
            **{f"paper-em-{n}": partial(paper, replace(settings, iterations=n)) for n in ITERATIONS},
            "paper-unseen-by-grammar": partial(without_tagger, settings, False),
            "paper-unseen-by-grammar-em-60": partial(without_tagger, complete, False),
            "paper-unseen-by-tag": partial(without_tagger, settings, True),
            "tf-idf": lambda training, queries: decide_by_tfidf(training, queries)["tfidf"].accepted,
            "minilm": minilm,
            "default": partial(default, shipped),
            "finite-state": partial(default, shipped, automata=True),
            **{name: partial(role_part, name) for name in ROLE_PARTS},
            "no-roles": partial(default, roleless),
            "no-fluency": partial(default, careless),
            **{name: partial(part, name) for name in PARTS},
        }

    rows = defaultdict(list)
    for draw in range(seed, seed + draws):
        task = draw_task(tuned if dev else videos(groundings, TEST_VIDEOS), draw)
        bots, known = bots_of(task, draw), methods(replace(PAPER, seed=draw))
        sizes = {"True": task.true, "False": task.false, "No repeats": without_repeats(task, draw).true} | bots
        print(f"Seed {draw}:", ", ".join(f"{name} {len(queries):,}" for name, queries in sizes.items()))
        for name in only or known:
            rows[name].append(own := figures(known[name], task, bots, draw))
            print(f"  {name}:", ", ".join(f"{title} {figure:.1f}" for title, figure in own.items()), flush=True)
    means = {name: {title: np.mean([one[title] for one in own]) for title in own[0]} for name, own in rows.items()}
    print_table(
        [{"Method": name} | {title: f"{mean:.1f}" for title, mean in own.items()} for name, own in means.items()]
    )


if __name__ == "__main__":
    typer.run(main)
