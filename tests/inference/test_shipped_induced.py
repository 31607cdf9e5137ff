"""The shipped `induced` checkpoint, and its recipe on real captions. Floors use dev."""

import csv

import pytest

from benchmarks.trees import tree_figures
from vlparse_core import Parser, VlparseError
from vlparse_core.graphs.reader import rewrite
from vlparse_core.structure import Constraints, Pair
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.syntax.word_classes import role_of
from vlparse_core.training.recipe import PRESETS
from vlparse_core.training.trainer import train_vlgae

# DDA, and the most calibration error. They measure 74.0 and 2.2, and 67.6 and 3.5. A chain has under 35.
FLOORS = {"flickr/dev.conllu": (73.5, 2.7), "coco_trees/dev.conllx": (67, 4)}


@pytest.fixture(scope="module")
def induced():
    return Parser.load("induced", "cpu")


def statements(parse):
    names = {node.id: node.label for node in parse.scene_graph}
    nodes = (node for node in parse.scene_graph if node.arguments)
    return [" ".join((names[one.arguments[0]], one.label, *map(names.get, one.arguments[1:]))) for one in nodes]


def test_it_has_the_settings_of_its_preset(induced):
    assert induced.config == PRESETS["induced"].model


def test_a_caption_gets_its_tree_and_graph_and_a_paragraph_one_for_each_sentence(induced):
    parse = induced.parse(None, "A woman in a red jacket is riding a horse. Two dogs run through the snow.")
    assert parse.heads[:11] == (2, 8, 2, 6, 6, 3, 8, 0, 10, 8, 8)
    assert statements(parse) == [
        "woman in jacket",
        "jacket red",
        "woman riding horse",
        "dogs two",
        "dogs run through snow",
    ]


def test_a_wish_changes_the_tree_and_the_graph(induced):
    parse = induced.what_if(None, "A man holds a dog in a hat", Constraints(forced=((3, 5), (3, 6))))
    assert statements(parse) == ["man holds dog", "man in hat"]


def test_the_rules_of_english_do_not_rewrite_its_classes(induced):
    with pytest.raises(VlparseError, match="head and tag"):
        rewrite(induced.parse(None, "A dog runs."))


@pytest.mark.parametrize("name", FLOORS)
def test_trees_from_words_alone_reach_their_floor_and_are_calibrated(data, induced, name):
    figures = tree_figures(data / name, induced)
    assert figures.rates["dda"].percent >= FLOORS[name][0]
    assert figures.calibration.error <= FLOORS[name][1]


def test_german_captions_give_german_words_their_roles(data, tmp_path, cpu):
    with (data / "flickr_german" / "captions.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["split"] == "train"]
    pairs = [Pair(tokens=tokenise(row["caption"])) for row in rows[:3000]]
    train_vlgae(pairs, PRESETS["induced-words"].in_language("de"), None, None, tmp_path / "model", cpu)
    parse = Parser.load(tmp_path / "model", "cpu").parse(None, "Ein kleiner Hund springt über eine Wiese")
    assert list(map(role_of, parse.tags[:5])) == ["FUN", "ATT", "OBJ", "PRED", "LINK"]
    assert statements(parse)[:2] == ["hund kleiner", "hund springt über wiese"]
