"""What visitors try in their first minute, with the real detector."""

import json

import pytest

from vlparse_core import Parser
from vlparse_core.structure import Box, NodeType


def objects(parse):
    return [node for node in parse.scene_graph if node.type == NodeType.OBJECT]


def coco(data, number):
    return data / "coco_sample" / "val2017" / f"{number:012}.jpg"


@pytest.mark.parametrize(
    ("text", "unsupported"),
    [
        ("a bus", ["bus"]),
        ("a dog", ["dog"]),
        ("an animal", []),
        ("a cat with green eyes", []),
        ("a cat with red eyes", ["red"]),
        ("a brown cat", []),
        ("a white cat", ["white"]),
        ("two cats", ["two"]),
        ("a cat with no hat", ["hat"]),
    ],
)
def test_the_cat_sample_says_no_to_what_it_does_not_show(detector, parser, text, unsupported):
    parse = parser.parse("sample:cat", text, score=False)
    assert [node.label for node in parse.scene_graph if node.is_unsupported] == unsupported


def test_truer_captions_of_the_cat_score_higher(detector, siglip, parser):
    texts = "A cat with green eyes.", "A cat with red eyes.", "A bus on a street."
    green, red, bus = (parser.parse("sample:cat", text).score for text in texts)
    assert 1 > green > 0.5 > bus + 0.4
    assert green - 0.1 > red > bus


def test_a_model_without_the_text_tower_gives_no_support_and_no_score(detector, word_vectors):
    parse = Parser.load("label-free", "cpu").parse("sample:cat", "A cat with green eyes.")
    assert objects(parse)[0].box
    assert {parse.score, *(node.support for node in parse.scene_graph)} == {None}


@pytest.mark.parametrize(
    ("photo", "text", "index"),
    [
        *((555705, text, 0) for text in ("the left cat", "the cat on the left")),
        *((555705, text, -1) for text in ("the right cat", "the cat on the right")),
        (41888, "the leftmost bird", 0),
        (41888, "the rightmost bird", -1),
        *((386912, text, 0) for text in ("a woman", "me", "A woman looks at me.")),
    ],
)
def test_the_box_is_that_of_cocos_instance_counted_from_the_left(detector, parser, data, photo, text, index):
    truth = json.loads((data / "coco_sample/annotations/instances_val2017.json").read_text(encoding="utf-8"))
    kinds = {one["id"] for one in truth["categories"] if one["name"] in ("cat", "bird", "person")}
    boxes = sorted(
        one["bbox"] for one in truth["annotations"] if one["image_id"] == photo and one["category_id"] in kinds
    )
    x, y, width, height = boxes[index]
    assert (
        objects(parser.parse(coco(data, photo), text, score=False))[0].box.iou(Box(x, y, x + width, y + height)) > 0.5
    )
