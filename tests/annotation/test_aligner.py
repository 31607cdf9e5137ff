import numpy as np
import pytest

from vlparse_core.annotation.aligner import align
from vlparse_core.graphs.reader import rewrite
from vlparse_core.structure import Alignment, Box, NodeType, Scene
from vlparse_core.structure.scene import SceneObject, SceneRelationship

LEFT, RIGHT, HORSE, KITE = (Box(x, 0, x + 10, 10) for x in (0, 20, 40, 60))
SCENE = Scene(
    "field.jpg",
    (
        SceneObject("left", "man", LEFT, ("tall",)),
        SceneObject("right", "man", RIGHT, ("old",)),
        SceneObject("horse", "horse", HORSE),
        SceneObject("kite", "kite", KITE),
    ),
    (SceneRelationship("right", "rides", "horse"), SceneRelationship("left", "holds", "kite")),
)


def similarity(one, other):
    near = {("rider", "man"): 0.2}
    return np.array([[near.get((a, b), float(a == b)) for b in other] for a in one])


@pytest.fixture
def aligned(typed_tree):
    return lambda text, **options: align(rewrite(typed_tree(text)), SCENE, similarity, **options)


@pytest.mark.parametrize(("adjective", "box"), [("tall", LEFT), ("old", RIGHT)])
def test_an_attribute_tells_two_men_apart(aligned, adjective, box):
    assert aligned(f"{adjective}/JJ/2/amod man/NN/0/root").alignments == (
        Alignment(NodeType.ATTRIBUTE, (box,)),
        Alignment(NodeType.OBJECT, (box,)),
    )


@pytest.mark.parametrize(
    ("verb", "noun", "boxes"), [("rides", "horse", (RIGHT, HORSE)), ("holds", "kite", (LEFT, KITE))]
)
def test_a_relationship_tells_two_men_apart(aligned, verb, noun, boxes):
    parse = aligned(f"man/NN/2/nsubj {verb}/VBZ/0/root {noun}/NN/2/dobj")
    assert [alignment.boxes for alignment in parse.alignments] == [boxes[:1], boxes, boxes[1:]]


def test_a_denied_attribute_does_not_choose_the_man_who_has_it(aligned):
    said = "man/NN/2/nsubj is/VBZ/0/root {}/RB/2/advmod old/JJ/2/acomp"
    assert aligned(said.format("very")).alignment(1).boxes == (RIGHT,)
    assert aligned(said.format("not")).alignment(1).boxes == (LEFT,)


def test_two_mentions_take_two_men(aligned):
    parse = aligned("man/NN/0/root and/CC/1/cc tall/JJ/4/amod man/NN/1/conj")
    assert (parse.alignment(1).boxes, parse.alignment(4).boxes) == ((RIGHT,), (LEFT,))


def test_a_weak_label_needs_a_neighbour(aligned):
    assert aligned("rider/NN/0/root").alignments == (None,)
    assert aligned("rider/NN/2/nsubj rides/VBZ/0/root horse/NN/2/dobj").alignment(1).boxes == (RIGHT,)


def test_what_the_scene_lacks_stays_unaligned_with_its_attributes_and_relationships(aligned):
    parse = aligned("horse/NN/0/root near/IN/1/prep old/JJ/4/amod barn/NN/2/pobj")
    assert parse.alignments == (Alignment(NodeType.OBJECT, (HORSE,)), None, None, None)
    assert [len(ranked) for ranked in parse.candidates] == [1, 0, 0, 0]


def test_candidates_are_ranked_and_cut_at_top_k(aligned):
    first, second = aligned("old/JJ/2/amod man/NN/0/root").candidates[1]
    assert (first.boxes, second.boxes) == ((RIGHT,), (LEFT,))
    assert first.score > second.score > 0
    assert aligned("old/JJ/2/amod man/NN/0/root", top_k=1).candidates[1] == (first,)
