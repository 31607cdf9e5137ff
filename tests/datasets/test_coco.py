import json

import pytest

from vlparse_core.structure import Box, Scene, SceneObject

IMAGES = [{"id": n, "file_name": f"{n:012}.jpg", "width": 200, "height": 100} for n in (7, 9)]
CAPTIONS = [
    {"id": 1, "image_id": 9, "caption": "A cat\nsleeps. "},
    {"id": 2, "image_id": 7, "caption": "A dog's ball."},
    {"id": 3, "image_id": 7, "caption": "Two dogs"},
]
DOG = {"id": 50, "image_id": 7, "category_id": 18, "bbox": [10, 20, 30.5, 40], "segmentation": [[1, 2]]}
INSTANCES = {"images": IMAGES, "annotations": [DOG], "categories": [{"id": 18, "name": "dog"}]}


@pytest.fixture
def captions(put):
    put("annotations/instances_val2017.json", INSTANCES)
    return put("annotations/captions_val2017.json", {"images": IMAGES, "annotations": CAPTIONS})


@pytest.fixture
def photos(put):
    return [str(put(f"val2017/{image['file_name']}")) for image in IMAGES]


@pytest.mark.parametrize("up", [0, 1, 2])
def test_the_file_its_folder_or_the_whole_download_may_be_named(imported, captions, photos, up):
    status, dataset, _ = imported("coco", source=[captions, *captions.parents][up])
    assert (status, dataset.splits) == (0, ("dev",))
    assert [(pair.id, " ".join(pair.tokens), pair.image) for pair in dataset.pairs("dev")] == [
        ("000000000007#0", "A dog 's ball .", photos[0]),
        ("000000000007#1", "Two dogs", photos[0]),
        ("000000000009#0", "A cat sleeps .", photos[1]),
    ]
    dog = SceneObject("50", "dog", Box(10, 20, 40.5, 60))
    assert dataset.scenes("dev") == [Scene(photos[0], (dog,)), Scene(photos[1], ())]


def test_boxes_follow_a_scaled_photo_and_leave_a_turned_one(imported, put, captions, photos):
    put("val2017/000000000007.jpg", (100, 50))
    put("val2017/000000000009.jpg", (100, 200))
    status, dataset, said = imported("coco")
    assert [thing.box for scene in dataset.scenes("dev") for thing in scene.objects] == [Box(5, 10, 20.25, 30)]
    assert (status, len(dataset.pairs("dev")), len(dataset.scenes("dev"))) == (3, 3, 1)
    assert "is 100 × 200, but its boxes are for 200 × 100" in said


def test_without_photos_the_captions_stand_alone(imported, captions):
    status, dataset, said = imported("coco", "--split", "train")
    assert (status, [pair.image for pair in dataset.pairs("train")], dataset.scenes("train")) == (0, [None] * 3, [])
    assert "--images" in said
    assert "captions alone" in dataset.note
    assert dataset.note in said


def test_a_named_folder_without_the_photos_is_refused(imported, captions):
    status, _, said = imported("coco", "--images", captions.parent)
    assert status == 1
    assert "Found none of the photos" in said


def test_a_split_whose_photos_were_not_downloaded_is_passed_over(imported, put, photos, captions):
    other = {"images": [{"id": 1, "file_name": "1.jpg"}], "annotations": [{"image_id": 1, "caption": "A bus"}]}
    put("annotations/captions_train2017.json", other)
    status, dataset, said = imported("coco")
    assert (status, dataset.splits) == (0, ("dev",))
    assert "Passed over captions_train2017.json" in said


def test_bad_annotations_are_listed_and_cost_no_other(imported, put, photos):
    bad = [{"image_id": 8, "caption": "Lost"}, {"image_id": 7, "caption": " "}, {"image_id": 7}]
    path = put("mine.json", {"images": IMAGES, "annotations": bad + CAPTIONS})
    boxes = [DOG | {"category_id": 3}, DOG | {"bbox": [1, 2, -3, 4]}, DOG]
    instances = put("boxes.json", INSTANCES | {"annotations": boxes})
    status, dataset, said = imported("coco", "--instances", instances, "--split", "test", source=path)
    assert (status, len(dataset.pairs("test")), len(dataset.scenes("test")[0].objects)) == (3, 3, 1)
    for part in ("1: `image_id` is 8", "2: The caption is empty", "3: it has neither", "1: `category_id`", "2: `bbox"):
        assert f"annotation {part}" in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (INSTANCES, "has no captions"),
        ([{"image_id": 7, "caption": "A dog"}], "is not COCO's"),
        ({"images": [IMAGES[0], IMAGES[1] | {"id": 7}], "annotations": CAPTIONS}, "two images have the id 7"),
        ('{"images": [', "is not JSON"),
    ],
)
def test_another_kind_of_file_is_named_as_such(imported, put, content, message):
    status, _, said = imported("coco", source=put("a.json", content))
    assert status == 1
    assert message in said


def test_real_captions_and_instances(imported, data):
    status, dataset, _ = imported("coco", source=data / "coco_sample")
    boxes = json.loads((data / "coco_sample/annotations/instances_val2017.json").read_text())["annotations"]
    assert (status, len(dataset.pairs("dev"))) == (0, 250)
    assert sum(len(scene.objects) for scene in dataset.scenes("dev")) == len(boxes)
    status, dataset, _ = imported("coco", source=data / "coco_captions")
    assert (status, len({pair.id for pair in dataset.pairs("dev")}), dataset.scenes("dev")) == (0, 23_128, [])
