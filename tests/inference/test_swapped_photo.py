"""The built-in caption whose parse changes when its photo is swapped for the mirror image."""

import numpy as np

from tests.formats.reading import read_parses
from vlparse_core import Parser
from vlparse_core.formats.by_suffix import each_pair
from vlparse_core.formats.photo import read_photo
from vlparse_core.shipped import ASSETS
from vlparse_core.structure import NodeType

ON_THE_LEFT = {"sample:portrait": "flag", "sample:portrait-mirrored": "rocket"}
PAIRS = [pair for pair in each_pair(ASSETS / "samples.jsonl") if pair.image in ON_THE_LEFT]
TREES = {tree.id: tree for tree in read_parses(ASSETS / "sample_trees.jsonl")}


def test_the_two_samples_are_mirror_images_with_one_caption_and_two_trees():
    photo, mirrored = map(read_photo, ON_THE_LEFT)
    assert np.abs(photo[:, ::-1].astype(int) - mirrored).mean() < 4  # JPEG's loss.
    one, other = PAIRS
    assert one.text == other.text
    assert np.not_equal(TREES[one.id].heads, TREES[other.id].heads).sum() == 1


def test_the_parse_changes_with_the_photo_and_is_right_for_each(detector):
    parser = Parser.load(device="cpu")
    parses = parser.parse_all(PAIRS)
    assert parses[0].heads != parses[1].heads
    for pair, parse in zip(PAIRS, parses, strict=True):
        labels = {node.id: node.label for node in parse.scene_graph}
        said = [node for node in parse.scene_graph if node.type == NodeType.RELATIONSHIP and "left" in node.label]
        assert [(labels[node.subject], labels[node.object]) for node in said] == [(ON_THE_LEFT[pair.image], "woman")]
        assert parse.heads == TREES[pair.id].heads
    assert sum(bool(parse.reattachments) for parse in parses) == 1  # The words alone favour one of the two trees.
