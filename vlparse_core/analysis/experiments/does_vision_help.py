"""Does vision help syntax? One model, trained and scored with true photos, with shuffled ones and with none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vlparse_core.analysis.experiments.experiment import Experiment, with_shuffled_photos
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.metrics import ATTACHMENT, metric
from vlparse_core.evaluation.rates import Mean, PhotoNumbers, Totals, over_seeds
from vlparse_core.evaluation.reports import Row, interval_text
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.inference.source import Source
from vlparse_core.models.config import GRAMMARS, NO_MATCHING, NO_VECTORS, Cue
from vlparse_core.progress import console
from vlparse_core.structure import JointParse
from vlparse_core.training.recipe import PhotoUse, Recipe

TRUE, SHUFFLED, NO_PHOTOS = CONDITIONS = ("true", "shuffled", "no")
_TITLES = {name: metric(name).title for name in ("dda", "uda", ATTACHMENT)}


@dataclass(frozen=True)
class VisionEffect:
    """The experiment's figures, by condition and then by metric. A gain is true photos' figure less a condition's."""

    figures: dict[str, dict[str, Mean]]
    gains: dict[str, dict[str, Mean]]

    def helps(self, key: str) -> bool:
        """Whether true photos beat both other conditions on this metric, each with an interval above 0."""
        return all((gain[key].interval or (0, 0))[0] > 0 for gain in self.gains.values())

    @property
    def verdict(self) -> str:
        """The finding, in one sentence."""
        findings = [
            f"{'raise' if self.helps(key) else 'do not measurably raise'} {name}"
            for key, name in (("dda", "DDA"), (ATTACHMENT, "prepositional attachment"))
            if key in self.figures[TRUE]
        ]
        return f"True photos {', and '.join(findings)}, over both shuffled photos and none."

    @property
    def rows(self) -> list[Row]:
        levels = [(f"{name.capitalize()} photos", means, ".1f") for name, means in self.figures.items()]
        gains = [(f"True less {name} photos", means, "+.2f") for name, means in self.gains.items()]
        return [
            {"Condition": title} | {_TITLES[key]: cell(mean, style) for key, mean in means.items()}
            for title, means, style in levels + gains
        ]

    @property
    def record(self) -> dict[str, Any]:
        """The object of `does-vision-help --json`."""

        def plain(table: dict[str, dict[str, Mean]]) -> dict[str, Any]:
            return {
                name: {key: {"mean": mean.value, **asdict(mean)} for key, mean in means.items()}
                for name, means in table.items()
            }

        helps = {key: self.helps(key) for key in self.figures[TRUE]}
        return {"figures": plain(self.figures), "gains": plain(self.gains), "helps": helps}


def vision_effect(runs: Mapping[str, Sequence[Pairing]]) -> VisionEffect:
    """Compare the conditions. Each has a run for each seed, and all runs have the same captions in the same order."""
    photos = Scoring.of(runs[TRUE][0]).photos
    totals = {name: [_totals(run, photos) for run in own] for name, own in runs.items()}
    return VisionEffect(
        {name: over_seeds(own) for name, own in totals.items()},
        {name: over_seeds(totals[TRUE], less=totals[name]) for name in (SHUFFLED, NO_PHOTOS)},
    )


def _totals(run: Pairing, photos: PhotoNumbers) -> dict[str, Totals]:
    return {name: own for name, own in Scoring.of(run).totals(photos) if name in _TITLES}


def cell(mean: Mean, style: str) -> str:
    """A mean with its interval, in a format such as ".1f"."""
    return f"{mean.value:{style}}" + (f" ({interval_text(mean.interval, style)})" if mean.interval else "")


def does_vision_help(
    experiment: Experiment, recipe: Recipe, source: Source, seeds: int, prefix: str = ""
) -> VisionEffect:
    """Train and score the recipe under each condition with so many seeds, and compare the conditions.

    The names of the checkpoints and the runs start with `prefix`.
    """
    model = recipe.model
    feeds_back = model.feedback and model.joint_decoding
    reaches_trees = (
        GRAMMARS[model.grammar].reads_context or feeds_back or (model.induces_classes and model.cue == Cue.PHOTOS)
    )
    if not (model.learns_from_photos and reaches_trees and recipe.training.epochs):
        raise VlparseError("This model learns no trees from photos. Choose default, induced, label-free or paper.")
    if model.induces_classes and not feeds_back:  # Its matcher changes no tree, and takes most of the time.
        recipe = recipe.changed(matching=NO_MATCHING, vectors=NO_VECTORS)
    has_trees = any(any(gold.heads) for gold in source.gold or () if isinstance(gold, JointParse))
    if len(source.images) < 2 or not has_trees:
        raise VlparseError("The split needs gold trees and two or more photos. Choose another --split, or give --gold.")
    runs: dict[str, list[Pairing]] = {condition: [] for condition in CONDITIONS}
    for seed in range(recipe.training.seed, recipe.training.seed + seeds):
        for condition, (own, pairs) in zip(CONDITIONS, _conditions(recipe.changed(seed=seed), source), strict=True):
            console.print(f"Photos: {condition}. Seed {seed}.", style="bold")
            name = f"{prefix}{condition}-photos-{seed}"
            runs[condition].append(experiment.predictions(name, experiment.checkpoint(name, own), pairs))
    return vision_effect(runs)


def _conditions(recipe: Recipe, source: Source) -> Iterator[tuple[Recipe, Source]]:
    """The recipe and the captions to parse for each of `CONDITIONS`."""
    yield recipe, source
    yield recipe.changed(photo_use=PhotoUse.SHUFFLED), with_shuffled_photos(source, recipe.training.seed)
    # Phrase vectors serve matching alone, but the paper's encoder reads word vectors.
    vectors = recipe.model.vectors if recipe.model.reads_words else NO_VECTORS
    cue = Cue.RARITY if recipe.model.induces_classes else None
    yield recipe.changed(matching=NO_MATCHING, vectors=vectors, cue=cue), source
