import json
from dataclasses import replace

import pytest

from vlparse_core.formats.vlparse_json import write_vlparse_json
from vlparse_core.structure import Box


def entry(coco_id=None, vg_id=None, **sentences):
    dog = {"label": "object", "start": 2, "end": 5, "text": "dog", "alignment": ["1"]}
    good = {"text": "A dog", "pos": ["DT", "NN"], "dephead": [2, 0], "span": {"1": dog}}
    return {
        "image": {"coco_id": coco_id, "vg_id": vg_id, "width": 200, "height": 100},
        "box": {"1": {"x": 10, "y": 10, "width": 40, "height": 50, "label": "puppy", "attribute": "small;wet"}},
        "relationship": {},
        "sentence": {"0": good} | {key: good | changes for key, changes in sentences.items()},
    }


def test_photos_are_found_by_either_id_and_split_in_halves(imported, put):
    put("vlparse.json", {"42": entry(42), "43": entry(43, 7)})
    put("VG_100K/42.jpg")  # Visual Genome's 42 is not COCO's.
    photos = {"42#0": put("val2014/COCO_val2014_000000000042.jpg"), "43#0": put("VG_100K/7.jpg", (100, 50))}
    status, dataset, said = imported("vlparse")
    gold = {parse.id: parse for split in ("dev", "test") for parse in dataset.gold(split)}
    assert (status, dataset.splits) == (0, ("dev", "test"))
    assert {name: parse.image for name, parse in gold.items()} == {name: str(path) for name, path in photos.items()}
    assert [gold[name].alignment(2).boxes for name in photos] == [(Box(20, 10, 100, 60),), (Box(10, 5, 50, 30),)]
    (pair,), (scene,), (parse,) = dataset.pairs("dev"), dataset.scenes("dev"), dataset.gold("dev")
    assert (pair.id, pair.image, scene.image) == (parse.id, parse.image, parse.image)
    assert scene.objects[0].attributes == ("small", "wet")
    assert "no real file could be checked" in said


def test_a_bad_sentence_or_missing_photo_costs_no_other(imported, put):
    put("000000000042.jpg")
    path = put("test.json", {"42": entry(42, bad={"dephead": [2, 1]}), "43": entry(43)})
    status, dataset, said = imported("vlparse", source=path)
    assert (status, [parse.id for parse in dataset.gold("test")]) == (3, ["42#0"])
    assert "sentence bad: The heads form a cycle" in said
    assert "photo 43: no photo called 000000000043" in said


def test_without_photos_the_gold_is_in_the_stated_pixels(imported, put):
    put("vlparse.json", {"42": entry(42)})
    status, dataset, _ = imported("vlparse")
    (gold,) = dataset.gold("dev")
    assert (status, gold.image, gold.alignment(2).boxes) == (0, None, (Box(20, 10, 100, 60),))


@pytest.mark.parametrize("name", ["my dog.png", "000000000042.jpg", "VG_100K/42.jpg"])
def test_gold_survives_export_import_and_export(imported, put, dog_parse, tmp_path, name):
    gold, first, second = replace(dog_parse, image=str(put(name))), put("vlparse.json", ""), tmp_path / "again.json"
    assert write_vlparse_json(first, [gold]) == []
    _, dataset, _ = imported("vlparse")
    (back,) = dataset.gold("dev")
    assert replace(back, alignments=gold.alignments, boxed_phrases=None) == gold
    assert [back.alignment(token).boxes for token in range(1, 8)] == [one.boxes for one in gold.alignments]
    assert write_vlparse_json(second, [back], dataset.scenes("dev")) == []
    assert json.loads(second.read_text()) == json.loads(first.read_text())
