from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import vlparse_core as vl
from tests import planted
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots import dashboard
from vlparse_core.formats.tables import to_csv
from vlparse_core.store.notes import Notes
from vlparse_core.store.run import Run, write_run


@pytest.mark.parametrize("has_brackets", [False, True])
def test_the_command_writes_just_the_plots_of_the_dashboard(has_brackets, bracketed, tmp_path, vlparse):
    sides = (
        (bracketed((1, 2)), bracketed((3, 5, "VP"))) if has_brackets else (planted.planted()[:10], planted.gold()[:10])
    )
    write_run(folder := tmp_path / "run", *sides)
    shown = {
        name.replace(" ", "-"): one for name, one in OpenRun.of(Run.open(folder)).dashboard.plots.items() if one.marks
    }
    assert ("span-labels" if has_brackets else "cause") in shown
    assert [line.split()[0] for line in vlparse("plot", folder)[1].splitlines()] == list(shown)
    assert vlparse("plot", folder, "--format", "csv", "--output", tmp_path / "all")[0] == 0
    written = {file.stem: file.read_bytes().decode() for file in (tmp_path / "all").iterdir()}
    assert written == {name: to_csv(one.table()) for name, one in shown.items()}


def test_a_plot_that_the_dashboard_gains_is_exported_too(runs, vlparse, monkeypatch):
    old = dashboard.PLOTS["direction"]
    monkeypatch.setitem(dashboard.PLOTS, "New one", lambda analysis: replace(old(analysis), title="Brand new"))
    assert vlparse("plot", "base", "new-one")[1] == "new-one  Brand new\n"


def test_a_plot_is_a_column_wide_in_each_format(runs, vlparse):
    for suffix in ("pdf", "svg", "png", "tex", "tex"):
        assert vlparse("plot", "base", "recall-both", "--output", f"plot.{suffix}")[0] == 0
    assert PdfReader("plot.pdf").pages[0].mediabox.width == pytest.approx(219, abs=2)
    assert ElementTree.parse("plot.svg").getroot().get("width") == "219pt"
    assert Image.open("plot.png").width == pytest.approx(219 / 72 * 300, abs=9)
    assert r"\toprule" in Path("plot.tex").read_text()


def test_runs_stand_side_by_side_under_their_names_also_by_slice(runs, vlparse):
    Notes.of(runs).save_slice("last", "words=e")
    assert vlparse("plot", "Base=base", "slices", "--against", "Ours=seed-0", "--output", "plot.csv")[0] == 0
    assert pd.read_csv("plot.csv").set_index("Series")["Right (%)"].to_dict() == {"Base": 0, "Ours": 95}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nothing"], "Choose from recall-both"),
        (["cause"], "It has these: recall-both"),
        (["--output", "a.pdf"], "holds one plot"),
        (["direction", "--output", "a.jpg"], "no format 'jpg'"),
        (["direction", "--output", "a.pdf", "--format", "svg"], "End it with .svg"),
        (["direction", "--output", "mine.csv"], "did not export"),
        (["--output", "runs"], "already exists"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(runs, vlparse, arguments, said):
    Path("mine.csv").write_text("image,caption\n")
    status, _, errors = vlparse("plot", "base", *arguments)
    assert (status, said in errors) == (1, True), errors
    assert sorted(one.name for one in Path().iterdir()) == ["mine.csv", "runs"]


def test_python_draws_runs_side_by_side_and_warns_of_other_sentences(runs, system):
    base, half = vl.open_run("base"), vl.open_run(system(0, 20), gold=system(0, 20), name="Half")
    with pytest.warns(UserWarning, match="base is plotted on 40 sentences, of which all runs share 20"):
        plot = base.plot("sentence-length", half, vl.open_run(system(20)))
    assert [(mark.series, mark.value) for mark in plot.marks] == [("base", 80), ("Half", 100), ("parses", 90)]
    with pytest.raises(vl.VlparseError, match="one name"):
        base.plot("direction", base)


def test_a_table_of_sentences_with_scores_and_brackets_replaces_its_like(runs, bracketed, dog_parse, vlparse):
    graph = tuple(replace(node, support=0.2) for node in dog_parse.scene_graph)
    parses = [replace(dog_parse, id=None, scene_graph=graph, score=0.5), *bracketed((1, 2))]
    write_run(runs / "scored", parses, parses)
    assert [vlparse("export", "runs/scored", "--output", "table.csv")[0] for _ in range(2)] == [0, 0]
    assert {"Score", "Support", "Sentence F1"} <= set(pd.read_csv("table.csv"))
