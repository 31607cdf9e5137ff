"""What becomes of an outside model's answers. Grounding uses the shipped `default`, with a stand-in detector."""

import io
import json
from math import exp

import numpy as np
import pytest
import torch
from PIL import Image

import vlparse_core as vl
from tests.charts.enumeration import all_trees
from vlparse_core import Parser, VlparseError
from vlparse_core.graphs.facts import facts
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.inference.outside.answers import GROUNDED
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, Constraints, Failure, NodeType

CAT, TOKENS, TREE = "sample:cat", ["A", "cat", "with", "green", "eyes"], (2, 0, 2, 5, 3)
SCORES = np.random.default_rng(0).normal(size=(4, 5))


class Giving:
    """Returns one answer, or what a function makes of the tokens, and keeps what it was given."""

    def __init__(self, answer):
        self.answer, self.given = answer, []

    def parse(self, tokens, photo):
        self.given.append((tokens, photo))
        return self.answer(tokens) if callable(self.answer) else self.answer


@pytest.fixture
def giving(parser, monkeypatch):
    """Makes the parser of an answer. All share the session's `default`, and so its detector's latest photos."""
    load = Parser.load
    monkeypatch.setattr(Parser, "load", lambda name, *more: parser if name == "default" else load(name, *more))
    return lambda answer: load(answer if isinstance(answer, Giving) else Giving(answer))


@pytest.fixture
def no_models(monkeypatch):
    def refuse(self, wanted=None, *_):
        assert not (wanted and list(wanted)), "A pretrained model was asked for."
        return {}

    for name in ("regions", "phrase_vectors", "prefetch", "fill_cache"):
        monkeypatch.setattr(FeatureProvider, name, refuse)


def test_arc_scores_give_the_k_best_trees_and_what_if_of_an_enumeration(giving, no_models):
    parser, tokens = giving({"arc_scores": torch.tensor(SCORES, requires_grad=True)}), ["Dogs", ",", "cats", "."]
    weights = {tree: exp(SCORES[range(4), tree].sum()) for tree in all_trees(4)}
    ranked = sorted(weights, key=weights.get, reverse=True)
    assert parser.parse(None, tokens).heads == ranked[0]
    best = parser.posteriors(None, tokens).best_trees(5)
    assert best == [(tree, pytest.approx(weights[tree] / sum(weights.values()))) for tree in ranked[:5]]
    wished = parser.what_if(None, tokens, Constraints(forced=((3, 1),), forbidden=((0, 3),)))
    assert wished.heads == next(tree for tree in ranked if tree[0] == 3 and tree[2] != 0)
    assert wished.head_posteriors[0][3] == pytest.approx(1)
    with pytest.raises(VlparseError, match="No tree obeys"):
        parser.what_if(None, tokens, Constraints(forced=((3, 1), (1, 3))))


def test_heads_alone_get_a_graph_and_say_what_the_rest_needs(giving, no_models):
    parser = giving({"heads": np.array(TREE)})
    parse = parser.parse(None, TOKENS)
    assert (parse.heads, parse.head_posteriors, ("eyes", "is", "green") in facts(parse)) == (TREE, None, True)
    with pytest.raises(VlparseError, match="need `arc_scores`"):
        parser.posteriors(None, TOKENS).best_trees(2)
    with pytest.raises(VlparseError, match="need `arc_scores`"):
        parser.what_if(None, TOKENS, Constraints(forced=((0, 1),)))


def test_a_text_is_asked_a_sentence_at_a_time_and_joined(giving, no_models):
    def answer(tokens):
        scores = -np.abs(np.arange(len(tokens))[:, None] - np.arange(len(tokens) + 1))
        return {"arc_scores": 9 * scores, "brackets": [[1, 2, "NP"]], "triples": [[tokens[0], "is", "far"]]}

    parser = giving(model := Giving(answer))
    parse = parser.parse(None, text := "Dogs run. Cats sleep here.")
    assert [tokens for tokens, _ in model.given] == [["Dogs", "run", "."], ["Cats", "sleep", "here", "."]]
    assert (parse.heads, parse.brackets) == ((0, 1, 2, 0, 4, 5, 6), ((1, 2, "NP"), (4, 5, "NP")))
    assert facts(parse) == [("Dogs", "is", "far"), ("Cats", "is", "far")]
    assert [node.head for node in parse.scene_graph] == [1, 0, 4, 0]
    assert parser.posteriors(None, text, sentence=2).best_trees(1)[0][0] == (0, 1, 2, 3)
    assert parser.what_if(None, text, Constraints(forced=((4, 6),))).heads[:6] == (0, 1, 2, 0, 4, 4)
    with pytest.raises(VlparseError, match="No tree obeys"):
        parser.what_if(None, text, Constraints(forced=((1, 6),)))


def test_a_models_own_boxes_are_kept_on_the_upright_photo(giving, no_models):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("L", (40, 20)).save(file := io.BytesIO(), "JPEG", exif=exif)
    model = Giving({"heads": TREE, "spans": [{"phrase": "cat", "boxes": torch.tensor([[1.0, 2, 15, 35]])}]})
    model.answer["relations"] = relations = ("det", "root", "prep", "amod", "pobj")
    parser = giving(model)
    for parse in (parser.parse(file.getvalue(), TOKENS), *parser.parse_many([(file.getvalue(), TOKENS)])):
        assert (parse.alignment(2).boxes, parse.score, parser.note) == ((Box(1, 2, 15, 35),), None, "")
        assert parse.relations == relations
    assert {(photo.size, photo.mode) for _, photo in model.given} == {((20, 40), "RGB")}
    assert not giving({"heads": TREE, "spans": []}).parse(CAT, TOKENS).has_boxes


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (None, "returned None"),
        ([0, 1], "type list"),
        ({"head": [0, 1]}, "Nothing is predicted"),
        ({"heads": [0]}, "2 tokens but 1 heads"),
        ({"heads": [2, 1]}, "cycle"),
        ({"heads": [0, 1.5]}, "heads"),
        ({"arc_scores": torch.zeros(1, 2, 3)}, "2 rows of 3"),
        ({"brackets": [[0, 1]]}, "Count from 1"),
        ({"error": "too hard"}, "too hard"),
        ({(1, 2): 3}, "Reading the answer"),
    ],
)
def test_a_wrong_answer_fails_its_input_alone(giving, answer, said):
    parser = giving(lambda tokens: answer if len(tokens) == 2 else {"heads": [0]})
    first, failure, last = parser.parse_many([(None, "Dogs"), (None, "Dogs run"), (None, "Cats")])
    assert (first.heads, isinstance(failure, Failure), last.heads) == ((0,), True, (0,))
    assert said in failure.error


def test_a_tree_with_no_boxes_is_grounded_as_default_grounds_that_tree(detector, parser, giving):
    crossing, expected = (3, 0, 2, 5, 2), parser.parse(CAT, TOKENS, heads=TREE)
    outside = giving({"heads": TREE})
    for parse in (outside.parse(CAT, TOKENS), *outside.parse_many([(CAT, TOKENS)])):
        assert [(node.label, node.box) for node in parse.scene_graph] == [
            (node.label, node.box) for node in expected.scene_graph
        ]
        assert (parse.has_support, parse.score) == (True, pytest.approx(expected.score, abs=1e-3))
    assert giving({"heads": crossing}).parse(CAT, TOKENS).heads == crossing
    box = Box(10, 10, 90, 90)
    assert outside.what_if(CAT, TOKENS, Constraints(pins=((2, box),))).alignment(2).boxes == (box,)
    assert 2 in outside.posteriors(CAT, TOKENS).region_posteriors()


def test_brackets_and_a_graph_of_the_models_own_stay_its_own_when_grounded(detector, giving):
    parse = giving({"brackets": [[1, 2], [4, 5]]}).parse(CAT, TOKENS)
    assert (parse.has_tree, parse.has_boxes, len(parse.brackets)) == (False, True, 2)
    assert {node.type for node in parse.scene_graph} == {NodeType.OBJECT}
    triples = [("cat", "on", "sofa"), ("eyes", "is", "green")]
    parse = giving({"heads": TREE, "triples": triples}).parse(CAT, TOKENS)
    assert facts(parse) == triples
    assert {node.label for node in parse.scene_graph if node.box} == {"cat", "eyes"}


def test_a_run_says_whose_its_boxes_are_and_asks_for_each_caption_once(detector, giving, tmp_path):
    (pairs := tmp_path / "pairs.jsonl").write_text(json.dumps({"tokens": TOKENS, "image": CAT}))
    model, cache = Giving({"heads": TREE}), tmp_path / "features"
    vl.predict(pairs, tmp_path / "own", checkpoint=giving({"spans": []}), features=cache)
    assert (Run.open(tmp_path / "own").note, cache.exists()) == ("", False)
    vl.predict(pairs, tmp_path / "run", checkpoint=giving(model), note="Mine.", features=cache)
    assert (Run.open(tmp_path / "run").note, len(model.given), cache.exists()) == (f"Mine. {GROUNDED}", 1, True)


@pytest.mark.parametrize(
    ("box", "message"), [([0.1, 0.1, 0.8, 0.9], "shares of the photo"), ([100, 100, 950, 990], "photo of 451 × 300")]
)
def test_spans_in_other_units_fail_the_input(giving, no_models, box, message):
    with pytest.raises(VlparseError, match=message):
        giving({"spans": [{"phrase": "cat", "boxes": [box]}]}).parse(CAT, TOKENS)


def test_a_bad_span_costs_no_other(giving, no_models):
    cat, dog = ({"phrase": phrase, "boxes": [[1, 2, 15, 35]]} for phrase in ("cat", "dog"))
    parser = giving({"spans": [dog, cat]})
    with pytest.warns(UserWarning, match="Span 1: The phrase 'dog' is not in"):
        assert parser.parse(CAT, TOKENS).alignment(2).boxes == (Box(1, 2, 15, 35),)
    assert "left out" in parser.note
    with pytest.raises(VlparseError, match="'dog' is not in"):
        giving({"spans": [dog]}).parse(CAT, TOKENS)


def test_the_text_of_a_tree_may_leave_out_punctuation(giving, no_models):
    parser = giving({"brackets": "( ( a cat ) ( with ( green eyes ) ) )"})
    parse = parser.parse(None, ["A", "cat", ",", "with", "green", "eyes", "."])
    assert [one[:2] for one in parse.brackets] == [(1, 7), (1, 2), (4, 6), (5, 6)]
    with pytest.raises(VlparseError, match="has 5 words"):
        parser.parse(None, ["A", "dog"])


def test_parse_many_takes_a_pil_image(giving, no_models):
    photo, closed = Image.new("RGB", (40, 30), "red"), Image.new("RGB", (40, 30))
    closed.close()
    parse, failure = giving(model := Giving({"spans": []})).parse_many([(photo, TOKENS), (closed, TOKENS)])
    assert (list(parse.tokens), model.given[0][1].tobytes()) == (TOKENS, photo.tobytes())
    assert "cannot be read" in failure.error
