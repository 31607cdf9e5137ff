"""Training of the `supervised` parser on typed trees. Nothing that `vlparse train` runs imports this."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from vlparse_core.fitting import fit, state_path
from vlparse_core.models.batch import CaptionRow, Captions, caption_row, padded_captions
from vlparse_core.models.checkpoint import save_checkpoint
from vlparse_core.models.config import NO_MATCHING, NO_VECTORS, ModelConfig, Rules
from vlparse_core.models.grammars.biaffine import RELATIONS, BiaffineParser
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import TaggerName
from vlparse_core.syntax.node_types import type_caption
from vlparse_core.syntax.tagger import shipped_tagger
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.syntax.train_tagger import batches_of_one_length

# All but the tagger act in parsing alone, where the chunk rules help with prepositions. They are set on dev.
SUPERVISED = ModelConfig(
    "biaffine",
    NO_MATCHING,
    NO_VECTORS,
    tagger=TaggerName.CAPTIONS,
    rules=Rules.CHUNKS,
    context_bonus=3.0,
    rule_bonus=0.0,
    leaf_penalty=0.0,
    length_penalty=0.0,
    temperature=2.0,
    object_bonus=1.3,
)
_Example = tuple[CaptionRow, np.ndarray]  # With each word's head, as a column, and the number of its relation.
_NUMBERS: dict[str | None, int] = {relation: number for number, relation in enumerate(RELATIONS)}


def train_supervised(trees: Sequence[JointParse], output: Path, epochs: int, device: torch.device) -> None:
    """Write a checkpoint that parses words alone. It reads the tagger's tags, in training too, and not the trees'."""
    torch.manual_seed(0)
    counts = Counter(word_of(token) for tree in trees for token in tree.tokens)
    words = sorted(word for word, count in counts.items() if count > 2)
    model = VLGAE(SUPERVISED, words, None, 0).to(device)
    examples, parser = _examples(trees, model), model.decoder
    assert isinstance(parser, BiaffineParser)

    def batches(rng: random.Random, epoch: int) -> list[list[_Example]]:
        return batches_of_one_length(rng.sample(examples, len(examples)), lambda example: len(example[1]), rng)

    def losses(batch: list[_Example]) -> dict[str, Tensor]:
        captions = Captions(*(column.to(device) for column in padded_captions([row for row, _ in batch])))
        heads, relations = torch.from_numpy(np.stack([gold for _, gold in batch])).to(device).unbind(-1)
        states = parser.states(captions)
        arcs = cross_entropy(parser.arc_scores(states).mT, heads, reduction="sum") / 600
        labels = cross_entropy(parser.relation_scores(states, heads).mT, relations, reduction="sum") / 600
        return {"total": arcs + 0.5 * labels, "arcs": arcs}

    state, recipe = state_path(output), (model.config, trees)
    curve = fit(model, batches, losses, epochs=epochs, learning_rate=2.5e-3, seed=0, state=state, recipe=recipe)
    save_checkpoint(model, output, {"epochs": epochs, "trees": len(examples)}, curve)
    state.unlink(missing_ok=True)


def _examples(trees: Sequence[JointParse], model: VLGAE) -> list[_Example]:
    """The trees as numbers, without those in which a word hangs from punctuation."""
    examples = []
    for tree, tags in zip(trees, shipped_tagger(model.config.tagger).tag_all([t.tokens for t in trees]), strict=True):
        positions = Positions(tags)
        if tree.relations and (heads := positions.chart_heads(tree.heads)) is not None:
            relations = [_NUMBERS.get(tree.relations[token - 1], 0) for token in positions.tokens]
            row = caption_row(type_caption(tree.tokens, tags), model.vocabulary, model.config)
            examples.append((row, np.array([heads, relations]).T))
    return examples
