"""The picture and the statistics judge one sentence in plain Python, and the dashboards judge arrays. They agree.

A failing example is not shrunk, since that takes minutes.
"""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.in_memory import analyse, scorecard
from tests.planted import gold as planted_gold
from vlparse_core.analysis.run_tables import Unit, tokens_of
from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads, disagreements
from vlparse_core.evaluation.statistics import split_statistics
from vlparse_core.render.linked_view import linked_view
from vlparse_core.render.partners import Marks
from vlparse_core.render.view import AlignmentOrder, View
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType
from vlparse_core.structure.alignment import head_alignments

OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
# Against the first: IoU of exactly one half, just under, just over, and 0. The halves' union is the first.
BOXES = [Box(0, 0, 10, 10), Box(0, 0, 10, 5), Box(0, 0, 10, 4.999), Box(0, 0, 10, 5.001), Box(0, 5, 10, 10)]
BOXES += [Box(20, 20, 30, 30), Box(3, 3, 3, 3)]
ANCHOR = replace(planted_gold()[6], id=None)  # A run with no tree at all, or no box, would not be judged on those.


@pytest.fixture
def on_grass():
    """The relationship is on "on" alone, so only the verb joins it to "dog"."""
    nodes = (
        Node(1, OBJECT, "dog", (1,), 1, box=BOXES[0]),
        Node(3, RELATIONSHIP, "on", (3,), 3, subject=1, object=4),
        Node(4, OBJECT, "grass", (4,), 4, box=BOXES[5]),
    )
    tokens, tags = ("dog", "sits", "on", "grass"), ("NN", "VBZ", "IN", "NN")
    alignments = head_alignments(nodes, 4)
    return JointParse(tokens=tokens, tags=tags, heads=(2, 0, 2, 3), scene_graph=nodes, alignments=alignments)


def test_the_statistics_count_a_preposition_with_its_verb_as_evaluate_does(on_grass):
    trees, rates = split_statistics([], [on_grass], [], []).trees, scorecard([on_grass], [on_grass]).rates
    assert (trees.first, trees.second) == (rates["first"].count, rates["second"].count) == (2, 1)


@pytest.mark.parametrize(
    ("order", "numbers"), [(AlignmentOrder.FIRST, ["1", "2"]), (AlignmentOrder.SECOND, ["1", "1"])]
)
def test_the_picture_numbers_the_arc_to_a_prepositions_verb(on_grass, order, numbers):
    marks = ElementTree.fromstring(linked_view(on_grass, None, View(order=order))).iter()
    strong = [one for one in marks if one.get("class") == "mark arc" and not one.get("opacity")]
    assert {one.get("data-name"): list(one.itertext())[-1] for one in strong} == {
        "arc-1": numbers[0],
        "arc-4": numbers[1],
    }


def a_token(length, values):
    return st.tuples(*[st.sampled_from(values) if isinstance(values, list) else values] * length)


def alignments_of(kind):
    sizes = (2, 2) if kind == RELATIONSHIP else (1, 2)
    boxes = st.lists(st.sampled_from(BOXES), min_size=sizes[0], max_size=sizes[1]).map(tuple)
    return st.builds(Alignment, st.just(kind), boxes)


ALIGNMENTS = st.one_of(*map(alignments_of, NodeType), st.sampled_from([None, Alignment(), Alignment(OBJECT)]))


@st.composite
def gold_and_prediction(draw):
    """Heads may be unknown or form cycles, and nodes may have several words and share them."""
    length = draw(st.integers(2, 6))
    token, heads = st.integers(1, length), [*range(1, length + 1), 0, None]
    tags = draw(a_token(length, ["IN", "VBZ", "IN", "VBZ", "ADP", "AUX", "NN", ".", "punct", "", None]))
    nodes = []
    for number, kind in enumerate(
        [OBJECT, OBJECT, RELATIONSHIP, *draw(st.lists(st.sampled_from(NodeType), max_size=3))]
    ):
        words = draw(st.lists(token, min_size=1, max_size=2, unique=True))
        objects = st.sampled_from([node.id for node in nodes if node.type == OBJECT] or [None])
        links = {OBJECT: (), ATTRIBUTE: ("of",), RELATIONSHIP: ("subject", "object")}[kind]
        nodes.append(Node(number, kind, "", tuple(sorted(words)), words[0], **{key: draw(objects) for key in links}))
    gold = JointParse(
        tokens=draw(a_token(length, ["dog", "on", ",", "&", "``"])),
        tags=tags,
        relations=draw(st.none() | a_token(length, ["dep", "PUNCT", "", None])),
        heads=draw(a_token(length, heads)),
        alignments=draw(a_token(length, ALIGNMENTS)),
        scene_graph=tuple(nodes),
    )
    near = [st.just(one) | (alignments_of(one.type) if one and one.type else ALIGNMENTS) for one in gold.alignments]
    return gold, replace(
        gold,
        heads=tuple(draw(st.just(head) | st.sampled_from(heads)) for head in gold.heads),
        alignments=tuple(draw(one | ALIGNMENTS) for one in near),
    )


def verdicts(analysis, unit, sentence, name):
    items = analysis.in_sentence(unit, sentence)
    return [one for one in zip(tokens_of(items, unit), items.texts(name).to_pylist(), strict=True) if one[1]]


@settings(max_examples=60, phases=[Phase.generate])
@given(st.lists(gold_and_prediction(), min_size=3, max_size=3))
def test_the_pictures_verdicts_are_the_dashboards(sentences):
    golds, parses = ([*side, ANCHOR] for side in zip(*sentences, strict=True))
    analysis = analyse(parses, golds)
    for number, (gold, parse) in enumerate(sentences):
        overlay = Marks(parse, View(gold=gold)).overlay
        arcs, alignments = (verdicts(analysis, Unit.WORDS, number, name) for name in ("arc", "alignment"))
        assert set(overlay.missed_arcs) == {token for (token,), verdict in arcs if verdict != "right"}
        assert overlay.grounded == {token: verdict == "right" for (token,), verdict in alignments}
        for unit, order in ((Unit.PAIRS, AlignmentOrder.FIRST), (Unit.TRIPLES, AlignmentOrder.SECOND)):
            drawn = [tuple(node.head for node in one.nodes) for one in Marks(gold, View(order=order)).groups]
            scored = [heads for heads in drawn if overlay.grounded.keys() >= set(heads)]
            assert scored == [heads for heads, _ in verdicts(analysis, unit, number, "alignment")]


@settings(max_examples=20, phases=[Phase.generate])
@given(st.lists(gold_and_prediction(), min_size=3, max_size=3))
def test_the_words_that_a_pair_of_pictures_highlights_are_those_that_compare_counts(sentences):
    table, _ = disagreements(*(analyse(side).tables for side in zip(*sentences, strict=True)))
    counts = {row: (len(differing_heads(*two)), len(differing_alignments(*two))) for row, two in enumerate(sentences)}
    assert {row.Index: (row.heads, row.alignments) for row in table.itertuples()} == {
        row: own for row, own in counts.items() if any(own)
    }
