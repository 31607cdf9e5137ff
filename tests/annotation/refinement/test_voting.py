"""Majorities, on "A brown dog sits on grass ." """

from dataclasses import replace
from itertools import permutations

import pytest

from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.editable import as_editable, box_of
from vlparse_core.annotation.refinement.voting import choice_made, vote
from vlparse_core.structure import Box, NodeType

# An edit, the point on which it departs from the draft, and what each of the two then says.
DEPARTURES = [
    ((edits.attach, 5, 3), (5, "head"), "“sits”", "“dog”"),
    ((edits.retype, 2, NodeType.OBJECT), (2, "type"), "attribute of “dog”", "object with no box"),
    ((edits.set_links, 2, [(6,)]), (2, "link"), "attribute of “dog”", "attribute of “grass”"),
    ((edits.set_links, 5, [(6, 3)]), (5, "link"), "relationship “dog” → “grass”", "relationship “grass” → “dog”"),
    ((edits.set_box, 3, Box(10, 10, 29, 50)), (3, "link"), "object at 10, 10, 50, 50", "object at 10, 10, 29, 50"),
    ((edits.set_box, 3, None), (3, "link"), "object at 10, 10, 50, 50", "object with no box"),
    ((edits.retype, 4, None), (4, "type"), "part of the relationship “on”", "no type"),
]


@pytest.fixture
def draft(dog_parse):
    return as_editable(dog_parse)


def points(answers):
    return [(dispute.token, dispute.aspect) for dispute in vote(answers).disputes]


@pytest.mark.parametrize(("edit", "point", "old", "new"), DEPARTURES)
def test_one_against_one_is_a_dispute_and_two_against_one_is_not(draft, edit, point, old, new):
    other = edit[0](draft, *edit[1:])
    assert points([draft, other]) == points([draft, other, other, draft]) == [point]
    assert [choice_made(answer, vote([draft, other]).disputes[0]) for answer in (draft, other)] == [old, new]
    assert [vote([draft, other], side).merged for side in (0, 1)] == [draft, other]
    for answers in permutations([draft, other, other]):
        assert (vote(answers).merged, points(answers)) == (other, [])


def test_each_decision_has_its_own_majority(draft):
    answers = [edits.attach(draft, 5, 3), edits.set_links(draft, 2, [(6,)]), edits.set_box(draft, 6, None)]
    assert (vote(answers).merged, points(answers)) == (draft, [])


def test_boxes_that_agree_merge_edge_by_edge_without_the_stray_one(draft):
    boxes = [Box(10, 10, 50, 50), Box(10, 10, 30, 50), Box(80, 80, 90, 90)]  # The first two have an IoU of 0.5.
    answers = [edits.set_box(draft, 3, box) for box in boxes]
    assert (box_of(vote(answers).merged, 3), points(answers)) == (Box(10, 10, 40, 50), [])


def test_three_different_links_are_a_dispute_and_not_a_dropped_word(draft):
    draft = edits.retype(draft, 1, NodeType.OBJECT)
    assert points([edits.set_links(draft, 2, [(owner,)]) for owner in (1, 3, 6)]) == [(2, "link")]


def test_majorities_that_form_a_cycle_are_a_dispute(draft):
    # Each answer is a tree, but two of three have 1 under 2, 2 under 3, and 3 under 1.
    answers = [replace(draft, heads=(*heads, 0, 4, 5, 4)) for heads in ((2, 3, 4), (4, 3, 1), (2, 4, 1))]
    assert points(answers) == [(1, "head"), (2, "head"), (3, "head")]
