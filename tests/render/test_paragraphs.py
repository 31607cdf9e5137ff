"""Pictures of several sentences, of denials, and of nodes that have several mentions or share a word."""

import json
import re
from dataclasses import fields, replace
from html import unescape
from xml.etree import ElementTree

import pytest

from tests.paragraph import ATTRIBUTE, GLOVE, HELMET, OBJECT, RELATIONSHIP, WOMAN, paragraph
from tests.render.test_figures import read_pdf
from tests.render.test_overlays import groups, titles
from vlparse_core.formats.photo import read_photo
from vlparse_core.graphs.denials import unasserted
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.graph_export import graph_dot, graph_page
from vlparse_core.render.graph_panel import short_label
from vlparse_core.render.linked_view import DrawnParse, linked_view, marks_of, sheet, slides
from vlparse_core.render.pair_view import pair_slides, pair_view
from vlparse_core.render.thumbnail import thumbnail
from vlparse_core.render.view import View
from vlparse_core.structure import Alignment, JointParse, Node

PARSE = paragraph()
PIXELS = read_photo(PARSE.image)
HOLLOW = {"not holds", "glove", "not red", "without", "wings"}


def each_slide(parse=PARSE, **view):
    return [picture.svg() for picture in slides(marks_of(parse, View(**view)), PIXELS).pictures]


def labels(svg, keep=lambda node: True):
    return sorted(list(node.itertext())[-1] for node in groups(svg, "mark node") if keep(node))


def is_hollow(node):
    return node.find("*[@class='hollow'][@stroke-dasharray]") is not None


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("red", "not red"),
        ("not red", "not red"),
        ("is n't on", "is n't on"),
        ("with", "without"),
        ("Without", "Without"),
        ("with no", "with no"),
        ("has", "has no"),
        ("notable", "not notable"),
        ("standing around with no", "not standing …"),
    ],
)
def test_a_negated_node_says_so_once(label, shown):
    assert short_label(Node(1, ATTRIBUTE, label, (1,), 1, of=2, negated=True), 14) == shown


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("a dog with no old cars", {"cars"}),
        ("a dog without the old cars", {"cars"}),
        ("a dog on some old cars", {"cars"}),
        ("a dog on the old cars", set()),
        ("no dog on the old cars", {"dog"}),
    ],
)
def test_an_object_that_only_a_denial_brings_in_is_not_asserted(text, absent):
    words = tuple(text.split())
    graph = (
        Node("dog", OBJECT, "dog", (2,), 2),
        Node(3, RELATIONSHIP, words[2], (3,), 3, subject="dog", object="cars", negated=True),
        Node(5, ATTRIBUTE, "old", (5,), 5, of="cars"),
        Node("cars", OBJECT, "cars", (6,), 6),
    )
    parse = JointParse(tokens=words, heads=(None,) * 6, scene_graph=graph)
    assert unasserted(parse) == absent
    assert not unasserted(replace(parse, scene_graph=tuple(replace(node, negated=False) for node in graph)))


@pytest.mark.parametrize(("text", "absent"), [("there is no sign", {4}), ("a no parking sign", set())])
def test_no_denies_an_object_that_has_no_relationship(text, absent):
    nouns = (3, 4) if "parking" in text else (4,)
    sign = Node(4, OBJECT, "sign", nouns, 4)
    assert unasserted(JointParse(tokens=tuple(text.split()), heads=(None,) * 4, scene_graph=(sign,))) == absent


@pytest.mark.parametrize("is_upright", [False, True])
def test_what_is_denied_is_hollow_has_no_box_and_is_in_the_legend(is_upright):
    svg = sheet(marks_of(PARSE, None), PIXELS, is_upright=is_upright).svg()
    assert set(labels(svg, is_hollow)) == HOLLOW
    assert "holds" in labels(svg, lambda node: not is_hollow(node))
    assert {title.split(" · ")[0] for title in titles(svg, "box")} == {"woman", "helmet", "flags", "rocket"}
    assert {"negated", "not said to be there"} < set(groups(svg, "legend")[0].itertext())


def test_an_object_stays_unasserted_where_the_view_leaves_its_denial_out():
    assert labels(linked_view(PARSE, PIXELS, View(types=[OBJECT])), is_hollow) == ["glove", "wings"]


def test_the_other_pictures_show_denials_too():
    marks = marks_of(PARSE, None)
    assert set(re.findall(r'label="?([\w ]+?)"? color=.*dashed', graph_dot(marks))) == HOLLOW
    nodes = json.loads(re.search(r"\{ nodes: (\[.*\]), edges", graph_page(marks))[1])
    assert {node["label"] for node in nodes if node["shapeProperties"]["borderDashes"]} == HOLLOW
    assert "negated: helmet not red" in pair_view(PARSE, PARSE, ("a", "b"), None).svg()
    assert [len(groups(thumbnail(PIXELS, PARSE, None, [token]), "stroke")) for token in (5, 9, 28)] == [1, 0, 1]


def test_each_mention_has_a_link_to_its_node_and_lights_the_others():
    links = [{link.get("data-ends") for link in groups(svg, "line link")} for svg in each_slide()]
    assert {"word-3 node-2", "word-3 node-3"} < links[0]
    assert {"word-11 node-1", "word-15 node-8", "word-18 node-8"} < links[1]
    assert "word-21 node-4" in links[2]
    assert marks_of(PARSE, None).partners("word-11") >= {"word-2", "word-31", "node-1", "box-1"}


def test_a_shared_words_verdict_goes_to_the_node_that_it_is_aligned_to():
    plain = replace(PARSE, scene_graph=tuple(replace(node, negated=False) for node in PARSE.scene_graph))
    right = Alignment(RELATIONSHIP, (WOMAN, GLOVE))
    gold = replace(plain, alignments=(None, None, right, *[None] * 29))
    assert plain.alignment(3).boxes == (WOMAN, HELMET)
    said = [title for title in titles(linked_view(plain, PIXELS, View(gold=gold)), "node") if "holds" in title]
    assert said == ["relationship: woman → holds → helmet · wrong", "relationship: woman → holds → glove"]


def test_a_slide_has_one_sentence_with_its_nodes_to_the_fore_over_a_photo_that_stays_put():
    *sentences, whole = each_slide()
    assert [len(groups(svg, "mark word")) for svg in sentences] == [10, 9, 6, 7]
    assert labels(sentences[2], lambda node: not node.get("opacity")) == ["helmet", "not red"]
    assert labels(sentences[2], lambda node: node.get("opacity")) == ["holds", "woman"]
    assert len(labels(whole)) == len(PARSE.scene_graph)
    assert len({tuple(ElementTree.fromstring(svg).find("{*}image").items()) for svg in sentences}) == 1


def test_a_thousand_tokens_make_no_slide_larger_and_the_photo_is_sent_once():
    short, long = (slides(marks_of(paragraph(times), None), PIXELS) for times in (1, 31))
    assert {(one.width, one.height) for one in long.pictures[:-1]} == {
        (one.width, one.height) for one in short.pictures[:-1]
    }
    assert json.dumps(long.data()).count("data:image") == 1


def test_sentences_are_drawn_together_where_the_other_parse_has_an_arc_between_them():
    unsplit = replace(
        PARSE, sentences=None, heads=tuple(3 if token == 12 else head for token, head in enumerate(PARSE.heads, 1))
    )
    compared = [picture.svg() for picture in pair_slides(PARSE, unsplit, ("a", "b"), PIXELS).pictures]
    for drawn in (each_slide(gold=unsplit)[:-1], compared):
        assert [len(groups(svg, "mark word")) for svg in drawn] == [19, 6, 7]


@pytest.mark.parametrize(("width", "points"), [("column", 219), ("page", 455)])
def test_a_paragraphs_pdf_has_the_papers_width_and_legible_text(width, points):
    page, text, smallest = read_pdf(figure(paragraph(2), PIXELS, View(), FigureFormat.PDF, width))
    assert float(page.mediabox.width) == pytest.approx(points, abs=1)
    assert (text.count("VBZ"), "notholds" in text) == (6, True)
    assert smallest >= 5.5


def test_latex_has_a_tree_for_each_sentence_with_its_words_counted_from_one():
    _, *trees = figure(PARSE, None, View(), FigureFormat.TIKZ).decode().split(r"\begin{dependency}")
    assert [re.findall(r"\\deproot.*\{(\d+)\}", tree) for tree in trees] == [["3"], ["2"], ["3"], ["2"]]
    assert re.findall(r"\\depedge.*\{(\d+)\}\{(\d+)\}", trees[2]) == [("2", "1"), ("3", "2"), ("3", "4"), ("3", "5")]
    assert [tree.count("negated") for tree in trees] == [1, 0, 1, 1]


def test_a_notebook_steps_through_a_paragraph_whose_text_stays_text(dog_parse):
    def drawn(parse):
        return DrawnParse(**{field.name: getattr(parse, field.name) for field in fields(parse)})._repr_html_()

    assert drawn(dog_parse) is None
    frame = drawn(replace(PARSE, tokens=("</script>", '"><b>', *PARSE.tokens[2:])))
    assert frame.count("<") == 2
    assert unescape(frame).count("</script>") == 1
