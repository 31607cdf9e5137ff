"""Training of the shipped constituency parser: `python -m vlparse_core.training.constituency DATA OUTPUT`."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from vlparse_core.fitting import fit, state_path
from vlparse_core.formats.brackets import read_trees
from vlparse_core.progress import console
from vlparse_core.structure.constituent import Constituent
from vlparse_core.syntax.constituency import CHAIN, NO_PHRASE, ConstituencyParser, span_ends
from vlparse_core.syntax.tagger import UNKNOWN, Tagger
from vlparse_core.syntax.train_tagger import NO_TAG, TaggedTokens, batches_of_one_length, vary_typing

_MAX_TOKENS = 40
_CAPTION_WEIGHT = 4
_MIN_CHAIN_COUNT = 30
_FLATTENED = "NML"  # MASC brackets the inside of noun phrases, and the captions' trees do not.


class _Example(NamedTuple):
    """A training tree as its tagged tokens and its spans' labels. Its repr identifies unfinished training."""

    tagged: TaggedTokens
    labels: dict[tuple[int, int], str]


def train_parser(
    prose: Sequence[Constituent], captions: Sequence[Constituent], tagger: Tagger, output: Path, epochs: int
) -> ConstituencyParser:
    """Train a parser and save it to `output`.

    Each span learns its label by cross-entropy. `tagger` is the first layer, and goes on learning.
    """
    torch.manual_seed(0)
    trees = [tree for tree in [*prose, *list(captions) * _CAPTION_WEIGHT] if len(tree.leaves()) <= _MAX_TOKENS]
    examples = list(map(_example, trees))
    counts = Counter(label for example in examples for label in example.labels.values())
    common = sorted(label for label, count in counts.items() if count >= _MIN_CHAIN_COUNT or CHAIN not in label)
    parser = ConstituencyParser(tagger, ["", *common])
    labels = {label: index for index, label in enumerate(parser.labels)}
    tags: dict[str | None, int] = {tag: index for index, tag in enumerate(tagger.tags)}

    def batches(rng: random.Random, epoch: int) -> list[list[_Example]]:
        varied = [one._replace(tagged=vary_typing(one.tagged, rng)) for one in rng.sample(examples, len(examples))]
        return batches_of_one_length(varied, lambda one: len(one.tagged), rng)

    def losses(batch: list[_Example]) -> dict[str, Tensor]:
        length = len(batch[0].tagged)
        ids = torch.stack([tagger.encode([token for token, _ in one.tagged]) for one in batch])
        ids[..., 0].masked_fill_(torch.rand(len(batch), length) < 0.03 + 0.1 * (ids[..., 0] > 1500), UNKNOWN)
        gold = torch.full((len(batch), length + 1, length + 1), NO_PHRASE).numpy()
        for row, one in enumerate(batch):
            for (start, end), label in reversed(one.labels.items()):
                if start < length:  # The full stop may be gone.
                    gold[row, start, min(end, length)] = labels.get(label, labels[label.split(CHAIN)[0]])
        gold_spans = torch.from_numpy(gold)[:, *span_ends(length)].flatten()
        gold_tags = torch.tensor([tags.get(tag, NO_TAG) for one in batch for _, tag in one.tagged])
        tag_scores, span_scores = parser(ids)
        spans = cross_entropy(span_scores.flatten(0, 1), gold_spans, reduction="sum") / 600
        tagging = cross_entropy(tag_scores.flatten(0, 1), gold_tags, reduction="sum") / 600
        return {"total": spans + tagging, "spans": spans}

    fit(parser, batches, losses, epochs=epochs, learning_rate=3e-3, seed=0, state=state_path(output), recipe=examples)
    parser.save(output)
    state_path(output).unlink()
    return parser


def _example(tree: Constituent) -> _Example:
    chains: dict[tuple[int, int], list[str]] = defaultdict(list)
    for label, start, end in tree.spans():
        if label != _FLATTENED and label not in chains[start, end]:
            chains[start, end].append(label)
    labels = {span: CHAIN.join(chain) for span, chain in chains.items() if chain}
    return _Example([(leaf.word, leaf.label) for leaf in tree.leaves()], labels)


def main(data: Path, output: Path, epochs: int = 6) -> None:
    """Train on DATA's masc/ and coco_trees/train.trees, starting from the shipped tagger."""
    problems: list[str] = []
    prose = [tree for path in sorted((data / "masc").glob("*.mrg")) for tree in read_trees(path, problems)]
    captions = read_trees(data / "coco_trees" / "train.trees", problems)
    for problem in problems:
        console.print(f"Left out: {problem}")
    train_parser(prose, captions, Tagger.load(), output, epochs)
