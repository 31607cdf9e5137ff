"""Edits and the checks on saving, on "A brown dog sits on grass ." """

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.editable import as_editable, box_of, check, problems
from vlparse_core.annotation.refinement.examples import worked_examples
from vlparse_core.annotation.refinement.voting import vote
from vlparse_core.errors import VlparseError
from vlparse_core.formats.jsonl import from_record, to_record
from vlparse_core.structure import Alignment, Box, Node, NodeType

OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType


@pytest.fixture
def parse(dog_parse):
    return as_editable(dog_parse)


def facts(parse):
    labels = {node.id: node.label for node in parse.scene_graph}
    return {(node.label, *(labels[argument] for argument in node.arguments)) for node in parse.scene_graph}


def test_an_editable_parse_is_the_same_whatever_the_source_calls_its_nodes(dog_parse, parse):
    names = {2: "a", 3: "b", 5: "c", 6: "d", None: None}
    graph = [
        replace(node, **{key: names[getattr(node, key)] for key in ("id", "of", "subject", "object")})
        for node in reversed(dog_parse.scene_graph)
    ]
    assert as_editable(replace(dog_parse, scene_graph=tuple(graph))) == parse
    assert parse.scene_graph == dog_parse.scene_graph


def test_objects_of_one_word_become_one_with_the_union_of_their_boxes(dog_parse):
    second = Node("second", OBJECT, "dog", (3,), 3, box=Box(60, 0, 70, 20))
    parse = as_editable(replace(dog_parse, scene_graph=(*dog_parse.scene_graph, second)))
    assert [node.box for node in parse.scene_graph if node.head == 3] == [Box(10, 0, 70, 50)]


def test_a_new_root_takes_the_old_one_as_its_child(parse):
    assert edits.attach(parse, 3, 0).heads == (3, 3, 0, 3, 4, 5, 4)
    assert edits.attach(parse, 2, 6).heads == (3, 6, 4, 0, 4, 5, 4)


def test_a_cycle_is_refused_with_its_words(parse):
    with pytest.raises(VlparseError, match="cycle: “sits” → “on” → “grass” → “sits”"):
        check(edits.attach(parse, 4, 6))
    assert [problem.tokens for problem in problems(edits.attach(parse, 2, 2))] == [(2,)]


def test_a_relationship_word_needs_a_relationship_node(parse):
    typed = edits.retype(parse, 4, RELATIONSHIP)
    with pytest.raises(VlparseError, match="“sits” is a relationship word, but is aligned to no relationship node"):
        check(typed)
    with pytest.raises(VlparseError, match="“sits” relates an object to itself"):
        check(edits.set_links(typed, 4, [(3, 3)]))
    mended = edits.set_links(typed, 4, [(3, 6)])
    assert problems(mended) == []
    assert facts(mended) >= {("sits", "dog", "grass"), ("on", "dog", "grass")}


def test_an_object_that_loses_its_type_leaves_its_words_to_be_linked_again(parse):
    edited = edits.retype(parse, 3, None)
    assert facts(edited) == {("grass",)}
    assert [problem.tokens for problem in problems(edited)] == [(2,), (4,), (5,)]


def test_a_new_attribute_describes_the_object_that_it_hangs_from(parse):
    assert ("a", "dog") in facts(edits.retype(parse, 1, ATTRIBUTE))
    assert [problem.tokens for problem in problems(edits.retype(parse, 7, ATTRIBUTE))] == [(7,)]


def test_a_word_is_linked_again_and_a_relationship_added_and_dropped(parse):
    assert facts(edits.set_links(parse, 2, [(6,)])) - facts(parse) == {("brown", "grass")}
    both = edits.set_links(parse, 5, [(3, 6), (6, 3)])
    assert facts(both) - facts(parse) == {("sits on", "grass", "dog")}
    assert edits.drop_link(both, 5, (6, 3)) == parse
    dropped = edits.drop_link(parse, 5, (3, 6))
    assert (facts(dropped), problems(dropped)) == ({("dog",), ("grass",), ("brown", "dog")}, [])


def test_a_word_joins_another_words_node_and_shares_its_box(parse):
    joined = edits.join(parse, 2, 3)
    assert facts(joined) == {("brown dog",), ("grass",), ("sits on", "brown dog", "grass")}
    assert box_of(edits.set_box(joined, 2, Box(1, 2, 3, 4)), 3) == Box(1, 2, 3, 4)


def test_a_box_makes_an_untyped_word_an_object(parse):
    boxed = edits.set_box(parse, 1, Box(1, 2, 3, 4))
    assert (boxed.alignment(1).type, box_of(boxed, 1)) == (OBJECT, Box(1, 2, 3, 4))


def test_only_a_words_object_candidates_are_offered_as_its_box(dog_parse):
    one, other = Box(0, 0, 1, 1), Box(0, 0, 2, 2)
    ranked = (Alignment(ATTRIBUTE, (one,)), Alignment(OBJECT, (other,)), Alignment(OBJECT, (one,)))
    assert edits.candidate_boxes(replace(dog_parse, candidates=(ranked,) * 7), 3) == [other, one]


def test_the_worked_examples_end_in_the_graph_that_their_texts_describe():
    examples = list(worked_examples())
    assert all(example.before != example.after and not problems(example.after) for example in examples)
    assert {fact for fact in facts(examples[-1].after) if len(fact) > 1} == {
        ("silver", "spoon"),
        ("red", "saucer"),
        ("lies next to", "spoon", "cup"),
        ("on", "cup", "saucer"),
    }


def edited_at_random(parse, data):
    """Only what the page offers for the word."""
    token = data.draw(st.integers(1, len(parse.tokens)))
    objects = [node.head for node in parse.scene_graph if node.type == OBJECT]
    choices = [
        (edits.attach, st.integers(0, len(parse.tokens))),
        (edits.retype, st.sampled_from([None, *NodeType])),
        (edits.set_box, st.sampled_from([None, Box(0, 0, 5, 5), Box(50, 50, 90, 90)])),
    ]
    if wholes := edits.joinable(parse, token):
        choices.append((edits.join, st.sampled_from(wholes)))
    if objects and (size := {ATTRIBUTE: 1, RELATIONSHIP: 2}.get(parse.alignment(token).type)):
        token = next(iter(node.head for node in parse.scene_graph if token in node.tokens), token)
        choices = [(edits.set_links, st.lists(st.tuples(*[st.sampled_from(objects)] * size), max_size=2))] * 2 + choices
    edit, values = data.draw(st.sampled_from(choices))
    return edit(parse, token, data.draw(values))


@given(st.data())
def test_any_edits_give_a_parse_that_is_stored_whole_and_agrees_with_itself(data):
    parse = next(worked_examples()).before
    for _ in range(10):
        parse = edited_at_random(parse, data)
        assert from_record(to_record(parse)) == parse
        if not problems(parse):
            result = vote([parse, parse])
            assert (result.merged, result.disputes) == (parse, ())
