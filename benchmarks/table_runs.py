"""Trains and scores one row of the tables. Its figures are kept, so that the work resumes and can be shared out."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.grammars import WITHOUT, ablation_figures, checkpoint_figures
from benchmarks.table_rows import CONTEXT_RULES, RANDOM_VECTORS, SUBSET, Row
from vlparse_core.analysis.experiments.does_vision_help import does_vision_help
from vlparse_core.analysis.experiments.experiment import Experiment, with_shuffled_photos
from vlparse_core.cli.main import commands
from vlparse_core.evaluation.arcs import ROOT_BIN
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.scorecard import scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.inference.source import Source, dataset_source, file_source, with_gold_regions
from vlparse_core.store.checkpoint import find_checkpoint
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import NodeType, Pair
from vlparse_core.structure.sentence import PENN_TAGS, PUNCTUATION_TAGS, looks_like_punctuation
from vlparse_core.syntax.node_types import Mention, TypedCaption
from vlparse_core.training.recipe import PRESETS, PhotoUse

Figures = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    """Measures the tables' rows on one split. `data` holds the corpora, and `work` all that is made from them."""

    data: Path
    work: Path
    split: str

    def figures(self, row: Row) -> Figures:
        name = f"{row.name}-0" + (f"-gold-{row.gold}" if row.gold else "")
        return self._kept(name, lambda: self._measure(row, name))

    def words_alone(self, model: str) -> Figures:
        """The figures of a shipped checkpoint, or of a row of `grammars.WITHOUT`, from words alone."""
        name = "-".join(["words", *re.findall(r"\w+", model.lower())])
        if model not in WITHOUT:
            return self._kept(name, lambda: checkpoint_figures(self.data, self.split, model))
        folder = self.work / "checkpoints" / name
        return self._kept(name, lambda: ablation_figures(self.data, self.split, WITHOUT[model], folder))

    def vision(self) -> Figures:
        def measure() -> Figures:
            effect = does_vision_help(
                self._experiment(CONTEXT_RULES), PRESETS[CONTEXT_RULES.preset], self._flickr, seeds=3
            )
            return {"rows": effect.rows, "verdict": effect.verdict}

        return self._kept("vision", measure)

    def french(self, preset: str, **settings: Any) -> Figures:
        def measure() -> Figures:
            folder = self.work / "sequoia"
            vlparse(
                "data", "conllu", self.data / "ud", "--prefix", "fr_sequoia", "--language", "fr", "--output", folder
            )
            experiment, recipe = Experiment(Dataset.open(folder), self.work), PRESETS[preset].in_language("fr")
            checkpoint = experiment.checkpoint(name, recipe.changed(**settings))
            return rates_of(
                experiment.predictions(name, checkpoint, dataset_source(folder, self.split, None, None, None))
            )

        name = "-".join(["sequoia", preset, *settings])
        return self._kept(name, measure)

    def _kept(self, name: str, measure: Callable[[], Figures]) -> Figures:
        path = self.work / f"figures-{self.split}" / f"{name}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(measure()))
        return json.loads(path.read_text())

    def _measure(self, row: Row, name: str) -> Figures:
        if row.shipped:
            return self._scores(name, Experiment(self._dataset, self.work), find_checkpoint(row.name), self._flickr)
        recipe, experiment = PRESETS[row.preset].changed(**row.settings), self._experiment(row)
        if recipe.model.vectors == RANDOM_VECTORS:
            recipe = recipe.changed(vectors=str(self._random_vectors()))
        source = replace(self._flickr, features=experiment.features or self._flickr.features)
        if row.gold:
            source = with_gold_regions(source, relationships=row.gold == "scenes")
        if recipe.training.photo_use == PhotoUse.SHUFFLED:
            source = with_shuffled_photos(source, 0)
        untagged = None if row.tags else _typing_without_tags(self._dataset.pairs("train", row.photos))
        with patch("vlparse_core.syntax.analyser.type_caption", untagged) if untagged else nullcontext():
            return self._scores(name, experiment, experiment.checkpoint(f"{row.name}-0", recipe), source)

    def _scores(self, name: str, experiment: Experiment, checkpoint: Path, source: Source) -> Figures:
        flickr = experiment.predictions(name, checkpoint, source)
        coco = rates_of(experiment.predictions(f"{name}-coco", checkpoint, self._coco))
        bins = scorecard_of(Scoring.of(flickr)).by_length
        by_length = {length: rates["dda"].percent for length, rates in bins.items() if length != ROOT_BIN}
        return (
            rates_of(flickr) | {f"coco {metric}": percent for metric, percent in coco.items()} | {"lengths": by_length}
        )

    def _experiment(self, row: Row) -> Experiment:
        features = self.work / row.features if row.features else None
        options = ("--features", features, "--extractor", "selective-search") if features else ()
        if PRESETS[row.preset].model.sees:
            vlparse(
                "features", self._dataset.folder, "--split", "train", "--photos", row.photos, "--no-patches", *options
            )
        return Experiment(self._dataset, self.work, row.photos, features)

    def _random_vectors(self) -> Path:
        """Write a file with a random vector for each word of the training captions."""
        lines = []
        for word in sorted(
            {token.lower() for pair in self._dataset.pairs("train", SUBSET) for token in pair.tokens or ()}
        ):
            vector = np.random.default_rng(zlib.crc32(word.encode())).normal(size=384)
            lines.append(" ".join([word, *(f"{value:.2f}" for value in vector)]))
        (self.work / RANDOM_VECTORS).write_text("\n".join(lines), encoding="utf-8")
        return (self.work / RANDOM_VECTORS).resolve()

    @cached_property
    def _dataset(self) -> Dataset:
        if not (self.work / "flickr").exists():
            vlparse("data", "flickr", self.data / "flickr", "--output", self.work / "flickr")
        return Dataset.open(self.work / "flickr")

    @cached_property
    def _flickr(self) -> Source:
        return dataset_source(self._dataset.folder, self.split, None, None, None)

    @cached_property
    def _coco(self) -> Source:
        path = self.data / "coco_trees" / f"{self.split}.conllx"
        return file_source(path, gold=path)


def vlparse(*arguments: object) -> None:
    if status := commands(list(map(str, arguments)), standalone_mode=False):
        raise SystemExit(status)


def rates_of(run: Pairing) -> Figures:
    return {metric: rate.percent for metric, rate in scorecard_of(Scoring.of(run)).rates.items()}


def _typing_without_tags(train: Sequence[Pair]) -> Callable[[Sequence[str], object], TypedCaption]:
    """A stand-in for `type_caption` that passes over the tags, and by which every word is an object.

    The commonest words borrow a tag each as their symbol, and the rest share one.
    """
    other, *symbols = sorted(PENN_TAGS - PUNCTUATION_TAGS)
    counts = Counter(token.lower() for pair in train for token in pair.tokens or ())
    own = dict(zip((word for word, _ in counts.most_common() if word.isalpha()), symbols, strict=False))

    def typed(tokens: Sequence[str], _tags: object) -> TypedCaption:
        tags = tuple("." if looks_like_punctuation(token) else own.get(token.lower(), other) for token in tokens)
        types = {token: NodeType.OBJECT for token, tag in enumerate(tags, 1) if tag != "."}
        mentions = tuple(Mention(range(one, one + 1), range(0), f"a {tokens[one - 1].lower()}") for one in types)
        return TypedCaption(tuple(tokens), tags, types, frozenset(), mentions)

    return typed
