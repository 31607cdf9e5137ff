"""The figures of words alone: of the shipped grammars, and of `default`'s without each of its sources of knowledge."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from benchmarks import factual, hard_captions
from benchmarks.trees import tree_figures
from scripts.train_shipped import train_grammar
from scripts.training_text import unlabelled_captions
from vlparse_core import Parser
from vlparse_core.syntax.word_table import word_table
from vlparse_core.training.recipe import GRAMMAR

Figures = dict[str, float]


@dataclass(frozen=True)
class Ablation:
    """`default`'s grammar, trained with changed settings, on its first so many `captions`, or with random vectors."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    captions: int | None = None
    has_vectors: bool = True


WITHOUT = {
    "Training": Ablation({"epochs": 0}),
    "All but 7,500 captions": Ablation(captions=7500),
    "Lexical preferences": Ablation({"preference_weight": 0}),
    "Pretrained word vectors": Ablation(has_vectors=False),
    "The caption tagger": Ablation({"tagger": "general"}),
    "The tree prior, and all selection on dev": Ablation(
        GRAMMAR | {"tree_prior": False, "symbol_weight": 1, "preference_weight": 0, "minimum_risk": False}
    ),
}


def ablation_figures(data: Path, split: str, ablation: Ablation, checkpoint: Path) -> Figures:
    """Train the changed grammar as `checkpoint`, unless it is there, and measure it. The tagger keeps its vectors."""
    table = word_table()
    if not ablation.has_vectors:
        table = replace(table, vectors=torch.randn(table.vectors.shape, generator=torch.Generator().manual_seed(0)))
    with patch("vlparse_core.models.grammars.preferences.word_table", lambda: table):
        train_grammar(unlabelled_captions(data)[: ablation.captions], checkpoint, **ablation.settings)
        return checkpoint_figures(data, split, str(checkpoint))


def checkpoint_figures(data: Path, split: str, checkpoint: str) -> Figures:
    """A checkpoint's figures in percent, by their titles. FACTUAL and the paragraphs have a dev split alone."""
    parser, captions = Parser.load(checkpoint, exact=True), hard_captions.read_captions(split)
    right, count = hard_captions.score(captions, hard_captions.parse_captions(captions, checkpoint))["all"]
    figures = {"Whole graphs": 100 * right / count}
    for name, gold in (("Flickr", f"flickr/{split}.conllu"), ("COCO", f"coco_trees/{split}.conllx")):
        trees = tree_figures(data / gold, parser)
        assert trees.calibration
        figures |= {
            f"DDA, {name}": trees.rates["dda"].percent or 0,
            f"Of the object, {name}": trees.rates["noun_after_object"].percent or 0,
            f"Of the verb, {name}": trees.rates["verb_after_object"].percent or 0,
            f"Calibration error, {name}": trees.calibration.error,
            f"Least sure tenth, {name}": trees.calibration.least_sure_share or 0,
        }
    regions, paragraphs = (
        _text_graphs(data / name, checkpoint) for name in ("factual/dev.csv", "checks/paragraphs.jsonl")
    )
    return figures | {
        "Tuple F1, FACTUAL": regions.tuple_f1,
        "Ties F1, FACTUAL": regions.tied_f1,
        "Ties F1, paragraphs": paragraphs.tied_f1,
    }


def _text_graphs(path: Path, checkpoint: str) -> factual.Scores:
    texts, graphs = zip(*factual.read_texts(path), strict=True)
    return factual.score(factual.checkpoint_parses(texts, checkpoint), graphs)
