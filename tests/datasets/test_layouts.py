"""The registry of layouts, through the command line, with a layout from outside the package."""

import re
import sys
from pathlib import Path

import pytest

from vlparse_core.structure import Box

PLUGIN = """
import json

def read(source):
    yield from json.loads((source / "rows.json").read_text())

def by_path(source):
    for photo in source.parent.glob("elsewhere/*.jpg"):
        yield {"image": photo, "text": photo.stem}
"""
TREE = {"tokens": ["Dogs", "run"], "heads": [2, 0]}


@pytest.fixture
def plugin(install_plugin):
    return install_plugin(PLUGIN, {"vlparse.layouts": {"toy": "read", "by-path": "by_path"}})


def test_an_outside_layout_gives_captions_photos_splits_and_gold(plugin, imported, put):
    first, second = put("a.jpg"), put("photos/b.jpg")
    aligned = [{"type": "object", "boxes": [[0, 0, 9, 9]]}, None]
    rows = [
        {"image": "a.jpg", "text": "A dog runs.", "split": "train"},
        {"image": "b", "caption": "Grass", "split": "val"},
        {"image": "b", **TREE, "alignments": aligned},
    ]
    put("rows.json", rows)
    status, dataset, _ = imported("toy")
    assert (status, dataset.splits, dataset.gold("train")) == (0, ("train", "dev"), [])
    assert [(one.id, one.tokens, Path(one.image)) for split in dataset.splits for one in dataset.pairs(split)] == [
        ("a#0", ("A", "dog", "runs", "."), first),
        ("b#0", ("Grass",), second),
        ("b#1", ("Dogs", "run"), second),
    ]
    (gold,) = dataset.gold("dev")
    assert (gold.id, Path(gold.image), gold.heads) == ("b#1", second, (2, 0))
    assert gold.alignment(1).boxes == (Box(0, 0, 9, 9),)


def test_an_outside_layout_needs_no_photos_and_takes_the_usual_options(plugin, imported, put):
    put("rows.json", [{"id": 7, **TREE}, {"id": "x", "text": "Hi"}])
    status, dataset, _ = imported("toy", "--split", "test")
    assert (status, [(pair.id, pair.image) for pair in dataset.pairs("test")]) == (0, [("7", None), ("x", None)])
    assert [gold.id for gold in dataset.gold("test")] == ["7"]


def test_a_photo_may_lie_outside_the_source(plugin, imported, put, tmp_path, monkeypatch):
    put("a.txt", ""), put("../elsewhere/dog.jpg")
    monkeypatch.chdir(tmp_path)
    (pair,) = imported("by-path", source="source")[1].pairs("train")
    assert Path(pair.image) == tmp_path / "elsewhere/dog.jpg"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"image": "a.jpg"}, "caption 2: it has no `text` and no `tokens`"),
        ({"text": "Hi"}, "caption 2: it lacks the `image`"),
        ({"image": "lost.jpg", "text": "Hi"}, "'lost.jpg' is not under"),
        ({"image": "a.jpg", "text": "Hi", "heads": [0]}, "caption 2: `tokens`"),
        ({"image": "a.jpg", **TREE, "heads": [2, 1]}, "cycle"),
        (["a.jpg", "Hi"], "not an object"),
    ],
)
def test_a_bad_caption_is_listed_and_costs_no_other(plugin, imported, put, row, cause):
    put("a.jpg"), put("rows.json", [{"image": "a.jpg", "text": "Good"}, row])
    status, dataset, said = imported("toy")
    assert (status, len(dataset.pairs("train")), cause in said) == (3, 1, True)


def test_a_source_that_the_layout_refuses_is_named(plugin, imported, put):
    assert "There is no file or folder" in imported("toy")[2]
    put("rows.json", "Words")
    status, _, said = imported("toy")
    assert (status, "source: Expecting value" in said) == (1, True)


def test_help_lists_an_outside_layout_without_importing_it(plugin, vlparse):
    vlparse("--help"), vlparse("data", "toy", "--help")
    assert re.search(rf"toy +Import a dataset with {plugin}:read", vlparse("data", "--help")[1])
    assert plugin not in sys.modules


def test_an_unknown_layout_lists_the_known_ones(plugin, imported):
    status, _, said = imported("yolo")
    assert (status, {"folder", "conllu", "toy", "stats"} <= set(re.findall(r"\w+", said))) == (2, True)


def test_a_layout_takes_only_its_own_options(imported):
    assert [imported(*given)[0] for given in (("flickr", "--seed", 1), ("coco", "--prefix", "a"))] == [2, 2]
