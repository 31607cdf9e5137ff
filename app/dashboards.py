"""The tabs of the Errors page. `runs` are by name, and the first is the one that was chosen."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import streamlit as st

from vlparse_app import exports, listings, loaders, places
from vlparse_app.charts import show_chart
from vlparse_app.loaders import computed
from vlparse_core.evaluation.dashboards import alignments, arcs, confidence
from vlparse_core.evaluation.dashboards.chart import Chart
from vlparse_core.evaluation.dashboards.slices import by_slice
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.evaluation.slices.filters import Filter

Runs = Mapping[str, Analysis]
_NO_ARCS = "No head is scored here: the run or its gold has no trees."


def of_arcs(name: str, runs: Runs) -> None:
    if runs[name].arcs.empty:
        st.info(_NO_ARCS)
        return
    side = st.sidebar.segmented_control("Arcs whose child is on the", ("left", "right"), key="side")
    _pair(
        name, computed(arcs.by_arc_length, runs, "recall", side), computed(arcs.by_arc_length, runs, "precision", side)
    )
    st.caption(
        "Click a bar for its wrong arcs. Whiskers are 95% intervals. Punctuation adds nothing to an arc's length."
    )
    _pair(name, computed(arcs.by_direction, runs), computed(arcs.by_sentence_length, runs))


def of_alignments(name: str, runs: Runs) -> None:
    if runs[name].aligned.empty:
        st.info("No alignment is scored here: the run or its gold has no boxes.")
        return
    _pair(name, computed(alignments.by_order, runs), _of_one(alignments.by_cause, name, runs))
    _pair(name, _of_one(alignments.by_threshold, name, runs), computed(alignments.by_box_size, runs))


def of_confusions(name: str, runs: Runs) -> None:
    if runs[name].arcs.empty:
        st.info(_NO_ARCS)
    elif (tags := _of_one(arcs.head_tags, name, runs)).marks:
        _pair(name, tags, _of_one(arcs.wrong_attachments, name, runs), height=366)
    else:
        st.info("No word has a wrong head.")


def of_confidence(name: str, runs: Runs) -> None:
    for column, side in zip(st.columns(2), (confidence.ARCS, confidence.ALIGNMENTS), strict=True):
        with column:
            _confidence(name, runs, side)


def of_slices(name: str, runs: Runs) -> None:
    slices = {title: Filter.parse(query) for title, query in loaders.notes().slices().items()}
    if (chart := computed(by_slice, runs, slices)).marks:
        show_chart(chart, name)
    else:
        st.info("No saved slice has a scored word in this run. In Explore, set a filter and save it under Slices.")


def _confidence(name: str, runs: Runs, side: confidence.Side) -> None:
    analysis = runs[name]
    if not (chart := _of_one(confidence.calibration, name, runs, side)).marks:
        st.info(f"This run has no scored {side.name}s with a {side.field} from 0 to 1 to calibrate.")
    show_chart(chart, name)
    if len(table := computed(confidence.confident_mistakes, analysis, side)):

        def open_row(place: tuple[int, int]) -> None:
            least = float(analysis.words.set_index(["sentence", "token"])[side.field][place])
            places.show_sentence(name, int(place[0]), Filter(error=(side.error,), where=f"{side.field}>={least}"))

        exports.heading(f"The most confident wrong {side.name}s", lambda: table)
        listings.rows_to_open(table, f"confident {side.name}", open_row, height=320)


def _of_one(build: Callable[..., Chart], name: str, runs: Runs, *arguments: object) -> Chart:
    """A chart with no room for other runs says whose it is."""
    chart = computed(build, runs[name], *arguments)
    return replace(chart, title=f"{chart.title}, {name} only") if len(runs) > 1 else chart


def _pair(name: str, *charts: Chart, height: int = 290) -> None:
    for column, chart in zip(st.columns(2), charts, strict=True):
        with column:
            show_chart(chart, name, height)
