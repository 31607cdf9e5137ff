"""What-if and the posteriors, with the shipped model on a picture of shapes."""

import numpy as np
import pytest

from tests.planted import gold
from vlparse_core import Parser, VlparseError
from vlparse_core.analysis.plots import posteriors
from vlparse_core.render.view import ungrounded_below
from vlparse_core.structure import Box, Constraints

TRUTH = gold()[6]  # A large orange star beside a green circle .
STAR, CIRCLE = (TRUTH.alignment(token).boxes[0] for token in (4, 8))


@pytest.fixture
def what_if(parser, detector):
    return lambda wishes, photo=TRUTH.image: parser.what_if(photo, TRUTH.tokens, wishes)


def box(parse, token):
    return parse.alignment(token).boxes[0]


def test_no_wish_changes_nothing(what_if, parser):
    assert what_if(Constraints()) == parser.parse(TRUTH.image, TRUTH.tokens)
    assert what_if(Constraints()).heads == TRUTH.heads


def test_a_forced_arc_is_certain_and_the_rest_makes_room(what_if):
    parse = what_if(Constraints().forcing(0, 8))
    assert (parse.heads[7], parse.arc_posterior(8)) == (0, pytest.approx(1))
    assert parse.heads.count(0) == 1


def test_a_forbidden_arc_has_no_chance(what_if):
    parse = what_if(Constraints().forbidding(4, 5))
    assert parse.heads[4] != 4
    assert parse.head_posteriors[4][4] == 0


def test_a_pin_moves_the_words_attribute_and_relationship_too(what_if):
    assert box(what_if(Constraints()), 8).iou(CIRCLE) > 0.5
    own = Box(5, 5, 40, 45)
    parse = what_if(Constraints().pinning(8, own))
    assert box(parse, 8) == box(parse, 7) == parse.alignment(5).boxes[1] == own
    assert box(parse, 4).iou(STAR) > 0.5


def test_a_box_of_ones_own_joins_those_on_offer(what_if):
    before, after = what_if(Constraints()), what_if(Constraints().offering(CIRCLE))
    assert set(after.proposals) - set(before.proposals) == {CIRCLE}
    assert CIRCLE in [one.boxes[0] for one in after.candidates[7]]


def test_another_photo_keeps_the_arcs_wishes_and_drops_the_boxes(what_if):
    wishes, other = Constraints().forcing(0, 8).pinning(4, Box(5, 5, 40, 45)), gold()[15]
    parse = what_if(wishes.without_boxes(), other.image)
    assert (parse.heads[7], parse.image) == (0, other.image)
    assert box(parse, 4) not in what_if(wishes).proposals


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        (Constraints().forcing(4, 7).forcing(5, 8), "no crossing arcs"),
        (Constraints().forcing(4, 9), "Punctuation stays out"),
        (Constraints().pinning(5, STAR), "Only an object's word"),
        (Constraints().pinning(4, Box(900, 900, 990, 990)), "outside"),
    ],
)
def test_an_impossible_wish_is_explained(what_if, wishes, message):
    with pytest.raises(VlparseError, match=message):
        what_if(wishes)


def test_a_newer_wish_replaces_one_that_it_contradicts():
    assert Constraints().forcing(1, 2).forcing(2, 1).forcing(3, 1) == Constraints(forced=((3, 1),))
    assert Constraints().forcing(1, 2).forbidding(1, 2) == Constraints(forbidden=((1, 2),))


def test_words_under_the_threshold_lose_their_boxes(what_if):
    parse = what_if(Constraints())
    unsure, sure = sorted((4, 8), key=lambda token: parse.alignment(token).score)
    shown = ungrounded_below(parse, parse.alignment(sure).score)
    assert (shown.alignment(unsure).boxes, shown.alignment(sure)) == ((), parse.alignment(sure))
    assert [node.head for node in shown.scene_graph if node.box] == [sure]


def test_the_posteriors_are_those_of_the_parse(parser, detector):
    found = parser.posteriors(TRUTH.image, TRUTH.tokens)
    parse, ((best, chance), (_, second)) = found.decoded.parse, found.best_trees(2)
    assert best == TRUTH.heads and chance == pytest.approx(found.probability(best)) and chance >= second
    assert chance <= min(parse.arc_posterior(token) for token in range(1, 9)) + 1e-5
    assert found.samples(5, seed=1) == found.samples(5, seed=1)

    spans = posteriors.span_plot(
        parse, found.decoded.positions.tokens, found.forest.span_posteriors(), "Posterior"
    ).marks
    sure = {(mark.series, mark.x) for mark in spans if mark.value > 0.5 and mark.series != mark.x}
    assert sure == {("1 A", "8 circle"), ("5 beside", "8 circle"), ("6 a", "8 circle")}
    chances = found.region_posteriors()
    assert parse.proposals[np.argmax(chances[4])].iou(STAR) > 0.5
    cells = posteriors.region_scores(parse, chances, posteriors.likeliest_regions(chances)).marks
    assert cells[np.argmax([mark.value for mark in cells])].x == "1"


def test_the_grammars_rows_are_distributions_that_know_english(parser):
    tables = parser.grammar((one.tokens, one.tags) for one in gold()[:20])
    assert tables.words["DT"] == sum(one.tags.count("DT") for one in gold()[:20])
    assert np.allclose([tables.root.sum(), *tables.attach["right", "first"].sum(axis="columns")], 1, atol=1e-4)
    attach = posteriors.attach_plot(tables.likely_attachments("right", "first"), "right")
    assert "DT" not in attach.series
    assert max((mark for mark in attach.marks if mark.series == "IN"), key=lambda mark: mark.value).x == "NN"
    assert min(mark.value for mark in posteriors.stop_plot(tables.stop).marks if mark.series == "DT") > 0.9
    assert "DT" not in posteriors.root_plot(tables.root).xs[:4]


def test_a_baseline_has_no_grammar(vlparse, tmp_path):
    vlparse("data", "shapes", "--output", tmp_path / "data", "--photos", 5)
    vlparse("train", tmp_path / "data", "--model", "left", "--output", tmp_path / "left")
    with pytest.raises(VlparseError, match="no grammar"):
        Parser.load(tmp_path / "left").grammar([(TRUTH.tokens, None)])
