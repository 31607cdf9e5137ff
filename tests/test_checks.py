"""The scoring of `benchmarks.checks` on made-up parses, and the whole command on a few drawn pictures."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import tables
from benchmarks.checks import verdicts
from benchmarks.checks.__main__ import CHECKS, main, table
from benchmarks.checks.figures import Figure, area_under_curve, resampled, share_right, versus
from benchmarks.checks.measuring import Checks
from tests.supported import BUS, DOGS, LEFT, RIGHT, supported
from vlparse_core import Parser
from vlparse_core.datasets.shapes.corpus import write_corpus
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import BoxedPhrase, Failure, JointParse, Node, NodeType

FAILED = Failure("a", "It could not be parsed.")


def wearing(*subjects, negated=False):
    """A parse in which each of these tokens wears the hat."""
    tokens = ("A", "Man", "near", "a", "woman", "in", "a", "top", "hat")
    nodes = [Node(head, NodeType.OBJECT, tokens[head - 1], (head,), head) for head in (2, 5)]
    nodes += [Node(9, NodeType.OBJECT, "top hat", (8, 9), 9)]
    nodes += [Node(3, NodeType.RELATIONSHIP, "near", (3,), 3, subject=2, object=5)]
    for one in subjects:
        nodes += [Node(f"in {one}", NodeType.RELATIONSHIP, "in", (6,), 6, subject=one, object=9, negated=negated)]
    return JointParse(tokens=tokens, heads=(None,) * 9, scene_graph=tuple(nodes))


def test_a_garment_is_right_with_its_owner_and_no_other():
    parses = [wearing(2), wearing(5), wearing(2, 5), wearing(), wearing(2, negated=True), FAILED]
    assert [verdicts.has_right_owner(one, "top hat", "man", "woman") for one in parses] == [True] + [False] * 5


def test_an_ambiguous_caption_is_right_with_its_own_gold_and_wrong_with_its_twins(tmp_path):
    gold = write_corpus(tmp_path / "shapes", 10, seed=0, ambiguous=True).gold["test"]
    for own, twin in zip(gold, gold[5:] + gold[:5], strict=True):
        assert (verdicts.has_right_reading(own, own), verdicts.has_right_reading(twin, own)) == (True, False)


def test_a_side_needs_the_named_things_own_box():
    assert verdicts.has_right_box(supported(), "bus", BUS._replace(x2=60))  # An IoU of just a half.
    assert not verdicts.has_right_box(supported(), "bus", BUS._replace(x2=61))
    assert not verdicts.has_right_box(supported(), "bus", DOGS)
    assert not verdicts.has_right_box(FAILED, "bus", BUS)


def test_a_tie_or_a_missing_score_is_no_win():
    high, low, none = (replace(supported(), score=score) for score in (0.6, 0.0, None))
    contests = [(high, low), (low, high), (high, high), (high, none), (high, FAILED)]
    assert [verdicts.scores_higher(*both) for both in contests] == [True] + [False] * 4


def test_the_figures_of_presence_are_those_of_a_worked_example():
    cases = [(True, 0.9), (True, 0.5), (True, 0.2), (False, 0.4), (False, 0.1), (False, None)]
    gold = [verdicts.presence_gold(str(n), f"{n // 2}.jpg", "a teddy bear", one) for n, (one, _) in enumerate(cases)]
    parses = [
        replace(one, scene_graph=(replace(one.scene_graph[0], tokens=(2, 3), support=support),))
        for one, (_, support) in zip(gold, cases, strict=True)
    ]
    figures = [(round(one.percent, 1), one.items) for one in verdicts.presence_figures(gold, parses).values()]
    assert figures == [(66.7, 6), (83.3, 5), (38.0, 5)]  # 4 of 6; 5 of 6 pairs; (0.1 + 0.5 + 0.8 + 0.4 + 0.1) / 5.
    without = [replace(one, scene_graph=(replace(one.scene_graph[0], support=None),)) for one in gold]
    assert set(verdicts.presence_figures(gold, without).values()) == {Figure()}


def test_instances_are_scored_against_a_phrases_boxes():
    gold = replace(supported(), boxed_phrases=(BoxedPhrase((1, 2), 2, (LEFT, RIGHT, BUS), ("animals",)),))
    assert verdicts.instances_f1([gold], [supported()])[:2] == (80, 5)


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=12))
def test_the_area_under_the_curve_counts_ordered_pairs(items):
    positives, negatives = ([value for value, own in items if own == side] for side in (True, False))
    wins = [(a > b) + (a == b) / 2 for a, b in product(positives, negatives)]
    found = area_under_curve(*map(np.array, zip(*items, strict=True)))
    assert found == (pytest.approx(100 * np.mean(wins)) if wins else None)


def test_intervals_draw_whole_photos():
    is_right, alone = np.arange(200) < 100, [str(item) for item in range(200)]
    by_photo = [str(item // 50) for item in range(200)]  # Two photos are all right, and two all wrong.
    for measure in (
        lambda own: share_right(own, is_right),
        lambda own: resampled(own, lambda i: 100 * is_right[i].mean()),
    ):
        assert measure(alone).interval == pytest.approx((43, 57), abs=1)  # The binomial's.
        assert measure(by_photo) == (50, 200, (0, 100))


def test_the_gain_is_the_score_less_the_cosine():
    both = versus([*"aabbccddeeff"], [True] * 12, [True, False] * 6)
    assert table("kind", {"All": both}).endswith(
        "| All | 100.0 (100.0 to 100.0) | 50.0 (50.0 to 50.0) | +50.0 (+50.0 to +50.0) | 12 |"
    )
    assert table("kind", {"All": versus(["a"], None, [True])}).endswith("| All | none | 100.0 | none | 1 |")


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)), min_size=1, max_size=20))
def test_the_rank_is_that_of_scoring_every_photo(photos):
    cosines, scores, tried = [cosine for cosine, _ in photos], [cosine - loss for cosine, loss in photos], []
    rank = verdicts.rank_of_photo(0, cosines, lambda n: tried.append(n) or scores[n], cosines.__getitem__, worst=5)
    assert rank == min(sum(score >= scores[0] for score in scores), 6)
    assert all(cosines[photo] >= scores[0] for photo in tried)


def test_every_photo_is_scored_once_a_score_passes_its_ceiling():
    cosines, scores = [5, 6, 1], [4, 7, 9]
    assert verdicts.rank_of_photo(0, cosines, scores.__getitem__, cosines.__getitem__, worst=5) == 3


def test_the_results_have_a_place_for_every_check():
    page = "".join((tables.ROOT / page).read_text(encoding="utf-8") for page in tables.PAGES)
    assert [name for name in CHECKS if page.count(f"<!-- table: {name} -->") != 1] == []


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A folder of data and of work in one, with three pictures of shapes in the place of every check's photos."""
    folder = tmp_path_factory.mktemp("checks")
    scenes = write_corpus(folder / "flickr", 15, seed=0).scenes["test"]
    files = {name: [] for name in ("attachments", "presence", "contrasts", "sides")}
    for scene in scenes:
        shape, image = scene.objects[0], {"image": scene.image}
        text, people = f"a {shape.attributes[1]} {shape.label}", {"belongs_to": "man", "not_to": "boy"}
        for caption in ("A man next to a boy wearing a hat .", "A boy next to a man wearing a hat ."):
            files["attachments"] += [image | people | {"text": caption, "thing": "hat"}]
        files["presence"] += [image | {"text": text, "present": True}, image | {"text": "a bus", "present": False}]
        files["contrasts"] += [image | {"true": text, "false": "a bus", "kind": "replace_obj"}]
        files["sides"] += [image | {"text": text, "thing": shape.label, "box": shape.box}]
    (folder / "checks").mkdir()
    for name, lines in files.items():
        text = "\n".join(json.dumps({"id": str(number)} | line) for number, line in enumerate(lines))
        (folder / "checks" / f"{name}.jsonl").write_text(text, encoding="utf-8")
    return folder


def test_the_command_prints_every_table_and_writes_only_whole_ones(detector, drawn, monkeypatch, capsys):
    page, empty = drawn / "results.md", "".join(f"<!-- table: {name} -->\n<!-- end -->\n" for name in CHECKS)
    page.write_text(empty, encoding="utf-8")
    monkeypatch.setattr(tables, "PAGES", [page])
    main(drawn, drawn, photos=2, features=drawn / "features")
    printed = capsys.readouterr().out
    assert [name for name in CHECKS if f"| {name} |" not in printed] == ["ablations"]
    assert "| All of the evidence |" in printed
    assert "| With no photo | 50.0 (50.0 to 50.0) | 4 |" in printed
    assert page.read_text(encoding="utf-8") == empty
    assert [one.scene_graph[0].support for one in Run.open(drawn / "runs" / "presence").gold()] == [1, 0, 1, 0]

    main(drawn, drawn, only=["attachments"])
    assert capsys.readouterr().out.strip() in page.read_text(encoding="utf-8")


def test_retrieval_gives_what_scoring_every_pair_gives(detector, drawn):
    parser = Parser.load(device="cpu")
    found = Checks(parser, drawn, drawn, features=drawn / "features").retrieval()["Recall at 1"]
    pairs = Dataset.open(drawn / "flickr").pairs("test")[::5]
    scores = np.array([[parser.parse(other.image, own.tokens).score for other in pairs] for own in pairs], float)
    is_first = (scores >= scores.diagonal()[:, None]).sum(1) == 1
    assert found.score[:2] == (pytest.approx(100 * is_first.mean()), 3)
