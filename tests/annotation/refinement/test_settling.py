"""Deciding disputed points one by one, and tags on their way from an edit to the gold."""

from dataclasses import replace
from itertools import permutations

import pytest

from tests.formats.reading import read_parses
from vlparse_core.annotation.refinement import answering, edits
from vlparse_core.annotation.refinement.editable import Aspect, as_editable, box_of, gaps, problems
from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.annotation.refinement.settling import Draft, open_points, side_with
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.annotation.refinement.voting import Dispute, vote
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.structure import Box, NodeType

BOX = Box(60, 0, 99, 30)


@pytest.fixture
def first(dog_parse):
    return as_editable(dog_parse)


def test_each_point_takes_the_side_chosen_for_it_and_other_edits_stay(first):
    answers = [first, edits.set_tag(edits.set_box(edits.attach(first, 5, 3), 3, BOX), 2, "NN")]
    tag, box, head = vote(answers).disputes
    draft = Draft(edits.set_box(edits.attach(vote(answers).merged, 1, 2), 6, Box(1, 1, 2, 2)))
    assert open_points(draft, answers) == [tag, box, head]
    draft = side_with(side_with(draft, answers, 1, [box]), answers, 0, [head])
    assert open_points(draft, answers) == [tag]
    draft = replace(draft, parse=edits.set_tag(draft.parse, 2, "VBN"))
    assert open_points(draft, answers) == []
    assert (draft.parse.heads, draft.parse.tag(2)) == ((2, 3, 4, 0, 4, 5, 4), "VBN")
    assert (box_of(draft.parse, 3), box_of(draft.parse, 6)) == (BOX, Box(1, 1, 2, 2))


def test_siding_with_one_answer_on_every_point_in_any_order_gives_that_answer(first):
    second = edits.set_links(edits.set_box(first, 4, BOX), 5, [(4, 6)])  # Its link needs its new object.
    second = edits.set_negated(edits.retype(second, 1, NodeType.ATTRIBUTE), 2, (3,), True)
    answers = [first, second]
    for points in permutations(vote(answers).disputes):
        draft = Draft(vote(answers).merged)
        for side in (1, 0):
            for point in points:
                draft = side_with(draft, answers, side, [point])
            assert draft.parse == answers[side]


def test_majorities_that_form_a_cycle_are_decided_too(first):
    heads = [(2, 3, 0), (2, 0, 1), (0, 3, 1)]
    answers = [replace(first, heads=(*own, 3, 4, 5, 4)) for own in heads]
    draft = side_with(Draft(vote(answers).merged), answers, 1, vote(answers).disputes)
    assert (draft.parse.heads[:3], problems(draft.parse)) == (heads[1], [])


def test_a_tag_is_voted_on(first):
    noun = edits.set_tag(first, 4, " nns")
    assert vote([first, noun]).disputes == (Dispute(4, Aspect.TAG),)
    assert (vote([first, noun, noun]).merged.tag(4), vote([first, noun, noun]).disputes) == ("NNS", ())


def test_the_tags_on_offer_are_of_the_samples_own_set(first):
    universal = replace(first, tags=("DET", "ADJ", "NOUN", "VERB", "ADP", "NOUN", "MINE"))
    assert [{"VBG", "AUX", "MINE"} & set(edits.tag_choices(one)) for one in (first, universal)] == [
        {"VBG"},
        {"AUX", "MINE"},
    ]


def test_a_word_that_is_no_longer_tagged_as_punctuation_is_scored(dog_parse):
    start = replace(dog_parse, relations=("det", "amod", "nsubj", "root", "prep", "pobj", "punct"))
    gold = as_gold(start, edits.set_tag(edits.set_tag(as_editable(start), 7, "SYM"), 2, "VBN"))
    assert (gold.is_punctuation(7), gold.relations[1]) == (False, "amod")


@pytest.mark.parametrize("name", ["gold.jsonl", "gold.conllu"])
def test_an_edited_tag_is_exported(vlparse, dog_parse, first, tmp_path, name):
    write_parses(tmp_path / "in.jsonl", [dog_parse])
    refinement = start_refinement(tmp_path / "in.jsonl", tmp_path / "refinement", 1)[0]
    answering.save_answer(refinement, 1, "Ann", edits.set_tag(first, 2, "VBN"))
    assert vlparse("annotate", "merge", refinement.folder, "--output", tmp_path / name)[0] == 0
    assert read_parses(tmp_path / name)[0].tags == ("DT", "VBN", "NN", "VBZ", "IN", "NN", ".")


def test_a_lost_head_or_tag_is_a_gap_and_a_sample_that_never_had_a_tree_has_none(first):
    bare = replace(first, heads=(None,) * 7)
    assert [gap.tokens for gap in gaps(edits.set_tag(edits.attach(first, 5, None), 2, None), first)] == [(5,), (2,)]
    assert gaps(bare, bare) == []
    assert [gap.tokens for gap in gaps(edits.attach(bare, 4, 0), bare)] == [(1, 2, 3, 5, 6)]
