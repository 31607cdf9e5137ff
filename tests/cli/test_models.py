"""Each extractor and each kind of model, from outside files to scores, by the commands alone."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from vlparse_core.datasets.shapes.picture import COLOURS
from vlparse_core.formats.photo import photo_path
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run
from vlparse_core.structure.box import union

LOOKS = (*COLOURS, "small", "large", "circle", "square", "triangle", "diamond", "star", "cross")
FRENCH = "1 Le _ DET D _ 2 det _ _\n2 chat _ NOUN N _ 3 nsubj _ _\n3 dort _ VERB V _ 0 root _ _\n\n".replace(" ", "\t")


@pytest.fixture
def run(vlparse, tmp_path, monkeypatch):
    """Runs a command that has to succeed, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def succeeding(line, *more):
        status, output, errors = vlparse(*line.split(), *more)
        assert status == 0, errors
        return json.loads(output) if "--json" in line else output + errors

    return succeeding


@pytest.fixture
def shapes(run):
    """The corpus of shapes, with the user's own features and word vectors. A feature is a shape and its looks."""
    run("data shapes --output data --photos 40")
    dataset, words = Dataset.open(Path("data")), set()
    Path("npz").mkdir()
    for split in dataset.splits:
        words |= {token.lower() for pair in dataset.pairs(split) for token in pair.tokens}
        for scene in dataset.scenes(split):
            features = [[look in (thing.label, *thing.attributes) for look in LOOKS] for thing in scene.objects]
            np.savez(f"npz/{Path(scene.image).stem}", boxes=[thing.box for thing in scene.objects], features=features)
    rows = zip(sorted(words), np.eye(len(words), dtype=int), strict=True)
    Path("glove.txt").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    run("features data --extractor npz --from npz")
    return dataset


@pytest.fixture
def photos(run):
    for name in ("cat", "rocket", "coffee"):
        shutil.copy(photo_path(f"sample:{name}"), f"{name}.png")
    rows = "cat.png,A cat with eyes,train\nrocket.png,A rocket under the sky,train\ncoffee.png,A cup on a table,dev"
    Path("captions.csv").write_text(f"image,caption,split\n{rows}")
    run("data folder captions.csv --output data")


def check_grounded(folder):
    (parse,) = Run.open(Path(folder)).parses()
    assert [one.type for one in parse.alignments] == [None, "object", "relationship", None, "object"]
    assert set(parse.alignments[2].boxes) <= set(parse.proposals)
    assert 2 <= len(parse.proposals) <= 50
    x1, y1, x2, y2 = union(parse.proposals)
    assert 0 <= x1 < 300 < x2 <= 600.5 and 0 <= y1 < 200 < y2 <= 400.5


@pytest.mark.slow
def test_own_features_and_glove_vectors_train_a_model_that_grounds(run, shapes):
    def objects(epochs):
        run(f"train data --model label-free --vectors glove.txt --epochs {epochs} --output model")
        run("predict data --checkpoint model --output run")
        return run("evaluate --pred run --json")["object"]

    assert objects(25) > objects(0) + 20


def test_gold_scenes_offer_only_their_own_relationships(run, shapes):
    run("train data --model paper --vectors glove.txt --epochs 0 --output model")
    run("predict data --checkpoint model --gold-scenes --output run")
    stated = {
        (scene.image, boxes[one.subject], boxes[one.object])
        for scene in shapes.scenes("dev")
        for boxes in [{thing.id: thing.box for thing in scene.objects}]
        for one in scene.relationships
    } | {(gold.image, *one.boxes) for gold in shapes.gold("dev") for one in gold.alignments if one and one.boxes[1:]}
    parses = Run.open(Path("run")).parses()
    chosen = {(parse.image, *one.boxes) for parse in parses for one in parse.alignments if one.type == "relationship"}
    assert chosen and chosen <= stated
    assert "Given the gold scene graphs" in Run.open(Path("run")).note


@pytest.mark.slow
def test_does_vision_help_compares_three_conditions_and_resumes(run, shapes):
    Path("mine.toml").write_text('model = "label-free"\nvectors = "glove.txt"\nepochs = 1')
    found = run("does-vision-help data --config mine.toml --seeds 2 --output work --json")
    assert list(found["figures"]) == ["true", "shuffled", "no"]
    for metric in ("dda", "attachment"):
        true, none = (found["figures"][condition][metric] for condition in ("true", "no"))
        assert (len(true["runs"]), true["interval"][0] <= true["mean"] <= true["interval"][1]) == (2, True)
        assert found["gains"]["no"][metric]["mean"] == pytest.approx(true["mean"] - none["mean"])
    true, shuffled, none = (Run.open(Path(f"work/runs/{name}-photos-0")).parses()[0] for name in found["figures"])
    assert (true.image != shuffled.image, bool(true.proposals), none.proposals) == (True, True, None)
    again = run("does-vision-help data --config mine.toml --seeds 2 --output work")
    assert ("Epoch" in again, "True less shuffled photos" in again) == (False, True)


@pytest.mark.slow
def test_faster_rcnn_from_a_file_of_weights_drives_a_run(run, photos, vlparse):
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    torch.manual_seed(0)
    torch.save(fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None, num_classes=5).state_dict(), "rcnn.pth")
    run("features data --split train --extractor faster-rcnn --from rcnn.pth")
    assert "Only OWL-ViT has a text tower" in vlparse("train", "data", "--output", "model")[2]
    run("train data --model paper --epochs 1 --output model")
    run("predict data --checkpoint model --output run")
    check_grounded("run")
    Path("rcnn.pth").write_bytes(b"other weights")
    assert "another extractor" in vlparse("predict", "data", "--checkpoint", "model", "--output", "run")[2]


@pytest.mark.slow
def test_selective_search_with_dinov2_drives_a_run(run, photos):
    run("features data --split train --extractor selective-search")
    run("train data --model label-free --epochs 1 --output model")
    run("predict data --checkpoint model --output run")
    check_grounded("run")
    assert CHECKPOINT.read(Path("model"))["extractor"]["model"] == "facebook/dinov2-small"


@pytest.mark.parametrize(("model", "heads"), [("left", (2, 3, 0)), ("right", (0, 1, 2))])
def test_the_chains_need_no_photos(run, model, heads):
    Path("fr.conllu").write_text(FRENCH * 10)
    run("data conllu fr.conllu --language fr --output data")
    run(f"train data --model {model} --output model")
    run("predict data --checkpoint model --output run")
    assert Run.open(Path("run")).parses()[0].heads == heads


def test_an_english_checkpoint_warns_on_french(run, vlparse):
    Path("fr-dev.conllu").write_text(FRENCH)
    run("data conllu fr-dev.conllu --language FR --output data")
    assert "knows the language 'en', and the dataset declares 'fr'" in run("predict data --output run")
    assert Run.open(Path("run")).parses()[0].tags == ("DET", "NOUN", "VERB")


@pytest.mark.slow
def test_french_captions_with_photos_train_on_multilingual_vectors(run, shapes):
    images = [scene.image for scene in shapes.scenes("train")[:10]]
    Path("fr.conllu").write_text("".join(f"# image = {image}\n{FRENCH}" for image in images))
    run("data conllu fr.conllu --language fr --output french")
    run("train french --features data/features --epochs 1 --output model")
    assert "Warning" not in run("predict french --features data/features --checkpoint model --output run")
    assert "multilingual" in CHECKPOINT.read(Path("model"))["config"]["vectors"]
    assert Run.open(Path("run")).parses()[0].alignments[1].boxes


def test_dmv_learns_french_sequoia(run, data):
    run("data conllu --prefix fr_sequoia --language fr --output data", data.resolve() / "ud")

    def dda(*options):
        run("train data --model dmv --output model", *options)
        run("predict data --checkpoint model --output run")
        return run("evaluate --pred run --json")["dda"]

    assert dda("--tree-prior", "--epochs", 3) > 50 > 20 > dda("--epochs", 0)
