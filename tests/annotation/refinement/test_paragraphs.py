"""Refining a text of several sentences, with denials, pronouns and two nodes of one word."""

from dataclasses import replace

import pytest

from tests.paragraph import paragraph
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.editable import as_editable, headed_by, problems
from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.annotation.refinement.voting import choice_made, vote


@pytest.fixture
def draft():
    return as_editable(paragraph())


def holds(parse):
    return [(node.label, node.object, node.negated) for node in headed_by(parse, 3)]


def test_sentences_and_negation_last_from_the_sample_to_the_gold(draft):
    edited = edits.attach(draft, 30, 29)
    result = vote([edited, draft, edited])
    assert (result.merged, result.disputes, problems(edited)) == (edited, (), [])
    gold = as_gold(paragraph(), result.merged)
    assert gold.sentences == paragraph().sentences
    assert [node.head for node in gold.scene_graph if node.negated] == [3, 24, 28]


def test_a_new_root_replaces_only_its_own_sentences_and_no_arc_leaves_a_sentence(draft):
    heads = edits.attach(draft, 21, 0).heads
    assert ([token for token, head in enumerate(heads, 1) if head == 0], heads[21]) == ([3, 12, 21, 27], 21)
    assert edits.attach(draft, 21, 3) == draft


def test_each_node_of_a_word_keeps_its_own_negation_when_the_links_change(draft):
    assert holds(edits.set_links(draft, 3, [(2, 5), (2, 18)])) == [("holds", 5, False), ("holds", 18, True)]
    assert holds(edits.drop_link(draft, 3, (2, 5))) == [("holds", 9, True)]
    assert holds(edits.set_negated(draft, 3, (2, 5), True)) == [("holds", 5, True), ("holds", 9, True)]


def test_a_node_that_is_no_longer_negated_does_not_read_as_a_denial(draft):
    plain = edits.set_negated(edits.set_negated(draft, 24, (5,), False), 28, (27, 29), False)
    assert [node.label for head in (24, 28) for node in headed_by(plain, head)] == ["red", "with"]


def test_negation_is_voted_on(draft):
    other = edits.set_negated(draft, 24, (5,), False)
    (dispute,) = vote([draft, other]).disputes
    assert (dispute.token, dispute.aspect) == (24, "negation")
    said = [choice_made(answer, dispute).split(" “")[0] for answer in (draft, other)]
    assert said == ["negated attribute of", "attribute of"]
    assert [vote([draft, other], side).merged for side in (0, 1)] == [draft, other]
    assert vote([draft, other, other]).merged == other


def test_two_nodes_of_one_head_keep_their_own_words_through_a_vote(draft):
    graph = (
        replace(node, label="not holds", tokens=(3, 7)) if node.object == 9 else node for node in draft.scene_graph
    )
    answer = as_editable(replace(draft, scene_graph=tuple(graph)))
    assert vote([answer, answer]).merged == answer


def test_a_pronoun_moves_to_another_object_and_changes_no_label(draft):
    moved = edits.join(draft, 31, 18)
    assert [(node.label, node.tokens) for head in (2, 18) for node in headed_by(moved, head)] == [
        ("woman", (2, 11)),
        ("flags", (15, 16, 18, 31)),
    ]
