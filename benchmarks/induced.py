"""Makes the tables of the `induced` model: `python -m benchmarks.induced DATA WORK`, as for `benchmarks.tables`."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import typer

from benchmarks.table_rows import RANDOM_VECTORS, SEARCH_FEATURES, SUBSET
from benchmarks.table_runs import Bench, Figures, rates_of, vlparse
from benchmarks.tables import DDA, GROUNDING, ROOT, markdown, report_table
from vlparse_core.analysis.experiments.experiment import Experiment
from vlparse_core.analysis.experiments.prior_sweep import sweep_prior
from vlparse_core.analysis.plots.files import DrawnPlot
from vlparse_core.device import pick_device
from vlparse_core.inference.source import dataset_source
from vlparse_core.models.batch import texts_to_embed
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.config import INDUCED, NO_MATCHING, NO_VECTORS
from vlparse_core.models.text_vectors import open_vectors
from vlparse_core.prefetch import chunked
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import Pair
from vlparse_core.training import corpus
from vlparse_core.training.feed import Feed
from vlparse_core.training.induction import roles
from vlparse_core.training.objective import Objective
from vlparse_core.training.recipe import PRESETS
from vlparse_core.training.trainer import train_vlgae
from vlparse_core.vision.cache import FeatureCache

SEEDS = range(3)
_RANKED = 100  # A caption ranks its photo among so many.
_FEW_TRAINED, _FEW_SCORED = 300, 100  # Photos, where a second extractor has to see them all.


@dataclass(frozen=True)
class Variant:
    """The preset `induced` with other settings, or with other `constants` in the module that finds the roles."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    constants: Mapping[str, Any] = field(default_factory=dict)
    photos: int = SUBSET
    scored: int | None = None
    features: str = ""

    @property
    def for_trees(self) -> "Variant":
        """The variant without its matcher, which changes no tree."""
        settings = {**self.settings, "matching": NO_MATCHING, "vectors": NO_VECTORS}
        return replace(self, name=f"{self.name}-trees", settings=settings)


def _never_between(text: np.ndarray, is_object: np.ndarray) -> np.ndarray:
    return 1 - _IS_BETWEEN(text, is_object)


_IS_BETWEEN = roles._is_between
_WHOLE, _RARITY = Variant("whole"), Variant("rarity", {"cue": "rarity"})
_UNTUNED = Variant(
    "untuned",
    dict.fromkeys(("role_penalty", "distance_penalty", "temperature", "pair_weight", "confidence_weight"), 1)
    | {"group_share": 0, "minimum_risk": False},
    dict.fromkeys(("_NEIGHBOURS_COST", "_CONTENT_GAIN", "_ATTRIBUTE", "_PREDICATE"), 1) | {"_OMISSIBLE": 0.5},
)
TREES_WITHOUT = {
    "Nothing": _WHOLE,
    "The photos, with rarity in their place": _RARITY,
    "The photos, with shuffled ones in their place": Variant("shuffled", {"photo_use": "shuffled"}),
    "The bias over roles": Variant("no-roles", {"role_penalty": 0}),
    "Short arcs": Variant("long-arcs", {"distance_penalty": 0}),
    "That objects are seldom neighbours": Variant("neighbours", constants={"_NEIGHBOURS_COST": 0}),
    "The relator principle, with the other group chosen": Variant("outside", constants={"_is_between": _never_between}),
    "That a word which can be left out is a leaf": Variant("no-particles", constants={"_OMISSIBLE": 1}),
    "EM": Variant("untrained", {"epochs": 0}),
    "Selection on dev": _UNTUNED,
}
_FEW = Variant("few", photos=_FEW_TRAINED, scored=_FEW_SCORED)
BOXES_WITHOUT = {
    "Nothing": _WHOLE,
    "The photos as the cue to roles": _RARITY,
    "Pretrained phrase vectors": Variant("random-vectors", {"vectors": RANDOM_VECTORS}),
    "The box prior, and so the confidences": Variant("no-box-prior", {"box_prior": False}),
    "Selection on dev": _UNTUNED,
    "Training": Variant("untrained-matcher", {"epochs": 0, "learned_weight": 0, "pair_weight": 0}),
    f"All but {_FEW_TRAINED} photos †": _FEW,
    "Those, and the detector with its nouns †": replace(_FEW, name="search", features=SEARCH_FEATURES),
}


class InducedBench(Bench):
    """Trains on all the training captions and the first photos, as a cache of only those photos would."""

    def measured(self, variant: Variant, seed: int = 0) -> Figures:
        name = f"{INDUCED}-{variant.name}-{seed}"

        def measure() -> Figures:
            checkpoint, experiment = self.checkpoint(variant, seed), Experiment(self._dataset, self.work)
            flickr = dataset_source(self._dataset.folder, self.split, variant.scored, None, self._features(variant))
            coco = rates_of(experiment.predictions(f"{name}-coco", checkpoint, self._coco))
            return rates_of(experiment.predictions(name, checkpoint, flickr)) | {"coco dda": coco["dda"]}

        return self._kept(name, measure)

    def checkpoint(self, variant: Variant, seed: int, dataset: Dataset | None = None) -> Path:
        dataset, features = dataset or self._dataset, self._features(variant)
        recipe = PRESETS[INDUCED].in_language(dataset.language).changed(**variant.settings, seed=seed)
        if recipe.model.vectors == RANDOM_VECTORS:
            recipe = recipe.changed(vectors=str(self._random_vectors()))
        options = ("--features", features, *("--extractor", "selective-search") * bool(variant.features))
        vlparse(
            "features", self._dataset.folder, "--split", "train", "--photos", variant.photos, "--no-patches", *options
        )
        seen = {Path(pair.image or "").name for pair in self._dataset.pairs("train", variant.photos)}
        pairs = [
            one if Path(one.image or "").name in seen else replace(one, image=None) for one in dataset.pairs("train")
        ]
        folder = self.work / "checkpoints" / f"{INDUCED}-{dataset.language}-{variant.name}-{seed}"
        cache = FeatureCache(features) if recipe.model.learns_from_photos else None
        with ExitStack() as patches:
            for constant, value in variant.constants.items():
                patches.enter_context(patch.object(roles, constant, value))
            train_vlgae(
                pairs, recipe, cache, open_vectors(recipe.model.vectors, None), folder, pick_device("auto"), True
            )
        return folder

    def retrieval(self, language: str, seed: int) -> Figures:
        """The recalls of one language's model, on the split's photos that have captions in both."""

        def measure() -> Figures:
            dataset, features = self._german if language == "de" else self._dataset, self._features(_WHOLE)
            vlparse("features", self._german.folder, "--split", self.split, "--no-patches", "--features", features)
            shared = {Path(pair.image or "").name for pair in self._german.pairs(self.split)}
            pairs = [pair for pair in dataset.pairs(self.split) if Path(pair.image or "").name in shared]
            return recalls(self.checkpoint(_WHOLE, seed, dataset), pairs, FeatureCache(features))

        return self._kept(f"{INDUCED}-retrieval-{language}-{seed}", measure)

    def sweep(self) -> Figures:
        def measure() -> Figures:
            experiment = Experiment(self._dataset, self.work, SUBSET)
            vlparse("features", self._dataset.folder, "--split", "train", "--photos", SUBSET, "--no-patches")
            found = sweep_prior(experiment, PRESETS[INDUCED], self._flickr, len(SEEDS))
            if self.split == "test":
                DrawnPlot.of(found.plot).save(ROOT / "docs" / "images" / "prior_sweep.svg", "page")
            return {"rows": found.rows, "verdict": found.verdict}

        return self._kept("prior-sweep", measure)

    def _features(self, variant: Variant) -> Path:
        return self.work / variant.features if variant.features else self._dataset.features

    @cached_property
    def _german(self) -> Dataset:
        if not (folder := self.work / "german").exists():
            table, photos = self.data / "flickr_german" / "captions.tsv", self.data / "flickr" / "images"
            vlparse("data", "folder", table, "--images", photos, "--language", "de", "--output", folder)
        return Dataset.open(folder)


def recalls(checkpoint: Path, pairs: Sequence[Pair], cache: FeatureCache) -> Figures:
    """How often a caption ranks its own photo first, or among five, as in `curves.csv`."""
    model, config = load_checkpoint(checkpoint), PRESETS[INDUCED].training
    groups = corpus.classified(corpus.read_groups(pairs, cache, model.config, config.longest, []), model.analyser)
    groups = sorted(groups, key=lambda group: group[0].photo or b"")[: len(groups) // _RANKED * _RANKED]
    examples = [example for group in groups for example in group]
    texts = sorted({text for _, caption in examples for text in texts_to_embed(caption, model.config).values()})
    encoder = open_vectors(model.config.vectors, None)
    assert encoder
    feed, numbers = (
        Feed(examples, model, cache, cache.phrase_vectors(texts, encoder), pick_device("cpu")),
        iter(range(len(examples))),
    )
    blocks = chunked(([next(numbers) for _ in group] for group in groups), _RANKED)
    batches = [
        rows for own in blocks for rows in corpus.batches(own, _RANKED, random.Random(0)) if len(rows) == _RANKED
    ]
    return Objective(model, config, feed).held_out(batches)


def _over_seeds(title: str, runs: Sequence[Figures], columns: Mapping[str, str]) -> dict[str, str]:
    """A row of means, each with the lowest and the highest seed's figure."""
    figures = {name: [run[key] for run in runs] for key, name in columns.items()}
    return {"model": title} | {
        name: f"{mean(own):.1f} ({min(own):.1f} to {max(own):.1f})" for name, own in figures.items()
    }


def _without(bench: InducedBench, variants: Mapping[str, Variant], columns: Mapping[str, str]) -> str:
    figures = {title: bench.measured(variant) for title, variant in variants.items()}
    return markdown(
        [
            {"without": title} | {name: f"{own[key]:.1f}" for key, name in columns.items()}
            for title, own in figures.items()
        ]
    )


def headline_table(bench: InducedBench) -> str:
    columns = DDA | {name: name for name in ("object", "attribute", "relationship")}
    return markdown([_over_seeds("`induced`", [bench.measured(_WHOLE, seed) for seed in SEEDS], columns)])


def retrieval_table(bench: InducedBench) -> str:
    columns = {f"held_out_recall@{rank}": f"recall@{rank}" for rank in (1, 5)}
    languages = {"en": "English", "de": "German"}
    runs = {name: [bench.retrieval(code, seed) for seed in SEEDS] for code, name in languages.items()}
    return markdown([_over_seeds(name, own, columns) for name, own in runs.items()])


def sweep_table(bench: InducedBench) -> str:
    found = bench.sweep()
    return f"{markdown(found['rows'])}\n\n**{found['verdict']}**"


TABLES: dict[str, Callable[[InducedBench], str]] = {
    "induced": headline_table,
    "induced trees without": lambda bench: _without(
        bench, {title: one.for_trees for title, one in TREES_WITHOUT.items()}, DDA
    ),
    "induced boxes without": lambda bench: _without(bench, BOXES_WITHOUT, GROUNDING),
    "languages": retrieval_table,
    "prior sweep": sweep_table,
}


def main(
    data: Path,
    work: Path,
    split: Annotated[str, typer.Option(help="Tables of dev are printed and not written.")] = "test",
    only: Annotated[list[str] | None, typer.Option(help="A table's name. May be repeated.")] = None,
) -> None:
    bench = InducedBench(data, work, split)
    for name in only or TABLES:
        report_table(name, TABLES[name](bench), split)


if __name__ == "__main__":
    typer.run(main)
