import json

import pytest

from vlparse_core.interchange.records import parse_of_record
from vlparse_core.structure import Box

TEXT = "a brown dog sits on grass."
LINE = {"image": "dog.png", "text": TEXT}
FOUND = {"a brown dog": Box(10, 10, 50, 50), "grass": Box(0, 40, 100, 100)}
FLORENCE = {"<CAPTION_TO_PHRASE_GROUNDING>": {"bboxes": list(FOUND.values()), "labels": list(FOUND)}}
KOSMOS = [["a brown dog", [0, 11], [[0.05, 0.1, 0.25, 0.5]]], ["grass", [20, 25], [[0, 0.4, 0.5, 1]]]]
PROMPTED = [[phrase, [start + 12, end + 12], boxes] for phrase, (start, end), boxes in KOSMOS]


def qwen(across=1, down=1):
    boxes = {name: [a * across, b * down, c * across, d * down] for name, (a, b, c, d) in FOUND.items()}
    return f"```json\n{json.dumps([{'bbox_2d': box, 'label': name} for name, box in boxes.items()], indent=1)}\n```"


def boxes(parse):
    return {node.label: node.box for node in parse.scene_graph}


@pytest.mark.parametrize(
    "content",
    [
        LINE | FLORENCE,
        {"image": "dog.png", "prompt": f"<CAPTION_TO_PHRASE_GROUNDING>{TEXT}", "result": FLORENCE},
        {"id": "dog#0"} | FLORENCE,
        {"image": "dog.png"} | FLORENCE,
        FLORENCE,
        LINE | {"entities": KOSMOS},
        LINE | {"entities": PROMPTED},
        [TEXT, KOSMOS],
        LINE | {"prompt": 'Answer as {"bbox_2d": …}', "output": [qwen(5, 10)]},
        LINE | {"response": qwen(0.5, 0.5), "input_width": 100, "input_height": 50},
        LINE | {"response": qwen(), "model": "Qwen/Qwen2.5-VL-7B-Instruct"},
        LINE | {"response": qwen(20, 20), "width": 4000, "height": 2000},
        qwen(5, 10),
    ],
)
def test_a_model_s_own_output_gives_its_boxes_in_the_photo_s_pixels(imported, written, content):
    _, said, (parse, _) = imported(written("theirs.jsonl", content))
    assert (boxes(parse), "1 of the inputs failed" in said) == (FOUND, True)  # The other caption has no prediction.


def test_qwen_s_boxes_that_fit_both_versions_need_the_option(imported, written):
    file = written("theirs.jsonl", LINE | {"response": qwen()})
    status, said, parses = imported(file)
    assert (status, parses, "--units 0-1000 for Qwen3-VL" in said) == (1, None, True)
    assert boxes(imported(file, "--units", "0-1000")[2][0])["grass"] == Box(0, 4, 20, 10)
    _, said, (parse, _) = imported(file, "--units", "pixels")
    assert (boxes(parse), "resized input" in said) == (FOUND, True)


def test_an_answer_that_is_cut_short_keeps_its_whole_detections(imported, written):
    _, said, (parse, _) = imported(written("theirs.jsonl", LINE | {"response": qwen(5, 10)[:-20]}))
    assert (list(boxes(parse)), "span 2" in said, "cut short" in said) == (["a brown dog"], True, True)


def test_an_output_without_its_caption_needs_a_dataset(imported, written):
    status, said, _ = imported(written("theirs.json", FLORENCE), onto=())
    assert (status, "Add its `text`" in said) == (1, True)


def test_an_outside_model_may_return_such_output():
    assert boxes(parse_of_record({"entities": KOSMOS}, TEXT[:-1].split(), (200, 100))) == FOUND
