"""With no run of one's own, every page opens on something real."""

import pytest

from tests.app.test_pages import said, view
from vlparse_core.evaluation.rates import TOO_FEW_PHOTOS
from vlparse_core.store.predictions import SAMPLE_RUNS
from vlparse_core.store.run import Run, write_run


def test_every_tab_of_errors_has_something_to_show(opened):
    app = opened("errors")
    tabs = app.segmented_control(key="tab").options
    assert {"Alignments", "Support", "Slices", "Phrases", "Tuples"} <= set(tabs)
    for tab in tabs:
        view(app, "tab", tab)
        assert not (app.exception or app.info or app.warning or app.error), tab
        assert app.get("plotly_chart") or app.table, tab


def test_compare_opens_on_the_two_built_in_runs(opened):
    app = opened("compare")
    assert [app.selectbox(key=key).value for key in ("run", "versus")] == ["built-in samples", "sample:label-free"]
    assert len(app.dataframe[0].value) > 20
    assert "" not in app.table[0].value.set_index("Metric").loc["DDA"].tolist()


@pytest.mark.parametrize("rows", [(0, 1), (0, 3)])
def test_compare_gives_no_p_for_two_sentences(rows, opened, runs):
    for name, folder in zip("ab", SAMPLE_RUNS.values(), strict=True):
        run = Run.open(folder)
        write_run(runs / name, [run.parses()[row] for row in rows], [run.gold()[row] for row in rows])
    app = opened("compare", run="a", versus="b")
    assert app.table[0].value.set_index("Metric")["p"].filter(like="all").tolist() == [""]
    assert TOO_FEW_PHOTOS in said(app)
