import json

import pytest

from vlparse_core.structure import Box, Scene, SceneObject, SceneRelationship

MAN, HAT = {"x": 10, "y": 20, "w": 30, "h": 60}, {"x": 15, "y": 20, "w": 10, "h": 5}
GQA = {
    "width": 200,
    "height": 100,
    "objects": {
        "1": MAN | {"name": "man", "attributes": ["tall"], "relations": [{"name": "wearing", "object": "2"}]},
        "2": HAT | {"name": "hat", "attributes": [], "relations": []},
    },
}
OBJECTS = [MAN | {"object_id": 1, "names": ["Man"], "merged_object_ids": [3]}, HAT | {"object_id": 2, "names": ["hat"]}]
WHOLE = {
    "scene_graphs": {
        "objects": [OBJECTS[0] | {"attributes": ["tall "]}, OBJECTS[1]],
        "relationships": [{"predicate": "WEARING", "subject_id": 1, "object_id": 2}] * 2,
    }
}
APART = {
    "objects": {"objects": OBJECTS},
    "attributes": {"attributes": [OBJECTS[0] | {"attributes": ["tall"]}, OBJECTS[1]]},
    "relationships": {
        "relationships": [
            {"predicate": "wearing", "subject": MAN | {"object_id": 3, "name": "guy"}, "object": OBJECTS[1]}
        ]
    },
}


def expected(photo):
    objects = SceneObject("1", "man", Box(10, 20, 40, 80), ("tall",)), SceneObject("2", "hat", Box(15, 20, 25, 25))
    return Scene(str(photo), objects, (SceneRelationship("1", "wearing", "2"),))


def texts(dataset, split):
    return [(pair.id, " ".join(pair.tokens)) for pair in dataset.pairs(split)]


@pytest.fixture
def gqa(put):
    put("train_sceneGraphs.json", {"5": GQA})
    put("val_sceneGraphs.json", {"6": GQA, "7": GQA})
    return [put(f"images/{photo}.jpg") for photo in (5, 6, 7)]


@pytest.fixture
def genome(put):
    put("image_data.json", [{"image_id": 5, "width": 200, "height": 100, "coco_id": 6}, {"image_id": 6}])
    put("scene_graphs.json", [{"image_id": photo} | WHOLE["scene_graphs"] for photo in (5, 6)])
    return [put("VG_100K/5.jpg"), put("VG_100K_2/6.jpg")]


def test_gqa_keeps_its_splits(imported, gqa):
    status, dataset, _ = imported("gqa")
    assert (status, dataset.splits) == (0, ("train", "dev"))
    assert dataset.scenes("train") + dataset.scenes("dev") == [expected(photo) for photo in gqa]


def test_captions_choose_the_photos_and_share_their_paths_with_the_scenes(imported, put, gqa):
    table = put("captions.csv", "image_id,caption\n6,A man\nimages/6.jpg,A hat\n8,A bus\n")
    status, dataset, said = imported("gqa", "--captions", table)
    assert (status, dataset.splits, texts(dataset, "dev")) == (3, ("dev",), [("6#0", "A man"), ("6#1", "A hat")])
    assert {pair.image for pair in dataset.pairs("dev")} == {scene.image for scene in dataset.scenes("dev")}
    assert "line 4: the photo '8' has no scene graph" in said
    assert "without a caption: 2 of 3" in said


def test_a_missing_photo_or_object_costs_nothing_else(imported, put, gqa):
    gqa[0].unlink()
    put("val_sceneGraphs.json", {"6": GQA, "7": GQA | {"objects": {"1": GQA["objects"]["1"]}}})
    status, dataset, said = imported("gqa")
    assert (status, [len(scene.objects) for scene in dataset.scenes("dev")]) == (3, [2, 1])
    assert "The photo '5' is not under" in said
    assert "'wearing' names 2" in said


@pytest.mark.parametrize("files", [WHOLE, APART, WHOLE | APART])
def test_visual_genome_in_one_file_or_three(imported, put, files):
    for name, content in files.items():
        put(f"{name}.json", [{"image_id": 5} | content])
    photo = put("VG_100K/5.jpg")
    status, dataset, _ = imported("genome")
    assert (status, dataset.scenes("train")) == (0, [expected(photo)])


def test_region_descriptions_are_the_captions_unless_others_are_given(imported, put, genome):
    put("region_descriptions.json", [{"id": 6, "regions": [{"phrase": "a tall man", "x": 1}, {"phrase": "hat"}]}])
    assert texts(imported("genome")[1], "train") == [("6#0", "a tall man"), ("6#1", "hat")]
    mine = put("mine.jsonl", '{"image": "5.jpg", "text": "A man"}')
    assert texts(imported("genome", "--captions", mine)[1], "train") == [("5#0", "A man")]


def test_coco_captions_join_by_coco_id_and_never_by_an_equal_number(imported, put, genome):
    images = [{"id": n, "file_name": f"{n:012}.jpg"} for n in (5, 6)]
    coco = put("coco.json", {"images": images, "annotations": [{"image_id": n, "caption": f"Bus {n}"} for n in (5, 6)]})
    status, dataset, _ = imported("genome", "--captions", coco)
    assert (status, texts(dataset, "train"), dataset.scenes("train")) == (0, [("5#0", "Bus 6")], [expected(genome[0])])
    coco.with_name("image_data.json").unlink()
    assert "image_data.json" in imported("genome", "--captions", coco)[2]


def test_boxes_are_scaled_from_the_size_in_image_data(imported, put, genome):
    put("VG_100K/5.jpg", (400, 200))
    scene, _ = imported("genome", "--split", "dev")[1].scenes("dev")
    assert scene.objects[0].box == Box(20, 40, 80, 160)


def test_each_command_refuses_the_other_ones_file(imported, put):
    assert "is not Visual Genome's" in imported("genome", source=put("a.json", {"5": GQA}))[2]
    assert "is not GQA's" in imported("gqa", source=put("a.json", [{"image_id": 5}]))[2]
    assert "--images" in imported("gqa", source=put("a.json", {"5": GQA}))[2]


def test_real_gqa(imported, data):
    status, dataset, _ = imported("gqa", source=data / "gqa_sample")
    photos = json.loads((data / "gqa_sample/val_sceneGraphs.json").read_text()).values()
    assert status == 0
    assert [len(scene.objects) for scene in dataset.scenes("dev")] == [len(photo["objects"]) for photo in photos]
