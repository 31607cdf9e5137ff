import json

import pytest

from vlparse_core import VlparseError
from vlparse_core.interchange.boxes import ProposalFile

BOXES = {"9": (), "139": ((1, 2, 30, 40), (5, 6, 70, 80.5)), "285": ((0, 0, 9, 9),)}
RECORDS = [{"boxes": boxes, "image_id": int(name)} for name, boxes in BOXES.items()]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("content", [BOXES, RECORDS], ids=["by id", "array"])
def test_every_layout_gives_each_photo_its_boxes(written, content, indent):
    problems = []
    file = ProposalFile(written("boxes.json", json.dumps(content, indent=indent)), problems)
    found = {name: file.of(f"/val2014/COCO_val2014_{name:0>12}.jpg").boxes for name in BOXES}
    assert (found, file.of("7.jpg"), problems) == (BOXES, None, [])


@pytest.mark.parametrize("bad", [[[1, 2, 3]], None, "none"])
def test_a_bad_photo_of_the_authors_layout_costs_no_other(written, bad):
    problems = []
    file = ProposalFile(written("boxes.json", {"7": bad} | BOXES), problems)
    assert (file.of("7"), file.of("285").boxes, len(problems)) == (None, BOXES["285"], 1)
    assert "boxes.json, photo '7': `boxes" in problems[0]


def test_a_file_that_is_cut_short_is_refused_with_its_line(written):
    with pytest.raises(VlparseError, match=r"boxes\.json: This is not JSON.* line 3"):
        ProposalFile(written("boxes.json", '{\n"9": [],\n"139": [[1, 2'), [])


@pytest.mark.parametrize(
    "name",
    ["my cafe\u0301", "https://example.org/my%20caf%C3%A9.jpg?v=2", "/data/upload/1/0a1b2c3d-my_caf\u00e9.jpg"],
)
def test_a_photo_is_found_as_another_machine_named_it(written, name):
    file = ProposalFile(written("boxes.json", BOXES | {name: [[1, 1, 2, 2]]}), [])
    assert file.of("/val/my caf\u00e9.jpg").boxes == ((1, 1, 2, 2),)


def test_two_uploads_of_one_name_are_not_guessed_between(written):
    uploads = {f"/data/upload/1/{digit * 8}-dog.jpg": [[0, 0, 5, int(digit)]] for digit in "12"}
    assert ProposalFile(written("boxes.json", uploads), []).of("/val/dog.jpg") is None
