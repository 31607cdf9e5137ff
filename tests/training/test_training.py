import csv
import random
import subprocess
import sys
from itertools import permutations
from math import exp, log

import numpy as np
import pandas as pd
import pytest
import torch

from vlparse_core import Parser, VlparseError
from vlparse_core.fitting import fit
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.matchers.matcher import Matches
from vlparse_core.store.checkpoint import CHECKPOINT, read_weights
from vlparse_core.structure import Pair
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.train_tagger import train_tagger
from vlparse_core.training import corpus, trainer
from vlparse_core.training.objective import matching_loss
from vlparse_core.training.recipe import PRESETS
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

    def run(name, preset="default", device=cpu, **settings):
        recipe = PRESETS[preset].changed(batch_size=14, **settings)
        trainer.train_vlgae(pairs, recipe, cache, halves, tmp_path / name, device)
        return tmp_path / name

    return run


@pytest.fixture
def accuracy(pairs, halves, cpu):
    def of(checkpoint):
        parser = Parser(load_checkpoint(checkpoint), FeatureProvider(halves, halves), cpu, {})
        lefts = [parser.parse(pair.image, pair.tokens).alignments[1].boxes[0].x1 == 0 for pair in pairs]
        return np.mean([left == (a < b) for left, (a, b) in zip(lefts, permutations(range(8), 2), strict=True)])

    return of


def test_matching_loss_on_a_worked_example():
    matches = Matches(torch.tensor([[2.0, 0.0], [4.0, 2.0]]), torch.tensor([1, 0.5]), torch.tensor([0, 1]))
    expected = (1 * log(1 + exp(-2)) + 0.5 * log(1 + exp(0.5 * 4 - 0.5 * 2))) / 1.5
    assert matching_loss(matches).item() == pytest.approx(expected)
    assert matching_loss(matches, weighted=False).item() == pytest.approx((log(1 + exp(-2)) + log(1 + exp(2))) / 2)


@pytest.mark.parametrize("preset", ["default", "label-free", "paper", "maf"])
@pytest.mark.slow
def test_training_learns_to_ground_from_pairs_alone(train, accuracy, preset):
    assert accuracy(train("untrained", preset, epochs=0)) < 0.75
    assert accuracy(train("trained", preset, epochs=25, learning_rate=0.005)) > 0.95


@pytest.mark.slow
def test_shuffled_photos_teach_nothing(train, accuracy):
    assert accuracy(train("shuffled", "paper", epochs=25, learning_rate=0.005, photo_use="shuffled")) < 0.75


@pytest.mark.parametrize(
    "setting", ["tree_prior", "box_prior", "posterior_weighting", "joint_decoding", "second_order"]
)
def test_each_ablation_trains_another_model_that_parses(train, pairs, halves, cpu, setting):
    def parse(checkpoint):
        return Parser(load_checkpoint(checkpoint), FeatureProvider(halves, halves), cpu, {}).parse(
            pairs[0].image, pairs[0].tokens
        )

    whole, ablated = parse(train("whole", epochs=2)), parse(train("ablated", epochs=2, **{setting: False}))
    assert [ablated.alignments[index].type for index in (0, 1, 3, 4)] == [None, "object", None, "object"]
    if setting != "tree_prior":  # Without it, the tree need not join the two nouns.
        assert ablated.alignments[2].type == "relationship"
    assert ablated.candidates != whole.candidates


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_training_on_cuda_learns_too(train, accuracy, preset):
    assert accuracy(train("cuda", preset, torch.device("cuda"), epochs=25, learning_rate=0.005)) > 0.95


def test_batches_hold_every_caption_once_among_its_like_and_no_photo_twice():
    chance = random.Random(0)
    groups, lengths = np.arange(3000).reshape(-1, 5).tolist(), [chance.randint(5, 25) for _ in range(3000)]
    found = corpus.batches(groups, 16, chance, lengths)
    assert sorted(caption for batch in found for caption in batch) == list(range(3000))
    assert all(len({caption // 5 for caption in batch}) == len(batch) <= 16 for batch in found)
    padded = sum(len(batch) * max(lengths[caption] for caption in batch) for batch in found)
    assert padded < 1.1 * sum(lengths)  # Batches drawn at random would have 1.6 times the words.


@pytest.mark.parametrize("preset", ["default", "paper", "maf"])
@pytest.mark.slow
def test_mixed_precision_changes_training_only_a_little(train, preset, monkeypatch):
    """The CPU's autocast stands in for CUDA's."""

    def losses(name):
        return pd.read_csv(train(name, preset, epochs=5) / "curves.csv").total.tolist()

    exact, autocast = losses("exact"), torch.autocast
    monkeypatch.setattr(torch, "autocast", lambda device, dtype, _: autocast(device, dtype))
    assert exact != (mixed := losses("mixed"))
    assert mixed == pytest.approx(exact, abs=0.03)


def test_batching_by_length_is_recorded_and_is_another_training(train):
    plain, by_length = (CHECKPOINT.read(train(f"{on}", epochs=0, by_length=on))["training"] for on in (False, True))
    assert (plain.get("by_length"), by_length["by_length"]) == (None, True)
    assert plain["stamp"] != by_length["stamp"]


def test_the_seed_decides_the_weights(train):
    first, again, other = (read_weights(train(f"{n}", epochs=1, seed=seed)) for n, seed in enumerate((3, 3, 4)))
    np.testing.assert_equal(again, first)
    assert not np.array_equal(other["decoder.head.weight"], first["decoder.head.weight"])


def test_curves_hold_held_out_likelihood_and_recall(train):
    folder = train("model", "label-free", epochs=25, learning_rate=0.005, held_out=0.15)
    first, *_, last = csv.DictReader((folder / "curves.csv").read_text().splitlines())
    assert 0 > float(last["held_out_log_likelihood"]) > float(first["held_out_log_likelihood"])
    assert float(last["held_out_recall@1"]) > 50  # Among eight photos.
    assert CHECKPOINT.read(folder)["training"]["photos"] == 48


def test_the_epoch_with_the_least_held_out_loss_is_kept(tmp_path):
    model, seen = torch.nn.Linear(1, 1), []

    def held_out():
        seen.append(model.bias.item())
        return {"held_out_total": (3, 1, 2)[len(seen) - 1]}

    settings = {"epochs": 3, "learning_rate": 0.1, "seed": 0, "state": tmp_path / "state", "recipe": None}
    fit(model, lambda *_: [None], lambda _: {"total": model.bias.sum()}, held_out=held_out, **settings)
    assert seen[0] > model.bias.item() == seen[1] > seen[2]


def test_interrupted_training_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    whole = read_weights(train("whole", epochs=3))
    batches, epochs = corpus.batches, []

    def counted(*arguments):
        epochs.append(None)
        if len(epochs) == 4:  # The first call was for the held-out photos.
            raise KeyboardInterrupt
        return batches(*arguments)

    monkeypatch.setattr(corpus, "batches", counted)
    with pytest.raises(KeyboardInterrupt):
        train("broken", epochs=3)
    assert not (tmp_path / "broken").exists()
    np.testing.assert_equal(read_weights(train("broken", epochs=3)), whole)
    assert len(epochs) == 4 + 2


def test_a_checkpoint_of_another_extractor_is_refused(train):
    with pytest.raises(VlparseError, match=r"extractor 'halves', which is not installed"):
        Parser.load(train("other", epochs=0))


def test_the_tagger_learns_its_training_tags(tmp_path):
    sentences = [[("the", "DT"), ("walk", "NN"), ("ends", "VBZ")], [("they", "PRP"), ("walk", "VBP")]] * 20
    train_tagger(sentences, [], [["they", "run"]], tmp_path / "tagger", epochs=20)
    tagger = Tagger.load(tmp_path / "tagger")
    assert (tagger.tag(["the", "walk", "ends"]), tagger.tag(["they", "walk"])) == (("DT", "NN", "VBZ"), ("PRP", "VBP"))


def test_training_needs_none_of_the_apps_or_readers_libraries():
    script = "import sys, vlparse_core.training.trainer, vlparse_core.store.dataset, vlparse_core.vision.owlvit\n"
    script += "print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"streamlit", "conllu", "pydantic", "torch"} & set(modules) == {"torch"}
