"""What the pictures show of the photo's say: support, instances, the score and the arcs that it changed."""

import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest

from tests.doubted import BOTH_EYES, EYES, HAT, doubted
from tests.paragraph import HELMET, ROCKET, WOMAN, paragraph
from tests.render.test_figures import read_pdf
from tests.render.test_overlays import groups, titles
from vlparse_core.formats.photo import read_photo
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.graph_export import graph_page
from vlparse_core.render.linked_view import linked_view, marks_of, sheet, side_by_side, slides
from vlparse_core.render.pair_view import pair_view
from vlparse_core.render.reattachments import evidence
from vlparse_core.render.thumbnail import thumbnail
from vlparse_core.render.view import Panel, View, ungrounded_below
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType, Reattachment

PARSE, PIXELS = doubted(), read_photo("sample:astronaut")
LAYOUTS = pytest.mark.parametrize("is_upright", [False, True])


def drawn(parse=PARSE, is_upright=False, **view):
    return sheet(marks_of(parse, View(**view)), PIXELS, 386 if is_upright else 1080, is_upright).svg()


def changed(parse=PARSE, **by_label):
    graph = (replace(node, **by_label.get(node.label, {})) for node in parse.scene_graph)
    return replace(parse, scene_graph=tuple(graph))


def texts(element):
    root = ElementTree.fromstring(element) if isinstance(element, str) else element
    return [text.text for text in root.iterfind(".//{*}text")]


def struck(svg, kind):
    marks = groups(svg, f"mark {kind}")
    return [text.text for mark in marks for text in mark.iterfind("{*}text[@text-decoration='line-through']")]


def corners(rectangle):
    x, y, width, height = (float(rectangle.get(key)) for key in ("x", "y", "width", "height"))
    return Box(x, y, x + width, y + height)


def boxes(svg, kind="stroke"):
    """The outlines over the photo, in its pixels."""
    frame = corners(ElementTree.fromstring(svg).find(".//{*}image"))
    own = (corners(one) for one in groups(svg, kind) if one.tag.endswith("rect"))
    origin, scale = (frame.x1, frame.y1) * 2, 512 / frame.width
    return {Box(*(round((edge - start) * scale) for edge, start in zip(box, origin, strict=True))) for box in own}


@LAYOUTS
def test_an_unsupported_object_is_not_in_the_photo_and_a_plural_is_drawn_one_by_one(is_upright):
    svg = drawn(is_upright=is_upright)
    assert boxes(svg) == {WOMAN, HELMET, *EYES}
    assert [texts(node) for node in groups(svg, "mark node") if texts(node)[1:]] == [["bus", "not in the photo"]]
    assert sorted(struck(svg, "node")) == sorted(struck(svg, "word")) == ["bus", "green", "near", "red"]
    (outlines, label) = (mark for mark in groups(svg, "mark box") if mark[0].text.startswith("eyes"))
    assert (outlines.get("data-name"), texts(outlines), texts(label)) == (label.get("data-name"), [], ["eyes"])


def test_nothing_leads_from_an_absent_object_into_the_photo():
    marks, links = marks_of(PARSE, None), [line.get("data-ends") for line in groups(drawn(), "line link")]
    assert sorted(link for link in links if "box" in link) == ["node-1 box-1", "node-11 box-3", "node-7 box-2"]
    lit = {token: {name for name in marks.partners(f"word-{token}") if "box" in name} for token in (3, 5, 6)}
    assert lit == {3: {"box-1"}, 5: set(), 6: set()}


def test_pointing_at_a_node_or_its_word_gives_its_support():
    svg = drawn(changed(blue={"support": 0.498}))
    assert {
        "object: bus · not in the photo, support 0.06",
        "attribute: blue eyes · unsupported, support 0.49",
        "object: eyes · support 0.85 · 2 found",
        "object: noon",
    } <= set(titles(svg, "node"))
    assert titles(svg, "word")[8].endswith("unsupported, support 0.20")


def test_a_denial_is_struck_out_only_when_the_thing_is_there():
    svg = drawn(changed(hat={"support": 0.9}, **{"with": {"support": 0.1}}))
    assert ({"without", "hat"} & set(struck(svg, "node")), HAT in boxes(svg)) == ({"without"}, False)


@pytest.mark.parametrize(("support", "words"), [(0.01, []), (0.99, ["cat"])])
def test_there_is_no_cat_is_struck_out_only_when_there_is_one(support, words):
    cat = Node(4, NodeType.OBJECT, "cat", (4,), 4, HAT, support=support)
    svg = drawn(JointParse(tokens=("There", "is", "no", "cat"), heads=(2, 0, 4, 2), scene_graph=(cat,)))
    assert (struck(svg, "node"), "there after all" in svg, "not in the photo" in svg) == (words, bool(words), False)


def test_what_a_denial_takes_for_granted_or_describes_is_no_mistake_when_it_is_missing():
    parse = replace(PARSE, tokens=(*PARSE.tokens[:3], "the", *PARSE.tokens[4:]))  # Not near the red bus.
    svg = drawn(changed(parse, near={"negated": True, "support": 0.95}))
    assert (struck(svg, "node"), "not in the photo" in svg, ROCKET in boxes(svg)) == (["green"], False, False)
    there = changed(parse, near={"negated": True, "support": 0.95}, bus={"support": 0.9})
    assert ROCKET in boxes(drawn(there))
    assert "not in the photo" in texts(drawn(changed(parse, near={"negated": True})))  # The denial needs the bus.


def test_a_parse_without_support_has_none_of_these_marks():
    svg = drawn(PARSE.without_estimates())
    assert not re.search("support|>score|in the photo|by the photo|line-through|scored", svg)
    assert ROCKET in boxes(svg)


@pytest.mark.parametrize(("gold_box", "verdict"), [(ROCKET, "right"), (HAT, "wrong")])
def test_the_gold_judges_an_absent_objects_best_box_and_the_box_around_a_plural(gold_box, verdict):
    alignments = [None] * len(PARSE.tokens)
    alignments[5], alignments[12] = (Alignment(NodeType.OBJECT, (box,)) for box in (gold_box, BOTH_EYES))
    svg = drawn(gold=replace(PARSE, alignments=tuple(alignments)))
    (bus,) = (node for node in groups(svg, "mark node") if "bus" in texts(node))
    assert bus[0].text.endswith(f"its best box is {verdict}")
    assert bus.find(f"*[@class='{verdict}']") is not None
    assert boxes(svg) == {WOMAN, HELMET, *EYES, gold_box} - {ROCKET}
    assert (boxes(svg, "around"), boxes(drawn(), "around")) == ({BOTH_EYES}, set())


def test_a_word_of_two_nodes_is_judged_for_the_one_whose_boxes_it_has_even_if_they_are_not_drawn():
    marks = marks_of(changed(eyes={"support": 0.1}), View(gold=PARSE))
    assert [marks.verdict(node) for node in marks.nodes_of(11)] == [True, None]


@LAYOUTS
def test_the_score_names_the_words_that_cost_it(is_upright):
    svg = drawn(is_upright=is_upright)
    assert texts(*groups(svg, "scored score")) == ["score 0.21", "lowered by bus −55%, green −30%"]
    unfit = drawn(replace(PARSE, score=0.01))
    assert texts(*groups(unfit, "scored score"))[1] == "lowered by the photo as a whole, bus −55%, green −30%"
    axis, (costs,) = "y" if is_upright else "x", groups(svg, "scored costs")
    words = {float(text.get(axis)): text.text for text in (mark.find("{*}text") for mark in groups(svg, "mark word"))}
    nearest = {
        words[min(words, key=lambda at: abs(at - float(text.get(axis))))]: text.text
        for text in costs.iterfind(".//{*}text")
    }
    assert nearest == {"bus": "−55%", "green": "−30%"}


@LAYOUTS
@pytest.mark.parametrize("parse", [PARSE, changed(replace(paragraph(), score=0.4), flags={"cost": 0.5})])
def test_a_score_that_comes_late_changes_nothing_else(parse, is_upright):
    def rest(svg):
        root = ElementTree.fromstring(svg)
        for group in root.iter():
            group[:] = [] if group.get("class", "").startswith("scored") else group[:]
        return ElementTree.tostring(root)

    unscored = replace(parse, score=None, scene_graph=tuple(replace(node, cost=None) for node in parse.scene_graph))
    early, late = drawn(unscored, is_upright, awaits_score=True), drawn(parse, is_upright)
    assert ("%<" in early, "%<" in late) == (False, True)
    assert rest(early) == rest(late)


@LAYOUTS
def test_an_arc_that_the_photo_changed_is_marked_beside_the_words_own(is_upright):
    svg = drawn(is_upright=is_upright)
    (moved,) = (arc[0].text for arc in groups(svg, "mark arc") if arc.find("*[@class='moved']") is not None)
    reason = "fits “woman holding helmet” 12 times as well as “bus holding helmet”"
    assert moved == f"woman → holding · moved by the photo, which {reason}"
    assert titles(svg, "unmoved") == ["from the words alone: bus → holding"]
    assert "unmoved-7" in marks_of(PARSE, None).partners("word-7")


def test_the_words_own_arc_gives_way_to_the_golds_and_may_be_the_roots():
    svg = drawn(gold=replace(PARSE, heads=(*PARSE.heads[:6], 6, *PARSE.heads[7:])))
    assert (len(groups(svg, "mark missed")), "words alone" in svg) == (1, False)
    svg = drawn(replace(PARSE, reattachments=(Reattachment(7, 0, "a", "b", 2),)))
    assert titles(svg, "unmoved") == ["from the words alone: root → holding"]


@pytest.mark.parametrize(
    ("odds", "words"),
    [(1.01, "about"), (2.0, "2 times"), (3.46, "3.5 times"), (250.4, "250 times"), (1e9, "over 1,000 times")],
)
def test_odds_have_the_digits_that_matter(odds, words):
    assert evidence(Reattachment(1, 2, "a", "b", odds)) == f"fits “a” {words} as well as “b”"


@LAYOUTS
def test_absent_objects_overlap_no_other_node(is_upright):
    parse = paragraph()
    parse = replace(parse, scene_graph=tuple(replace(node, support=0.1) for node in parse.scene_graph))
    for svg in [drawn(replace(parse, sentences=None), is_upright), drawn(parse)]:
        nodes = [corners(node.find("{*}rect")) for node in groups(svg, "mark node")]
        assert not any(one.overlap(other) for one, other in combinations(nodes, 2))


def test_each_sentence_of_a_paragraph_shows_the_score_and_its_own_absent_objects():
    parse = changed(replace(paragraph(), score=0.4), rocket={"support": 0.1, "cost": 0.5})
    shown = slides(marks_of(parse, None), PIXELS)
    pictures = [picture.svg() for picture in shown.pictures]
    assert all("score 0.40" in texts(svg) and ROCKET not in boxes(svg) for svg in pictures)
    assert ["−50%" in texts(svg) for svg in pictures] == [False, False, False, True, False]
    assert shown.data()["paragraph"]["struck"] == [27]


def test_a_picture_without_the_graph_names_what_is_not_in_the_photo():
    assert "not in the photo: bus" in texts(drawn(panels=[Panel.PHOTO]))
    svg = pair_view(PARSE, PARSE.without_estimates(), ("a", "b"), PIXELS).svg()
    assert "score 0.21 · not in the photo: bus · unsupported: helmet green · negated: woman without hat" in texts(svg)
    assert (struck(svg, "word"), sum(title.startswith("bus · box") for title in titles(svg, "box"))) == ([], 1)


def test_a_thumbnail_draws_members_and_leaves_out_what_is_not_there():
    svg = thumbnail(PIXELS, PARSE, None, [3, 5, 6, 13, 16, 18])
    assert (boxes(svg), texts(svg)) == ({WOMAN, *EYES}, ["not in the photo: bus"])
    assert boxes(thumbnail(PIXELS, changed(woman={"box": ROCKET}), None, [6])) == set()


def test_a_word_that_is_shown_without_its_box_has_no_members_either():
    assert boxes(linked_view(ungrounded_below(PARSE, 0.6), PIXELS)) == set()


def test_two_captions_have_pictures_of_one_size():
    short = replace(PARSE.sentence((1, 2)), score=0.9)
    one, other = (
        ElementTree.fromstring(own.svg())
        for own in side_by_side([marks_of(short, None), marks_of(PARSE, None)], PIXELS)
    )
    assert one.get("viewBox") == other.get("viewBox")
    assert corners(one.find(".//{*}image")) == corners(other.find(".//{*}image"))


@pytest.mark.parametrize("kind", [FigureFormat.SVG, FigureFormat.HTML, FigureFormat.DOT, FigureFormat.TIKZ])
def test_every_export_has_the_score_the_costs_and_what_is_not_in_the_photo(kind):
    content = figure(PARSE, PIXELS, View(), kind).decode()
    assert all(re.search(text, content) for text in ("score 0.21", r"55\\?%", "not in the photo", "unsupported"))


@pytest.mark.parametrize("width", ["column", "page"])
def test_a_pdf_has_them_too_in_legible_type(width):
    _, text, smallest = read_pdf(figure(PARSE, PIXELS, View(), FigureFormat.PDF, width))
    assert all(words in text for words in ("score0.21", "55%", "notinthephoto"))
    assert smallest >= 5.5


def test_dot_and_the_draggable_graph_mark_only_what_is_unsupported():
    labels = re.findall(r'label="(\w+)\\n(.*?)"', figure(PARSE, None, View(), FigureFormat.DOT).decode())
    notes = {"near": "unsupported", "red": "unsupported", "bus": "not in the photo, −55%", "green": "unsupported, −30%"}
    assert dict(labels) == notes
    assert re.findall(r'"label": "(\w+)\\n', graph_page(marks_of(PARSE, None))) == list(notes)


def test_tikz_labels_the_arc_that_the_photo_changed_and_dots_the_words_own():
    edges = re.findall(
        r"\\depedge\[(.*)\]\{(\d+)\}\{7\}\{(.*)\}", figure(PARSE, None, View(), FigureFormat.TIKZ).decode()
    )
    assert [(head, label, "dotted" in style) for style, head, label in edges] == [
        ("2", "photo", False),
        ("6", "", True),
    ]
