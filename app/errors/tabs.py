"""The tabs of the Errors page. `runs` are by name, and the first is the one that was chosen."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from vlparse_app.shell import exports, listings, loaders, places
from vlparse_app.shell.plots import show_chart
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.open_run import Study
from vlparse_core.analysis.plots import confidence
from vlparse_core.analysis.plots.figures import SIDES
from vlparse_core.analysis.plots.plot import Chart, side_by_side
from vlparse_core.analysis.plots.slices import by_slice, slices_side_by_side
from vlparse_core.analysis.run_tables import Analysis

Runs = Mapping[str, Study]
_NO_ARCS = "No head is scored here: the run or its gold has no trees."


def of_arcs(name: str, runs: Runs) -> None:
    if not _of_one("direction", name, runs).marks:
        st.info(_NO_ARCS)
        return
    side = st.sidebar.segmented_control("Arcs whose child is on the", ("left", "right"), key="side") or "both"
    _pair(name, _of_all(f"recall {side}", runs), _of_all(f"precision {side}", runs))
    st.caption(
        "Click a bar for its wrong arcs. Whiskers are 95% intervals. Punctuation adds nothing to an arc's length."
    )
    _pair(name, _of_all("direction", runs), _of_all("sentence length", runs))


def of_alignments(name: str, runs: Runs) -> None:
    if not _of_one("order", name, runs).marks:
        st.info("No alignment is scored here: the run or its gold has no boxes.")
        return
    _pair(name, _of_all("order", runs), _of_one("cause", name, runs))
    _pair(name, _of_one("threshold", name, runs), _of_all("box size", runs))


def of_confusions(name: str, runs: Runs) -> None:
    if not _of_one("direction", name, runs).marks:
        st.info(_NO_ARCS)
    elif (tags := _of_one("head tags", name, runs)).marks:
        _pair(name, tags, _of_one("attachments", name, runs), height=366)
    else:
        st.info("No word has a wrong head.")


def of_confidence(name: str, runs: Runs) -> None:
    for column, side in zip(st.columns(2), SIDES, strict=True):
        with column:
            _confidence(name, runs, side)


def of_slices(name: str, runs: Runs) -> None:
    slices = {title: Filter.parse(query) for title, query in loaders.notes().slices().items()}
    with st.spinner("Scoring the slices…"):
        charts = {title: loaders.computed(_by_slice, run.analysis, *slices.items()) for title, run in runs.items()}
    if (chart := slices_side_by_side(charts, slices)).marks:
        show_chart(chart, name)
    else:
        st.info("No saved slice has a scored word in this run. In Explore, set a filter and save it under Slices.")


def _by_slice(analysis: Analysis, *slices: tuple[str, Filter]) -> Chart:
    return by_slice(analysis, dict(slices))


def _confidence(name: str, runs: Runs, side: confidence.Side) -> None:
    if not (chart := _of_one(f"{side.name} calibration", name, runs)).marks:
        st.info(f"This run has no scored {side.name}s with a {side.field} from 0 to 1 to calibrate.")
    show_chart(chart, name)
    if len(table := confidence.mistakes_table(runs[name].analysis, side, runs[name].figures.surest_wrong[side.name])):

        def open_row(place: tuple[int, float]) -> None:
            wanted = Filter(error=(side.error,), where=f"{side.field}>={float(place[1])}")
            places.show_sentence(name, int(place[0]), wanted)

        exports.heading(f"The most confident wrong {side.name}s", lambda: table)
        listings.rows_to_open(table, f"confident {side.name}", open_row, height=320)


def _of_all(chart: str, runs: Runs) -> Chart:
    return side_by_side({name: run.figures.charts[chart] for name, run in runs.items()})


def _of_one(chart: str, name: str, runs: Runs) -> Chart:
    """A chart with no room for other runs says whose it is."""
    own = runs[name].figures.charts[chart]
    return replace(own, title=f"{own.title}, {name} only") if len(runs) > 1 else own


def _pair(name: str, *charts: Chart, height: int = 290) -> None:
    for column, chart in zip(st.columns(2), charts, strict=True):
        with column:
            show_chart(chart, name, height)
