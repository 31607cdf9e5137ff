import subprocess
import sys
from itertools import permutations
from math import exp, log

import numpy as np
import pytest
import torch

from vlparse_core import Parser, VlparseError
from vlparse_core.inference.sight import Sight
from vlparse_core.models.config import ModelConfig
from vlparse_core.store.weights import read_weights
from vlparse_core.structure import Pair
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.training import vlgae
from vlparse_core.training.checkpoint import load_checkpoint
from vlparse_core.training.losses import matching_loss
from vlparse_core.training.tagger import train_tagger
from vlparse_core.vision.cache import FeatureCache


@pytest.fixture
def pairs(tmp_path, halves):
    """Every two shades in both orders, named in one order, so that position gives nothing away."""
    return [
        Pair(
            tokens=("a", halves.nouns[min(shades)], "near", "a", halves.nouns[max(shades)]),
            image=halves.draw(tmp_path / f"{shades[0]}{shades[1]}.png", *shades),
        )
        for shades in permutations(range(8), 2)
    ]


@pytest.fixture
def train(tmp_path, pairs, halves, cpu):
    cache = FeatureCache.open_or_create(tmp_path / "features", halves.record)
    cache.add_photos([pair.image for pair in pairs], halves)

    def run(name, **settings):
        config = vlgae.TrainingConfig(batch_size=14, **settings)
        vlgae.train_vlgae(pairs, cache, halves, tmp_path / name, ModelConfig(), config, cpu)
        return tmp_path / name

    return run


def test_matching_loss_on_a_worked_example():
    score = torch.tensor([[[2.0], [0.0]], [[4.0], [2.0]]])  # Two parts, two photos, one region.
    expected = (1 * log(1 + exp(-2)) + 0.5 * log(1 + exp(0.5 * 4 - 0.5 * 2))) / 1.5
    assert matching_loss(score, torch.tensor([1, 0.5]), torch.tensor([0, 1])).item() == pytest.approx(expected)


def test_training_learns_to_ground_from_pairs_alone(train, pairs, halves, cpu):
    def accuracy(checkpoint):
        parser = Parser(load_checkpoint(checkpoint), Sight(halves), cpu, {})
        lefts = [parser.parse(pair.image, pair.tokens).alignments[1].boxes[0].x1 == 0 for pair in pairs]
        return np.mean([left == (a < b) for left, (a, b) in zip(lefts, permutations(range(8), 2), strict=True)])

    assert accuracy(train("untrained", epochs=0)) < 0.75
    assert accuracy(train("trained", epochs=25)) > 0.95


def test_interrupted_training_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    whole = read_weights(train("whole", epochs=3))
    batches, epochs = vlgae._batches, []

    def counted(*arguments):
        epochs.append(None)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return batches(*arguments)

    monkeypatch.setattr(vlgae, "_batches", counted)
    with pytest.raises(KeyboardInterrupt):
        train("broken", epochs=3)
    assert not (tmp_path / "broken").exists()
    np.testing.assert_equal(read_weights(train("broken", epochs=3)), whole)
    assert len(epochs) == 4


def test_a_checkpoint_of_another_extractor_is_refused(train):
    with pytest.raises(VlparseError, match=r"another extractor.*name halves, not owlvit"):
        Parser.load(train("other", epochs=0))


def test_the_tagger_learns_its_training_tags(tmp_path):
    sentences = [[("the", "DT"), ("walk", "NN"), ("ends", "VBZ")], [("they", "PRP"), ("walk", "VBP")]] * 20
    train_tagger(sentences, [], [["they", "run"]], tmp_path / "tagger", epochs=20)
    tagger = Tagger.load(tmp_path / "tagger")
    assert (tagger.tag(["the", "walk", "ends"]), tagger.tag(["they", "walk"])) == (("DT", "NN", "VBZ"), ("PRP", "VBP"))


def test_training_needs_none_of_the_apps_or_readers_libraries():
    script = "import sys, vlparse_core.training.vlgae, vlparse_core.store.dataset, vlparse_core.vision.owlvit\n"
    script += "print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"streamlit", "conllu", "pydantic", "torch"} & set(modules) == {"torch"}
