"""From a folder of photos with untagged captions in another language to linked pictures."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests import invented
from vlparse_core.formats.jsonl import to_line
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.run import Run


@pytest.fixture
def run(vlparse, tmp_path, monkeypatch):
    """Runs a command that has to succeed, beside a dataset of the invented language with its own features."""

    def succeeding(line):
        status, output, errors = vlparse(*line.split())
        assert status == 0, errors
        return output

    monkeypatch.chdir(tmp_path)
    Path("npz").mkdir()
    golds, rows = invented.trees(330), ["image,caption,split"]
    for number, gold in enumerate(golds):
        Image.new("RGB", (12, 8), (number % 256, number // 256, 0)).save(f"{number}.png")
        regions = invented.WordPhotos.of(gold.tokens)
        np.savez(f"npz/{number}", boxes=regions.boxes, features=regions.features)
        rows.append(f"{number}.png,{' '.join(gold.tokens)},{'train' if number < 300 else 'dev'}")
    Path("captions.csv").write_text("\n".join(rows))
    Path("gold.jsonl").write_text("".join(f"{to_line(gold)}\n" for gold in golds[300:]))
    vectors = zip(invented.KINDS, np.eye(len(invented.KINDS), dtype=int), strict=True)
    Path("glove.txt").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors))
    Path("mine.toml").write_text('classes = 5\nvectors = "glove.txt"\nepochs = 8')
    succeeding("data folder captions.csv --language eo --output data")
    succeeding("features data --extractor npz --from npz")
    return succeeding


@pytest.mark.slow
def test_untagged_captions_train_induced_and_give_linked_pictures(run, vlparse):
    run("train data --config mine.toml --output model")
    assert CHECKPOINT.read(Path("model"))["config"]["grammar"] == "induced"
    run("predict data --checkpoint model --output run")
    parses = [
        one for one in Run.open(Path("run")).parses() if sum(word in invented.WORDS["noun"] for word in one.tokens) == 2
    ]
    boxes = [[node.box.x1 for node in parse.scene_graph if node.box] for parse in parses]
    assert len(boxes) > 10
    assert boxes.count([0, 4]) > 0.7 * len(boxes)  # The first noun is on the left. By chance a quarter would be right.
    assert all(any(node.subject for node in parse.scene_graph) for parse in parses)
    run("export run --sentence 1 --output first.svg")
    status, _, errors = vlparse("train", "data", "--model", "paper", "--vectors", "glove.txt", "--output", "other")
    assert (status, "`induced`" in errors) == (1, True)


@pytest.mark.slow
def test_the_sweep_plots_each_condition_at_each_strength(run):
    run("data folder captions.csv --output english")  # The written rules need a language that the tagger takes.
    options = "--features data/features --config mine.toml --gold gold.jsonl --seeds 1 --output work --json"
    sweep = json.loads(run(f"does-vision-help english --sweep {options}"))["sweep"]
    assert [one["strength"] for one in sweep] == [0, 0.25, 0.5, 1]
    none, *_, full = ({name: own["dda"]["mean"] for name, own in one["figures"].items()} for one in sweep)
    assert none["true"] > 86
    assert CHECKPOINT.read(Path("work/checkpoints/prior-0-shuffled-photos-0"))["training"]["photo_use"] == "shuffled"
    assert full["true"] < none["true"] - 10  # English rules do harm here, which shows that they act.
    assert len(Path("work/sweep.csv").read_text().splitlines()) == 1 + 4 * 3
    assert all(f"{name} photos" in Path("work/sweep.svg").read_text() for name in none)
    configs = (CHECKPOINT.read(Path(f"work/checkpoints/prior-{one}-no-photos-0"))["config"] for one in (0, 1))
    assert [(one["tree_prior"], one["cue"]) for one in configs] == [(False, "rarity"), (True, "rarity")]
