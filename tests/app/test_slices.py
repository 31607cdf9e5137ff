"""A bad filter is not saved as a slice, and one that was costs only itself."""

import json

import pytest

from tests.app.test_pages import labelled, said, view
from vlparse_core import VlparseError
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.store.notes import Notes

LONG = "prepositions that follow the object of a verb, in long ones"


@pytest.fixture
def stored(runs):
    for name, query in {"spaces": "pattern=VBG IN NN", "unknown": "colour=red", LONG: "tags=IN"}.items():
        Notes.of(runs).save_slice(name, query)


@pytest.mark.parametrize(
    "query", ["pattern=VBG IN NN", "where=length>x", "where=arc=bad", "where=tag<3", "where=label=NP&error=wrong head"]
)
def test_a_filter_is_checked_without_a_run(query):
    with pytest.raises(VlparseError):
        Filter.parse(query).checked()


def test_a_bad_pattern_is_refused_when_it_is_saved(opened, runs):
    app = opened("explore").text_input(key="pattern").set_value("VBG IN NN").run()
    labelled(app.text_input, "Save this filter as").set_value("bad")
    assert "was not saved. 'VBG IN NN' is not an arc pattern" in said(
        labelled(app.button, "Save the slice").click().run()
    )
    assert Notes.of(runs).slices() == {}


def test_the_others_are_plotted_under_their_whole_names(stored, opened):
    app = view(opened("errors"), "tab", "Slices")
    ticks = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert ticks == [f"heads · {LONG}", f"alignments · {LONG}"]
    assert ("“spaces” cannot be used" in said(app), "“unknown” cannot be used" in said(app)) == (True, True)


def test_a_bad_one_can_be_deleted(stored, opened, runs):
    app = opened("explore")
    assert [labelled(app.button, name).disabled for name in ("unknown", LONG)] == [True, False]
    labelled(app.button, "Delete “unknown”").click().run()
    assert list(Notes.of(runs).slices()) == [LONG, "spaces"]


def test_the_command_plots_the_others_and_names_the_bad_ones(stored, vlparse, tmp_path):
    status, *printed = vlparse("plot", "sample:default", "slices", "--output", "slices.csv")
    assert (status, "“spaces” cannot be used" in "".join(printed)) == (0, True)
    assert LONG in (tmp_path / "slices.csv").read_text()
