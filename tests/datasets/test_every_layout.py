"""What holds for every dataset layout."""

from pathlib import Path

import pytest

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
