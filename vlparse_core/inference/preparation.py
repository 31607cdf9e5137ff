"""What `vlparse prepare` does ahead of the first parse."""

import numpy as np
import torch

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.forest import Forest
from vlparse_core.charts.scores import Scores
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.config import DETECTOR, NO_VECTORS, is_file_name
from vlparse_core.models.text_vectors import trained_revision
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.finite_state import Automaton
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.store.checkpoint import find_checkpoint
from vlparse_core.structure.grammar import Induction
from vlparse_core.structure.sentence import TaggerName
from vlparse_core.syntax.tagger import shipped_tagger
from vlparse_core.vision.download import PINS, SIGLIP, Revision


def models_of(checkpoint: str) -> dict[str, Revision | None]:
    """The pretrained models that a checkpoint would download, each with its revision if that is known."""
    model = load_checkpoint(folder := find_checkpoint(checkpoint))
    models: dict[str, Revision | None] = {}
    if model.extractor and model.extractor.is_published:
        models[model.extractor.model] = PINS.get(model.extractor.model)
    if model.config.gives_support:
        models[SIGLIP] = PINS[SIGLIP]
    if (vectors := model.config.vectors) not in (DETECTOR, NO_VECTORS) and not is_file_name(vectors):
        models[vectors] = trained_revision(folder) or PINS.get(vectors)
    return models


def compile_kernels() -> None:
    """Numba compiles a kernel for the types that it is called with, so each is called as the product calls it."""
    for dtype in (torch.float32, torch.float64):
        scores = Scores(*(torch.zeros(2, *shape, dtype=dtype) for shape in ((3,), (3, 3, 2), (3, 2, 2, 2))))
        trees = DMVDistribution(*scores, torch.tensor([3, 3]))
        _ = trees.marginals, trees.argmax
    Forest(Scores(*(score[:1] for score in scores))).sample(np.random.default_rng(0))

    words = ("a", "dog", "runs")
    shipped_tagger(TaggerName.GENERAL).tag(words)
    parser = ChartParser(induce([" ".join(words)], Induction(rounds=1)).grammar)
    parser.expected_counts(leaves := parser.leaves(words))
    Automaton(parser).log_probability(leaves)
