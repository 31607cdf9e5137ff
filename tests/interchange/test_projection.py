from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.interchange.projection import as_tree, project
from vlparse_core.structure import JointParse
from vlparse_core.structure.tree import check_tree


def tree(text, heads):
    return JointParse(tokens=tuple(text.split()), heads=heads)


@pytest.mark.parametrize(
    ("theirs", "heads", "ours", "expected"),
    [
        ("a red t - shirt", (5, 5, 5, 5, 0), "A red T-shirt", (3, 3, 0)),
        ("in t-shirts", (0, 1), "in t - shirts", (0, 4, 4, 1)),
        ("the dog's toy", (2, 3, 0), "the dog 's toy", (2, 4, 2, 0)),
        ("dogs do n't run", (4, 4, 4, 0), "dogs don't run", (3, 3, 0)),
        ("dogs run", (2, 0), "Dogs , run .", (3, 3, 0, 3)),
        ("dogs , run .", (2, 3, 0, 3), "dogs run", (2, 0)),
        ("-LRB- cafe -RRB- &amp; bar", (2, 0, 2, 2, 2), "( café ) & bar", (2, 0, 2, 2, 2)),
    ],
)
def test_heads_follow_their_words_to_other_tokens(theirs, heads, ours, expected):
    projected = project(tree(theirs, heads), ours.split())
    assert (projected.tokens, projected.heads) == (tuple(ours.split()), expected)


def test_alignments_and_nodes_move_with_their_words(dog_parse):
    projected = project(dog_parse, ['"', "A", "brown-dog", "sits", "on", "grass"])
    assert projected.heads == (4, 3, 4, 0, 4, 5)
    assert projected.alignments[2:] == dog_parse.alignments[2:6]
    assert [(node.tokens, node.head) for node in projected.scene_graph] == [
        ((3,), 3),
        ((3,), 3),
        ((4, 5), 5),
        ((6,), 6),
    ]


def test_over_the_same_tokens_even_a_broken_tree_is_not_mended():
    assert project(tree("a b c d", (2, 1, 0, 0)), ["A", "B", "C", "D"]).heads == (2, 1, 0, 0)


def test_a_cycle_and_a_second_root_hang_from_the_first_root():
    assert as_tree(tree("a b c d", (2, 1, 0, 0))).heads == (3, 1, 0, 3)


@given(st.data())
def test_any_heads_become_one_tree_over_any_other_cut_of_the_caption(data):
    text = data.draw(st.text("ab-.'s", min_size=1, max_size=9)) + "x"

    def cut():
        ends = sorted(data.draw(st.sets(st.integers(1, len(text)))) | {0, len(text)})
        return tuple(text[start:end] for start, end in pairwise(ends))

    theirs, ours = cut(), (*cut(), "!")
    heads = tuple(data.draw(st.integers(0, len(theirs))) for _ in theirs)
    projected = project(JointParse(tokens=theirs, heads=heads), ours)
    check_tree(projected.heads)
    assert (projected.tokens, projected.heads.count(0), None in projected.heads) == (ours, 1, False)
