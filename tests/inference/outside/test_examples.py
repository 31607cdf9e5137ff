"""The models in `examples/`."""

from pathlib import Path

from vlparse_core import Parser
from vlparse_core.graphs.facts import facts
from vlparse_core.structure import Box

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_the_torch_module_prefers_near_heads(folder):
    parse = Parser.load(f"{EXAMPLES}/torch_module.py:Biaffine").parse(None, "Dogs chase small cats")
    assert parse.heads == (0, 1, 2, 3)
    assert 0.3 < parse.arc_posterior(4) < 1


def test_spacy_gives_a_labelled_tree_from_which_the_graph_is_read(folder, spacy_model):
    parse = Parser.load(f"{EXAMPLES}/spacy_parser.py:SpacyParser").parse(None, "A dog is chasing a red ball.")
    assert (parse.heads, parse.relations[1]) == ((2, 4, 4, 0, 7, 7, 4, 4), "nsubj")
    assert set(facts(parse)) == {("dog", "chase", "ball"), ("ball", "is", "red")}


def test_the_detector_finds_the_spoon(folder, detector):
    parser = Parser.load(f"{EXAMPLES}/zero_shot_detector.py:Detector")
    parse = parser.parse("sample:coffee", "A spoon beside a cup.")
    assert (parse.has_tree, parse.alignment(2).boxes[0].iou(Box(322, 65, 428, 328)) > 0.5) == (False, True)
    assert not parser.parse(None, "A spoon.").has_boxes
