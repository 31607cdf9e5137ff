"""What holds for every dataset layout, and the registry with a layout from outside the package."""

import re
import sys
from pathlib import Path

import pytest

from vlparse_core.structure import Box

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
_ENTRY = {"image": {"width": 200, "height": 100}}


def conllu(photo, name):
    return f"# sent_id = {name}\n# image = {photo}.jpg\n1\tHi\t_\t_\t_\t_\t0\t_\t_\t_\n\n"


# A command, and its file with a caption or a scene for each of some photos.
LAYOUTS = {
    "folder a.csv": lambda photos: "".join(f"{one}.jpg,Hi\n" for one in photos),
    "folder dataset.json": lambda photos: {"images": [{"filename": one, "sentences": ["Hi"]} for one in photos]},
    "flickr a.token.txt": lambda photos: "".join(f"{one}.jpg#0\tHi\n" for one in photos),
    "flickr results.csv": lambda photos: "image_name|comment\n" + "".join(f"{one}.jpg|Hi\n" for one in photos),
    "coco captions.json": lambda photos: {
        "images": [{"id": one, "file_name": f"{one}.jpg"} for one in photos],
        "annotations": [{"image_id": one, "caption": "Hi"} for one in photos],
    },
    "gqa sceneGraphs.json": lambda photos: {one: {"width": 200, "height": 100, "objects": {}} for one in photos},
    "genome scene_graphs.json": lambda photos: [{"image_id": one, "objects": []} for one in photos],
    "vlparse vlparse.json": lambda photos: {
        one: _ENTRY | {"sentence": {one: {"text": "Hi", "pos": ["UH"], "dephead": [0]}}} for one in photos
    },
    "conllu a.conllu": lambda photos: "".join(conllu(one, one) for one in photos),
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


@pytest.fixture
def photos_of(imported, put):
    def run(layout, names):
        command, file = layout.split()
        put(file, LAYOUTS[layout](names))
        status, dataset, said = imported(command)
        rows = [row for split in (dataset.splits if dataset else ()) for row in dataset.pairs(split)]
        rows += [scene for split in (dataset.splits if dataset else ()) for scene in dataset.scenes(split)]
        return status, {Path(row.image).name for row in rows}, said

    return run


@every_layout
def test_a_file_that_is_no_photo_is_listed_once_and_left_out(photos_of, put, layout):
    put("good.jpg"), put("page.jpg", "<html><body>404 Not Found</body></html>"), put("empty.jpg", "")
    status, photos, said = photos_of(layout, ["page", "good", "empty"])
    assert (status, photos, "2 of the inputs failed" in said) == (3, {"good.jpg"}, True)
    assert [f"{name}.jpg: This file is not a photo" in said for name in ("page", "empty")] == [True] * 2


@every_layout
def test_with_no_real_photo_nothing_is_imported(photos_of, put, layout):
    put("text.jpg", "Words")
    status, _, said = photos_of(layout, ["text"])
    assert (status, "text.jpg: This file is not a photo" in said) == (1, True)


def test_a_photo_is_not_decoded_at_import(photos_of, put):
    photo = put("cut.png", (2000, 1000))
    photo.write_bytes(photo.read_bytes()[:100])
    assert photos_of("folder dataset.json", ["cut"])[:2] == (0, {"cut.png"})


@every_layout
@pytest.mark.parametrize(("stated", "on_disk"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_a_photo_is_found_in_either_unicode_form(photos_of, put, layout, stated, on_disk):
    put(f"{on_disk}.jpg")
    assert photos_of(layout, [stated])[:2] == (0, {f"{on_disk}.jpg"})


def test_ids_splits_and_columns_that_differ_only_in_form_are_one(imported, put):
    put("a.jpg"), put("b.jpg")
    put("a.csv", f"id,image,{DECOMPOSED},split\n{COMPOSED},a,One,{COMPOSED}\n{DECOMPOSED},b,Two,{DECOMPOSED}")
    status, dataset, _ = imported("folder", "--caption-column", COMPOSED)
    assert (status, dataset.splits) == (0, (COMPOSED,))
    assert [pair.id for pair in dataset.pairs(COMPOSED)] == ["a#0", "b#0"]


def test_sentence_ids_that_differ_only_in_form_are_repeated(imported, put):
    put("a.jpg"), put(f"{DECOMPOSED}-dev.conllu", conllu("a", COMPOSED) + conllu("a", DECOMPOSED))
    assert [pair.id[-5:] for pair in imported("conllu", "--prefix", COMPOSED)[1].pairs("dev")] == ["dev-1", "dev-2"]


def test_captions_meet_a_scene_graph_in_either_form(imported, put):
    put(f"{COMPOSED}.jpg"), put("sceneGraphs.json", LAYOUTS["gqa sceneGraphs.json"]([DECOMPOSED]))
    status, dataset, _ = imported("gqa", "--captions", put("a.csv", "https://photos.example/caf%C3%A9.jpg?w=9,Hi"))
    assert (status, len(dataset.pairs("train")), len(dataset.scenes("train"))) == (0, 1, 1)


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
