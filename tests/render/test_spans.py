"""What the pictures show of brackets and of triples."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.in_memory import scorecard
from tests.planted import gold
from tests.render.made_up import CUPS, GOLD, GOLD_GRAPH, GUESS, GUESSED_GRAPH, STAR, TREE, bracketed, with_triples
from tests.render.test_figures import read_pdf
from tests.render.test_overlays import PIXELS, groups, titles
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.linked_view import marks_of, sheet, slides
from vlparse_core.render.pair_view import pair_view
from vlparse_core.render.span_panel import span_levels
from vlparse_core.render.thumbnail import thumbnail
from vlparse_core.render.view import View
from vlparse_core.store.run import write_run
from vlparse_core.structure import Alignment, Box, BoxedPhrase, NodeType

STAR_BOX, CIRCLE_BOX, WIDE_BOX = Box(10, 10, 50, 50), Box(60, 10, 100, 50), Box(5, 5, 110, 60)
BOXED = replace(
    GUESS,
    alignments=tuple(
        Alignment(NodeType.OBJECT, (box,)) if (box := {4: STAR_BOX, 9: CIRCLE_BOX}.get(token)) else None
        for token in range(1, 11)
    ),
    boxed_phrases=(BoxedPhrase((1, 2, 3, 4), 4, (STAR_BOX,)), BoxedPhrase((5, 6, 7, 8, 9), 5, (WIDE_BOX,))),
)
PAIRS = st.lists(st.tuples(st.integers(1, 10), st.integers(1, 10)).map(sorted), max_size=12)


def spans(svg):
    return {mark.get("data-name").removeprefix("span-"): mark for mark in groups(svg, "mark span")}


def drawn(parse, pixels=None, is_upright=False, **view):
    return sheet(marks_of(parse, View(**view)), pixels, is_upright=is_upright).svg()


@pytest.mark.parametrize("is_upright", [False, True])
def test_right_wrong_and_missed_spans_differ_in_shape(is_upright):
    shapes = {
        name: {part.get("class") for part in mark.iter()} & {"right", "wrong"}
        | {"dashed" for part in mark.iter() if part.get("stroke-dasharray")}
        for name, mark in spans(drawn(GUESS, is_upright=is_upright, gold=GOLD)).items()
    }
    assert shapes == {
        "1-10": set(),
        **{name: {"right"} for name in ("1-4", "5-10", "7-9")},
        **{name: {"wrong"} for name in ("3-4", "4-5", "5-6")},
        "6-9-missed": {"dashed"},
    }


@settings(max_examples=20)
@given(PAIRS, PAIRS, st.sets(st.integers(0, 9), max_size=3))
def test_the_spans_are_counted_as_the_metric_counts_them(own, wanted, commas):
    text = " ".join("," if place in commas else word for place, word in enumerate(STAR.split()))
    parse, right = bracketed(text, *own), bracketed(text, *wanted)
    verdicts = [span.verdict for span in marks_of(parse, View(gold=right)).spans]
    matched, rate = 2 * verdicts.count("right"), scorecard([right], [parse]).rates["corpus_f1"]
    assert (rate.right, rate.count) == (matched, matched + verdicts.count("wrong") + verdicts.count("missed"))


@given(PAIRS)
def test_spans_that_share_a_word_never_share_a_level(own):
    levels = span_levels(marks_of(bracketed(STAR, *own), View(gold=GOLD)).spans)
    taken = [(token, level) for span, level in levels.items() for token in span.tokens]
    assert len(taken) == len(set(taken))


def test_a_unary_chain_is_one_span_and_a_label_stays_text():
    assert "sits beside a green circle · S+VP" in titles(drawn(GOLD), "span")
    assert "<b>&" in ElementTree.fromstring(drawn(bracketed("a cat", (1, 2, "<b>&")))).itertext()


def test_a_span_lights_its_words_and_its_own_box_or_else_its_last_aligned_words():
    svg = drawn(BOXED, PIXELS)
    boxes = {mark.get("data-name"): mark[0].text for mark in reversed(groups(svg, "mark box"))}

    def lit(name):
        partners = spans(svg)[name].get("data-partners").split()
        return [one for one in partners if one.startswith("word")], [boxes[one] for one in partners if one in boxes]

    assert lit("3-4") == (["word-3", "word-4"], ["star · box 10, 10, 50, 50"])
    assert lit("5-10")[1] == ["sits beside a green circle · box 5, 5, 110, 60"]
    assert lit("5-6")[1] == []


def test_a_tree_shows_its_implied_spans_only_where_they_are_needed():
    svg = drawn(TREE, gold=GOLD)
    assert (set(spans(svg)), len(groups(svg, "mark arc"))) == ({"1-10", "1-4", "6-9", "7-9", "5-9-missed"}, 9)
    both = replace(TREE, brackets=GOLD.brackets)
    assert not spans(drawn(TREE)) and not spans(drawn(TREE, gold=both))
    assert spans(drawn(TREE, implies_spans=True)) and spans(drawn(TREE, gold=both, marked_spans=[(5, 9)]))


def test_brackets_against_a_gold_tree_miss_its_spans_and_not_its_arcs():
    svg = drawn(GUESS, gold=TREE)
    assert "6-9-missed" in spans(svg) and not groups(svg, "mark missed")


@pytest.mark.parametrize("right", [GOLD, None])
def test_a_view_points_at_a_span_that_was_found_or_missed(right):
    marks = spans(drawn(GUESS, gold=right, marked_spans=[(5, 9), (6, 9)]))
    marked = {name for name, mark in marks.items() if any(part.get("class") == "marked" for part in mark)}
    assert marked == {"5-10", "6-9-missed"}


def test_each_sentence_of_a_paragraph_has_its_own_spans_and_opens_at_the_marked_one():
    two = bracketed("The dogs bark . Two cats hide .", (1, 2), (5, 6), sentences=((1, 4), (5, 8)))
    data = slides(marks_of(two, View(marked_spans=[(5, 6)])), None).data()["paragraph"]
    assert ([set(spans(slide)) for slide in data["slides"]], data["marked"]) == ([{"1-2"}, {"5-6"}], [5, 6])


def test_in_a_pair_the_spans_that_only_one_side_has_stand_out():
    svg = pair_view(GUESS, TREE, ("a", "b"), PIXELS, GOLD).svg()
    strong = {name for name, mark in spans(svg).items() if not mark.get("opacity")}
    assert strong == {"3-4a", "4-5a", "5-6a", "5-10a", "6-9-misseda", "6-9b", "5-9-missedb"}
    assert "they agree" not in svg and "they agree" in pair_view(GUESS, GUESS, ("a", "b"), None).svg()


def test_a_thumbnail_has_the_boxes_of_the_marked_phrases():
    counts = [len(groups(thumbnail(PIXELS, BOXED, None, tokens), "stroke")) for tokens in ((), (5, 6), range(5, 10))]
    assert counts == [2, 0, 2]


@pytest.mark.parametrize("is_upright", [False, True])
def test_invented_and_missed_tuples_are_marked(is_upright):
    svg = drawn(GUESSED_GRAPH, is_upright=is_upright, gold=GOLD_GRAPH)
    judged = {(parts := title.split(" · "))[0]: parts[-1] for title in titles(svg, "node") if " · " in title}
    assert judged == {
        "attribute: 2 mugs": "right",
        "attribute: white mugs": "right",
        "relationship: tray → stand upon → mugs": "invented",
        "object: mugs": "right",
        "object: tray": "right",
        "object: saucer": "invented",
        "relationship: mugs → stand upon → tray": "gold, missed",
        "relationship: tray → near → kettle": "gold, missed",
        "object: kettle": "gold, missed",
    }


TRIPLES = st.lists(
    st.tuples(*map(st.sampled_from, (["mugs", "Tray", "tray"], ["is", "on"], ["mugs", "pot"]))), min_size=1
)


@settings(max_examples=10)
@given(TRIPLES, TRIPLES)
def test_a_graph_has_no_cross_and_no_plus_just_where_its_tuples_match(own, wanted):
    parse, right = with_triples(CUPS, *own), with_triples(CUPS, *wanted)
    overlay, rates = marks_of(parse, View(gold=right)).tuples, scorecard([right], [parse]).rates
    assert (all(overlay.is_right.values()) and not overlay.missed) == (rates["set_match"].percent == 100)
    assert len(overlay.is_right) == len(parse.scene_graph)


def test_only_nodes_that_have_words_are_linked_to_them():
    ends = [line.get("data-ends").split()[0] for line in groups(drawn(GUESSED_GRAPH, gold=GOLD_GRAPH), "line link")]
    assert sorted(ends) == ["word-2", "word-3", "word-8"]


def test_tuples_are_judged_beside_boxes_only_on_request():
    right = replace(gold()[6], boxed_phrases=None)
    graph = tuple(replace(node, label="red") if node.label == "green" else node for node in right.scene_graph)
    parse = replace(right, scene_graph=graph)
    assert "invented" not in drawn(parse, gold=right)
    assert "attribute: red circle · invented" in titles(drawn(parse, gold=right, judges_tuples=True), "node")
    assert "invented" not in drawn(parse, gold=gold()[6], judges_tuples=True)  # Gold for grounding is not whole.


def test_a_paragraph_draws_a_node_without_words_with_its_object():
    two = with_triples("dogs bark . cats hide .", ("dogs", "is", "2"), ("bowl",), sentences=((1, 3), (4, 6)))
    shown = [titles(picture.svg(), "node") for picture in slides(marks_of(two, None), None).pictures]
    assert [[title.split(" · ")[0] for title in one] for one in shown[:2]] == [
        ["object: dogs", "attribute: 2 dogs"],
        ["object: bowl"],
    ]
    assert len(shown[2]) == len(titles(drawn(two, is_upright=True), "node")) == 3
    assert slides(marks_of(two, None), None).data()["paragraph"]["opens_whole"]


def test_a_pair_of_graphs_shows_both():
    svg = pair_view(GUESSED_GRAPH, GOLD_GRAPH, ("a", "b"), None).svg()
    assert len(groups(svg, "mark node")) == len(GUESSED_GRAPH.scene_graph) + len(GOLD_GRAPH.scene_graph)
    assert "their graphs differ" in svg


def test_dot_and_pdf_name_what_was_missed():
    dot = figure(GUESSED_GRAPH, None, View(gold=GOLD_GRAPH), FigureFormat.DOT).decode()
    assert r"× saucer\ninvented" in dot and r"kettle\ngold, missed" in dot
    _, text, smallest = read_pdf(figure(GUESS, None, View(gold=GOLD), FigureFormat.PDF))
    assert "PP" in text and smallest >= 5.5


@pytest.mark.parametrize("kind", list(FigureFormat))
def test_export_writes_every_format_of_brackets_and_of_triples(vlparse, tmp_path, kind):
    own = [replace(GUESS, id="spans"), replace(GUESSED_GRAPH, id="graph")]
    write_run(tmp_path / "run", own, [replace(GOLD, id="spans"), replace(GOLD_GRAPH, id="graph")])
    status, *_ = vlparse("export", tmp_path / "run", "--gold", "--format", kind, "--output", tmp_path / "out")
    names = sorted(path.stem for path in (tmp_path / "out").glob(f"*{kind.suffix}") if path.stat().st_size)
    assert (status, names) == ((3, ["00001-spans"]) if kind == "forest" else (0, ["00001-spans", "00002-graph"]))


def test_export_points_at_the_spans_that_a_filter_picks_and_lists_their_f1(vlparse, tmp_path):
    write_run(tmp_path / "run", [GUESS], [GOLD])
    for name in ("one.svg", "all.csv"):
        assert vlparse("export", tmp_path / "run", "--filter", "where=label=PP", "--output", tmp_path / name)[0] == 0
    assert "marked" in {part.get("class") for part in spans((tmp_path / "one.svg").read_text())["6-9-missed"]}
    assert pd.read_csv(tmp_path / "all.csv")["Sentence F1"].tolist() == [60]  # 3 of its 6 are among the gold's 4.
