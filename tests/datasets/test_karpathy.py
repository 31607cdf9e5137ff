from pathlib import Path

import pytest

from vlparse_core.structure import Box

every_command = pytest.mark.parametrize("command", ["folder", "coco", "flickr"])


def image(name, split, *texts, **more):
    sentences = [{"raw": text, "tokens": text.lower().strip(".").split(), "sentid": 5} for text in texts]
    return {"filename": name, "split": split, "sentences": sentences, "imgid": 0, **more}


FLICKR = [image("11.jpg", "test", "A boy jumps.", "He flies."), image("12.jpg", "val", "A cat sleeps.")]
COCO = [
    image("COCO_val2014_7.jpg", "restval", "A dog.", filepath="val2014", cocoid=7),
    image("COCO_val2014_8.jpg", "test", "A cat.", filepath="val2014", cocoid=8),
    image("COCO_train2014_9.jpg", "train", "A bus.", filepath="train2014", cocoid=9),
]


def captions(dataset):
    return {split: [(pair.id, " ".join(pair.tokens)) for pair in dataset.pairs(split)] for split in dataset.splits}


@every_command
@pytest.mark.parametrize("name", ["dataset_flickr30k.json", "dataset.json"])
@pytest.mark.parametrize("names_the_file", [False, True])
def test_every_command_reads_the_captions_with_their_splits(imported, put, command, name, names_the_file):
    photo, _, _ = put("images/11.jpg"), put("images/12.jpg"), put("readme.txt", "From the authors")
    file = put(name, {"images": FLICKR, "dataset": "flickr30k"})
    status, dataset, _ = imported(command, source=file if names_the_file else file.parent)
    assert (status, dataset.pairs("test")[0].image) == (0, str(photo))
    assert captions(dataset) == {
        "dev": [("12#0", "A cat sleeps .")],
        "test": [("11#0", "A boy jumps ."), ("11#1", "He flies .")],
    }


@every_command
@pytest.mark.parametrize("folder", [None, "all"])
def test_restval_trains_and_filepath_only_chooses_among_photos_of_one_name(imported, put, command, folder):
    photos = [str(put(f"{folder or one['filepath']}/{one['filename']}")) for one in COCO]
    if not folder:
        put("resized/COCO_val2014_7.jpg")
    put("dataset_coco.json", {"images": COCO, "dataset": "coco"})
    status, dataset, _ = imported(command)
    found = {split: [pair.image for pair in dataset.pairs(split)] for split in dataset.splits}
    assert (status, found) == (0, {"train": [photos[0], photos[2]], "test": [photos[1]]})


@pytest.mark.parametrize(("command", "first"), [("coco", "COCO_val2014_8#0"), ("flickr", "11#0")])
def test_of_the_files_that_ship_together_a_command_takes_its_own(imported, put, command, first):
    for one in FLICKR + COCO:
        put(f"images/{one['filename']}")
    put("dataset_coco.json", {"images": COCO}), put("dataset_flickr8k.json", {"images": FLICKR})
    assert imported(command)[1].pairs("test")[0].id == first
    assert "dataset_coco.json, dataset_flickr8k.json. Choose with --captions" in imported("folder")[2]


def test_coco_takes_the_captions_alone_or_with_the_boxes_of_its_instances(imported, put):
    put("dataset_coco.json", {"images": COCO[:1]})
    assert [(pair.id, pair.image) for pair in imported("coco")[1].pairs("train")] == [("COCO_val2014_7#0", None)]
    put("val2014/COCO_val2014_7.jpg")
    instances = {
        "images": [{"id": 7, "file_name": "COCO_val2014_7.jpg"}],
        "annotations": [{"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4]}],
        "categories": [{"id": 1, "name": "dog"}],
    }
    status, dataset, _ = imported("coco", "--instances", put("instances.json", instances))
    assert (status, dataset.scenes("train")[0].objects[0].box) == (0, Box(1, 2, 4, 6))


def test_coco_ids_join_the_captions_to_visual_genome(imported, put):
    put("70.jpg"), put("image_data.json", [{"image_id": 70, "coco_id": 8, "width": 200, "height": 100}])
    put("scene_graphs.json", [{"image_id": 70, "objects": []}])
    status, dataset, _ = imported("genome", "--captions", put("dataset_coco.json", {"images": COCO}))
    assert (status, captions(dataset)) == (0, {"test": [("70#0", "A cat .")]})


@every_command
def test_a_bad_image_or_sentence_is_listed_and_tokens_stand_in_for_a_missing_text(imported, put, command):
    put("1.jpg"), put("2.jpg")
    sentences = [{"raw": ["x"]}, {"tokens": ["a", "dog"]}, {"raw": " "}]
    images = [image("1.jpg", "val") | {"sentences": sentences}, image("2.jpg", "val"), {"sentences": []}, FLICKR[0]]
    put("dataset.json", {"images": images})
    status, dataset, said = imported(command)
    assert (status, [pair.tokens for pair in dataset.pairs("dev")]) == (3, [("a", "dog")])
    for part in ("1, sentence 1: `raw`", "1, sentence 3: The caption is empty", "2: it has no", "3: `filename`"):
        assert f"dataset.json, image {part}" in said
    assert "'11.jpg' is not under" in said


@every_command
def test_a_failed_download_is_named(imported, put, command):
    put("11.jpg"), put("dataset_coco.json", "")
    status, _, said = imported(command)
    assert (status, "dataset_coco.json is not JSON" in said) == (1, True)


def test_an_earlier_import_inside_the_source_is_no_rival_of_a_dataset_json(imported, put):
    put("11.jpg"), put("12.jpg")
    output = put("dataset.json", {"images": FLICKR}).with_name("ours")
    assert [imported("folder", output=output)[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("folder", "captions.csv", "image,caption\n11.jpg,Mine"),
        ("flickr", "a.token.txt", "11.jpg#0\tMine"),
        (
            "coco",
            "captions.json",
            {"images": [{"id": 1, "file_name": "11.jpg"}], "annotations": [{"image_id": 1, "caption": "Mine"}]},
        ),
    ],
)
def test_a_layouts_own_file_comes_first_and_the_other_is_mentioned(imported, put, command, name, content):
    put("11.jpg"), put(name, content), put("dataset_flickr8k.json", {"images": FLICKR})
    status, dataset, said = imported(command)
    assert (status, captions(dataset)) == (0, {"train": [("11#0", "Mine")]})
    assert "Passed over dataset_flickr8k.json" in said


def test_the_images_may_be_saved_on_their_own(imported, put):
    put("11.jpg"), put("12.jpg"), put("mine.json", FLICKR)
    assert [Path(pair.image).name for pair in imported("folder")[1].pairs("test")] == ["11.jpg"] * 2
