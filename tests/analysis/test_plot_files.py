"""A plot's file shows what the page shows, within its width."""

import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageOps
from pypdf import PdfReader

from vlparse_core.analysis.plots.pdf import plot_pdf, plot_png, plot_svg
from vlparse_core.analysis.plots.plot import Mark, Plot
from vlparse_core.evaluation.rates import Rate

COLUMN = 219
RUNS = ("open-vocabulary model with second order, seed 0, dev split", "label-free-baseline-without-any-tree-prior-0")


def two_runs(kind, xs):
    marks = [Mark(run, x, 87.0, Rate(870, 1000, (80, 99))) for run in RUNS for x in xs]
    return Plot("Title", kind, "Length", "Recall (%)", marks)


def letters(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize(
    "plot", [two_runs("bars", "123"), two_runs("ranking", ["heads · prepositions that follow the object of a verb"])]
)
def test_long_names_are_whole_and_inside_a_column(plot):
    page = PdfReader(io.BytesIO(plot_pdf(plot, COLUMN))).pages[0]
    assert page.mediabox.width == pytest.approx(COLUMN, abs=2)
    for name in (*RUNS, *plot.xs, "87"):
        assert letters(name) in letters(page.extract_text())
    picture = Image.open(io.BytesIO(plot_png(plot, COLUMN))).convert("L")
    left, top, right, bottom = ImageOps.invert(picture).getbbox()
    assert min(left, top, picture.width - right, picture.height - bottom) > 0


def test_each_cell_of_a_confusion_matrix_has_its_count():
    marks = [Mark(f"R{row}", f"C{column}", 1001 + 10 * row + column) for row in range(10) for column in range(10)]
    drawn = ElementTree.fromstring(plot_svg(Plot("Title", "cells", "Predicted", "Wrong", marks), COLUMN))
    assert {str(mark.value) for mark in marks} <= set(drawn.itertext())
