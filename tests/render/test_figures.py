import io
import re
from dataclasses import replace
from math import hypot
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from tests.planted import gold, planted
from vlparse_core import VlparseError
from vlparse_core.analysis.plots import accuracy
from vlparse_core.analysis.plots.pdf import plot_pdf
from vlparse_core.analysis.plots.plot import side_by_side
from vlparse_core.formats.photo import read_photo
from vlparse_core.formats.tables import latex_text, to_csv, to_latex
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.graph_export import graph_page
from vlparse_core.render.linked_view import marks_of
from vlparse_core.render.view import Panel, View

PARSE = planted()[6]  # A large orange star beside a green circle .
ODD = '</script><b>"x"\\&%$_{'


def drawn(kind, parse=PARSE, width="column", **view):
    return figure(parse, read_photo(parse.image), View(**view), kind, width)


def read_pdf(content):
    """Its page, its text without spaces, and the smallest size in points at which any of it is set."""
    (page,), sizes = PdfReader(io.BytesIO(content)).pages, []

    def note(text, matrix, text_matrix, font, size):
        sizes.extend([size * hypot(*matrix[:2]) * hypot(*text_matrix[:2])] if text.strip() else [])

    return page, "".join(page.extract_text(visitor_text=note).split()), min(sizes)


def test_svg_png_and_html_stand_alone():
    svg = ElementTree.fromstring(drawn(FigureFormat.SVG))
    assert "beside" in svg.itertext()
    assert Image.open(io.BytesIO(drawn(FigureFormat.PNG))).width == pytest.approx(2 * float(svg.get("width")), abs=1)
    for kind in (FigureFormat.SVG, FigureFormat.HTML):
        assert re.findall(rb'(?:href|src)="(.{5})', drawn(kind)) == [b"data:"]


@pytest.mark.parametrize(("width", "points"), [("column", 219), ("page", 455)])
@pytest.mark.parametrize("number", [7, 17])  # Of 9 tokens and of 22.
def test_a_pdf_has_the_papers_width_and_legible_text(number, width, points):
    page, text, smallest = read_pdf(drawn(FigureFormat.PDF, planted()[number - 1], width))
    assert float(page.mediabox.width) == pytest.approx(points, abs=1)
    assert all(word in text for word in ("large", "circle", "NN"))
    assert smallest >= 5.5


def test_a_pdf_has_just_the_chosen_panels():
    page, text, _ = read_pdf(drawn(FigureFormat.PDF, panels=[Panel.TREE]))
    assert (len(page.images), "NN" in text) == (0, True)
    page, text, _ = read_pdf(drawn(FigureFormat.PDF, panels=[Panel.PHOTO]))
    assert (len(page.images), "NN" in text, "star" in text) == (1, False, True)
    with pytest.raises(VlparseError, match="panels are empty"):
        figure(PARSE, None, View(panels=[Panel.PHOTO]), FigureFormat.PDF)


def test_tikz_has_each_arc_and_the_missed_one():
    edges = re.findall(r"\\depedge(\[.*\])?\{(\d+)\}\{(\d+)\}", drawn(FigureFormat.TIKZ, gold=gold()[6]).decode())
    assert sorted((int(head), int(child)) for _, head, child in edges) == [
        (4, 1),
        (4, 2),
        (4, 3),
        (4, 5),
        (4, 7),
        (5, 8),
        (8, 6),
        (8, 7),
    ]
    assert {(head, child) for style, head, child in edges if "dashed" in style} == {("8", "7")}


def test_dot_has_the_graphs_nodes_and_edges():
    dot = drawn(FigureFormat.DOT).decode()
    assert sorted(re.findall(r"label=(\w+)", dot)) == ["beside", "circle", "green", "large", "orange", "star"]
    assert (dot.count("->"), dot.count("arrowhead=normal")) == (5, 1)


def test_a_users_text_stays_text():
    graph = tuple(replace(node, label=ODD) if node.head == 4 else node for node in PARSE.scene_graph)
    parse = replace(PARSE, tokens=(*PARSE.tokens[:3], ODD, *PARSE.tokens[4:]), scene_graph=graph)
    assert ODD in ElementTree.fromstring(drawn(FigureFormat.SVG, parse)).itertext()
    assert b"</script><b>" not in drawn(FigureFormat.HTML, parse) + graph_page(marks_of(parse, None)).encode()
    assert r'label="&lt;/script&gt;&lt;b&gt;\"x\"\\&amp;%$_{"' in drawn(FigureFormat.DOT, parse).decode()
    assert r"\textbackslash{}{\char38}\%\$\_\{" in drawn(FigureFormat.TIKZ, parse).decode()


def test_latex_sets_quotes_and_hyphens_as_typed():
    assert (
        latex_text("\"a\" `b' ''c--d\x07") == r"{\ttfamily\char34}a{\ttfamily\char34} \textasciigrave{}b' '{}'c-{}-d "
    )


@pytest.mark.parametrize(
    ("build", "texts"),
    [
        (
            lambda analysis: side_by_side(dict.fromkeys(("one", "two"), accuracy.by_arc_length(analysis, "recall"))),
            {"8+", "two", "Recall"},
        ),
        (accuracy.wrong_attachments, {"VBN", "under"}),
        (accuracy.head_tags, {"VBN", "ROOT"}),
        (accuracy.by_threshold, {"0.5", "relationship"}),
    ],
)
def test_each_kind_of_chart_is_a_vector_pdf_of_a_columns_width(analysis, build, texts):
    page, text, smallest = read_pdf(plot_pdf(build(analysis), 219))
    assert float(page.mediabox.width) == pytest.approx(219, abs=2)
    assert all(word in text for word in texts)
    assert smallest >= 6.9


def test_tables_keep_text_as_text_and_numbers_as_numbers():
    table = pd.DataFrame({"Caption": ["=1+1", "50% & a_b", "-2.5"], "DDA": [-1.5, None, 3.0]})
    assert to_csv(table).splitlines() == ["Caption,DDA", "'=1+1,-1.5", "50% & a_b,", "-2.5,3.0"]
    lines = to_latex(table).splitlines()
    assert (lines[0], lines[5]) == (r"\begin{tabular}{lr}", r"50\% {\char38} a\_b &  \\")


def test_a_latex_column_of_long_text_wraps():
    table = pd.DataFrame(
        {"Id": ["a", "b"], "Caption": ["A cat.", "A striped cat with green eyes looks at the camera."]}
    )
    assert to_latex(table).startswith(r"\begin{tabular}{lp{5cm}}")
