"""Fitting the shipped background: `python -m vlparse_core.training.background DATA OUTPUT`. Its card has the recipe."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from vlparse_core.evaluation.recognition import best_threshold
from vlparse_core.neighborhoods.background import Background, Thresholds
from vlparse_core.neighborhoods.groundings import read_groundings
from vlparse_core.neighborhoods.joining import merge_across
from vlparse_core.neighborhoods.reading import parsed, plain_words, words_of
from vlparse_core.neighborhoods.recogniser import Recogniser
from vlparse_core.neighborhoods.split_merge import Schedule, refinements
from vlparse_core.neighborhoods.train_adaptation import train_adaptation, train_guess, train_meanings
from vlparse_core.neighborhoods.trials import Groundings, Trials, draw_trials
from vlparse_core.progress import console, track
from vlparse_core.store.grammar import read_grammar, write_grammar
from vlparse_core.structure.neighborhood import Induction, Neighborhood, Words

FITTED, TUNED, REPORTED = range(1, 1101), range(1101, 1201), range(1201, 1301)  # MSVD's videos.
_SCHEDULE = Schedule(noise=0.2, after_split=30, after_merge=10, floor=0.01)
_DISFLUENT = 0.01  # The share of true descriptions that the test of fluency may reject. Some do deserve it.


@dataclass(frozen=True)
class Recipe:
    rounds: int = 5
    n_best: int = 4
    tolerance: float = 0.5  # Of merging across categories. At 0 nothing merges, and from about 2 everything does.
    uses_meaning: bool = True
    epochs: int = 4


def videos(groundings: Groundings, numbers: range) -> Groundings:
    return {f"vid{number}": groundings[f"vid{number}"] for number in numbers}


def fit_background(fitted: Groundings, tuned: Groundings, recipe: Recipe, unfinished: Path) -> Background:
    """The grammar, and the adaptation after each epoch, are kept in the folder `unfinished`, and resumed from it."""
    groundings = [[words for one in sources if (words := plain_words(words_of(one)))] for sources in fitted.values()]
    descriptions = [words for grounding in groundings for words in grounding]
    induction = Induction(recipe.rounds, k=0, n_best=recipe.n_best)
    if not (kept := unfinished / f"{_digest(descriptions, induction)}.json").exists():
        write_grammar(kept, _shared_grammar(descriptions, induction))
    grammar = merge_across(read_grammar(kept).grammar, recipe.tolerance)
    shared = Neighborhood(
        grammar.recounted(grammar.counts.round(3)), (), replace(induction, across=recipe.tolerance > 0)
    )
    lengths = np.bincount(list(map(len, descriptions))).tolist()
    torch.manual_seed(0)  # Not sooner: loading the parser draws numbers, and a resumed fit does not load it.
    background = Background(shared, lengths, recipe.uses_meaning)
    known = background.grammar.word_numbers.keys()
    groundings = [[words for words in grounding if known >= set(words)] for grounding in groundings]
    groundings = [grounding for grounding in groundings if len(grounding) > 1]
    if recipe.uses_meaning:
        train_meanings(background, groundings)
    train_guess(background)
    train_adaptation(background, groundings, recipe.epochs, unfinished / f"{_digest(recipe)}.safetensors")
    background.thresholds = tuned_thresholds(background.eval(), [draw_trials(tuned, seed) for seed in range(2)])
    return background


def tuned_thresholds(background: Background, draws: Sequence[Trials]) -> Thresholds:
    evidence, labels = [], []
    for trials in track(draws, "Tuning thresholds"):
        recognisers = {name: Recogniser(background, list(map(words_of, own))) for name, own in trials.training.items()}
        evidence += [recognisers[name].evidence(words) for name, words in trials.queries]
        labels += trials.labels
    relevance, fluency = np.array(evidence).T
    least = float(np.quantile(fluency[np.isfinite(fluency) & labels], _DISFLUENT))
    return Thresholds(round(best_threshold(labels, np.where(fluency >= least, relevance, -np.inf)), 3), round(least, 3))


def _shared_grammar(descriptions: Sequence[Words], induction: Induction) -> Neighborhood:
    console.print(f"Parsing {len(descriptions):,} descriptions.")
    treebank = parsed([" ".join(words) for words in descriptions], induction.n_best)
    rounds = islice(refinements(treebank, induction.seed, _SCHEDULE), induction.rounds + 1)
    *_, grammar = track(rounds, "Split and merge", induction.rounds + 1)
    return Neighborhood(grammar, (), induction)


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def main(data: Path, output: Path) -> None:
    """Fit on videos 1 to 1100 of DATA's msvd/, and set the thresholds on 1101 to 1200. Run it again to resume."""
    groundings = read_groundings(data / "msvd", [])
    unfinished = output.resolve().with_name(f"{output.resolve().name}.unfinished")
    fit_background(videos(groundings, FITTED), videos(groundings, TUNED), Recipe(), unfinished).save(output)
    shutil.rmtree(unfinished)
