"""Does vision help syntax? One model, trained and scored with true photos, with shuffled ones and with none."""

from collections.abc import Iterator

from vlparse_core.analysis.experiments.trials import Experiment, with_shuffled_photos
from vlparse_core.analysis.experiments.vision_effect import CONDITIONS, VisionEffect, vision_effect
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.flat.batch import Pairing
from vlparse_core.inference.source import Source
from vlparse_core.models.config import NO_VECTORS, Grammar, Matching
from vlparse_core.progress import console
from vlparse_core.structure import JointParse
from vlparse_core.training.recipe import PhotoUse, Recipe


def does_vision_help(experiment: Experiment, recipe: Recipe, source: Source, seeds: int) -> VisionEffect:
    """Train and score the recipe under each condition with so many seeds, and compare the conditions."""
    if not recipe.model.sees or recipe.model.grammar != Grammar.NEURAL or not recipe.training.epochs:
        raise VlparseError("This model learns no trees from photos. Choose default, label-free or paper.")
    has_trees = any(any(gold.heads) for gold in source.gold or () if isinstance(gold, JointParse))
    if len(source.images) < 2 or not has_trees:
        raise VlparseError("The split needs gold trees and two or more photos. Choose another --split, or give --gold.")
    runs: dict[str, list[Pairing]] = {condition: [] for condition in CONDITIONS}
    for seed in range(recipe.training.seed, recipe.training.seed + seeds):
        for condition, (own, pairs) in zip(CONDITIONS, _conditions(recipe.changed(seed=seed), source), strict=True):
            console.print(f"Photos: {condition}. Seed {seed}.", style="bold")
            name = f"{condition}-photos-{seed}"
            runs[condition].append(experiment.predictions(name, experiment.checkpoint(name, own), pairs))
    return vision_effect(runs)


def _conditions(recipe: Recipe, source: Source) -> Iterator[tuple[Recipe, Source]]:
    """The recipe and the captions to parse for each of `CONDITIONS`."""
    yield recipe, source
    yield recipe.changed(photo_use=PhotoUse.SHUFFLED), with_shuffled_photos(source, recipe.training.seed)
    # Phrase vectors serve matching alone, but the paper's encoder reads word vectors.
    vectors = recipe.model.vectors if recipe.model.reads_words else NO_VECTORS
    yield recipe.changed(matching=Matching.NONE, vectors=vectors), source
