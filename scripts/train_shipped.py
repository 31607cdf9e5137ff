"""Trains the shipped grammars and the caption tagger: `python -m scripts.train_shipped --help`. The cards say how."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from scripts import training_text
from vlparse_core.device import pick_device
from vlparse_core.formats.conll import raw_sentences, write_conll
from vlparse_core.models.checkpoint import load_checkpoint, save_checkpoint
from vlparse_core.models.config import NO_MATCHING, NO_VECTORS
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.progress import track
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import checkpoint_record
from vlparse_core.structure import JointParse, Pair
from vlparse_core.syntax.spacy_trees import spacy_trees
from vlparse_core.syntax.train_caption_tagger import train_caption_tagger
from vlparse_core.training.recipe import GRAMMAR, PRESETS
from vlparse_core.training.supervised import train_supervised
from vlparse_core.training.trainer import train_vlgae

commands = typer.Typer(add_completion=False)
_OF_GRAMMAR = (*GRAMMAR, "tree_prior", "lexical", "symbol_weight", "preference_weight", "temperature", "object_bonus")
_WRITTEN_WEIGHT = 3


@commands.command()
def label(data: Path, trees: Path, model: str = "en_core_web_trf") -> None:
    """Write spaCy's trees of the training text to a CoNLL-U file."""
    text = sorted(training_text.text_to_label(data), key=len)
    write_conll(trees, track(spacy_trees(model, text), "Labelling", len(text)))


@commands.command()
def tagger(trees: Path, epochs: int = 3, device: str = "auto") -> None:
    """Train the caption tagger on the tags of the labelled text. It is given no head and no relation."""
    tagged = [list(zip(tree.tokens, tree.tags or (), strict=True)) for tree in _labelled(trees)]
    train_caption_tagger(tagged, CHECKPOINTS / "caption-tagger", epochs, pick_device(device))


@commands.command()
def supervised(trees: Path, work: Path, epochs: int = 10, device: str = "auto") -> None:
    """Train the parser in the folder `work`, and ship it with `default`'s grounding."""
    train_supervised(_labelled(trees), work, epochs, pick_device(device))
    join(work, CHECKPOINTS / "default", CHECKPOINTS / "supervised")


@commands.command()
def grammar(data: Path, device: str = "auto") -> None:
    """Train the unsupervised grammar on captions alone, and put it into `default` and `label-free`."""
    with tempfile.TemporaryDirectory() as work:
        train_grammar(training_text.unlabelled_captions(data), Path(work) / "grammar", device)
        for name in ("default", "label-free"):
            join(Path(work) / "grammar", CHECKPOINTS / name, CHECKPOINTS / name)


def train_grammar(
    captions: Sequence[training_text.Tokens], output: Path, device: str = "auto", **settings: Any
) -> None:
    """Train `default`'s grammar with no photos, and with any changed settings."""
    own = {"matching": NO_MATCHING, "vectors": NO_VECTORS, "batch_size": 128, "by_length": True}
    pairs = [Pair(number, tokens=caption) for number, caption in enumerate(captions)]
    train_vlgae(pairs, PRESETS["default"].changed(**own | settings), None, None, output, pick_device(device), True)


def join(grammar: Path, grounding: Path, output: Path) -> None:
    """Write a checkpoint with one checkpoint's grammar, and another's matcher, regions and settings of decoding."""
    parser, grounder = load_checkpoint(grammar), load_checkpoint(grounding)
    config = replace(grounder.config, **{name: getattr(parser.config, name) for name in _OF_GRAMMAR})
    model = VLGAE(config, list(parser.vocabulary), grounder.extractor, grounder.text_size)
    model.decoder, model.encoder, model.matcher = parser.decoder, parser.encoder, grounder.matcher
    own, other = checkpoint_record(grammar), checkpoint_record(grounding)
    training = other["training"] | {"grammar": own["training"]}
    matching = [{key: row[key] for key in row if "matching" in key or "recall" in key} for row in other["curves"]]
    curve = own["curves"]
    if len(curve) == len(matching):
        curve = [row | more for row, more in zip(curve, matching, strict=True)]
    save_checkpoint(model, output, training, curve)


def _labelled(path: Path) -> list[JointParse]:
    """The file's trees. Those of the written text are repeated, since they alone have its shapes."""
    written = set(training_text.written_text())
    trees = (raw.parse for raw in raw_sentences(path) if isinstance(raw.parse, JointParse))
    return [tree for tree in trees for _ in range(_WRITTEN_WEIGHT if tree.tokens in written else 1)]


if __name__ == "__main__":
    commands()
