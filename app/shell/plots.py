"""The core's plots in Plotly. A click on a mark leads to its sentences."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from vlparse_app.shell import exports, navigation
from vlparse_app.shell.widgets import plain
from vlparse_core.analysis.plots.plot import DARK_SCALE, SCALE, Mark, Plot, series_colours
from vlparse_core.evaluation.reports import interval_text
from vlparse_core.render.svg import MISSED

_WHISKERS = "#A0A0A0"  # Shows on every bar, in light and in dark.
_MOST_LABELS = 18  # More figures than this would run into each other.
_MOST_LABELLED_CELLS = 22
_LONGEST_RANKED = 80  # Characters, which hold any slice's name.
_SMALL = {"size": 11}
_Settings = dict[str, Any]
_Numbered = Sequence[tuple[int, Mark]]


def show_plot(plot: Plot, run: str | None = None, height: int = 290) -> None:
    """Show a plot with its title and downloads. A click on a mark leads into `run`, unless the mark names its own."""
    if not plot.marks:
        return
    exports.heading(plot.title, plot.table, plot, is_lazy=run is not None)
    key = f"plot {plot.title}"

    def follow() -> None:
        for point in st.session_state[key].selection.points[:1]:
            mark = plot.marks[point["customdata"][0]]
            if mark.filter is not None and (name := mark.run or run):
                navigation.show_sentences(name, mark.filter)

    leads: Any = follow if any(mark.filter is not None and (mark.run or run) for mark in plot.marks) else "ignore"
    settings = {"displayModeBar": False}
    st.plotly_chart(
        plotly_figure(plot, height),
        key=key,
        on_select=leads,
        selection_mode="points",
        config=settings,
        alt=plot.title,
    )
    if plot.note:
        st.caption(plain(plot.note))


def plotly_figure(plot: Plot, height: int) -> go.Figure:
    """The plot as a Plotly figure.

    Places are numbers on the axis, with their names as ticks. A point's `customdata` is its mark's index.

    It is put together as plain data, since each update of a figure takes Plotly some milliseconds.
    """
    traces, own = _cells(plot, height) if plot.kind == "cells" else _rates(plot)
    layout = {
        "height": height,
        "margin": _margins(plot, own),
        "legend": {"orientation": "h", "yref": "container", "yanchor": "top", "y": 1, "x": 0, "font": _SMALL},
        "showlegend": len(plot.series) > 1 and plot.kind != "cells",
        "scattermode": "overlay" if plot.kind in ("lines", "cells") else "group",
        "hovermode": "closest",
        "dragmode": False,
        "template": {"layout": {}},  # Streamlit's theme fills it in the browser.
    }
    axes = {name: own[name] | {"fixedrange": True, "zeroline": False} for name in ("xaxis", "yaxis")}
    return go.Figure(traces, layout | own | axes)


def _margins(plot: Plot, layout: _Settings) -> _Settings:
    """Margins with room for the axes and the legend. Plotly widens a narrow one, but draws all again for it."""
    if plot.kind == "cells":
        return {"t": 8, "b": 0, "l": 0, "r": 8}
    top = 32 if len(plot.series) > 1 else 8
    if plot.kind == "ranking":
        return {"t": top, "b": 62, "l": 12 + 6.5 * max(map(len, layout["yaxis"]["ticktext"])), "r": 40}
    return {"t": top, "b": 62 + 16 * max(tick.count("<br>") for tick in layout["xaxis"]["ticktext"]), "l": 66, "r": 8}


def _rates(plot: Plot) -> tuple[list[_Settings], _Settings]:
    """The traces and the layout of a plot of bars or lines."""
    along, up = ("y", "x") if plot.kind == "ranking" else ("x", "y")
    xs, traces = plot.xs, []
    for name, colour in series_colours(plot).items():
        own = [(index, mark) for index, mark in enumerate(plot.marks) if mark.series == name]
        ends = [(mark.rate and mark.rate.interval) or (mark.value, mark.value) for _, mark in own]
        whiskers = {
            "array": [high - mark.value for (_, mark), (_, high) in zip(own, ends, strict=True)],
            "arrayminus": [mark.value - low for (_, mark), (low, _) in zip(own, ends, strict=True)],
            "color": _WHISKERS,
            "thickness": 1.2,
            "width": 2,
            "visible": any(mark.rate for _, mark in own),
        }
        shared = {along: [xs.index(mark.x) for _, mark in own], "legendgroup": name, **_pointed(plot, own)}
        drawn = shared | {up: [mark.value for _, mark in own], "name": _text(name), f"error_{up}": whiskers}
        if plot.kind == "lines":
            traces.append(drawn | {"type": "scatter", "mode": "lines+markers", "marker": {"color": colour, "size": 7}})
            continue
        group = {"offsetgroup": name, "orientation": "h" if along == "y" else "v"}
        # A figure at each whisker's end, which also takes the click for a bar too short to hit.
        figures = {
            "type": "scatter",
            up: [high for _, high in ends],
            "mode": "markers+text",
            "marker": {"opacity": 0, "size": 12},
            "text": [_label(plot, mark) for _, mark in own],
            "textposition": "middle right" if along == "y" else "top center",
            "textfont": _SMALL,
            "cliponaxis": False,
            "showlegend": False,
        }
        traces += [drawn | group | {"type": "bar", "marker": {"color": colour}}, shared | group | figures]
    counts = plot.counts if along == "x" else {}
    ticks = [_text(x) if len(x) < 8 else _in_two_lines(_text(x)) for x in xs]
    ticks = [_text(x, _LONGEST_RANKED) for x in xs] if along == "y" else ticks
    ticks = [
        tick + (f"<br><span style='font-size:10px'>{counts[x]:,}</span>" if counts else "")
        for tick, x in zip(ticks, xs, strict=True)
    ]
    step = -(-len(xs) // 12) if along == "x" else 1
    places = {"tickvals": list(range(len(xs)))[::step], "ticktext": ticks[::step], "tickangle": 0, "showgrid": False}
    values: _Settings = {"title": {"text": plot.value_title}}
    if plot.kind != "lines":
        highest = max(((mark.rate and mark.rate.interval) or (0, mark.value))[1] for mark in plot.marks)
        values["range"] = [0, (highest or 1) * (1.35 if along == "y" else 1.12)]
        values |= {"tickvals": list(range(0, 101, 20))} if highest > 70 else {}
    if along == "y":
        return traces, {
            "yaxis": places | {"autorange": "reversed"},
            "xaxis": values,
            "height": 90 + 23 * len(plot.marks),
        }
    title = {"text": plot.x_title + (", with counts" if counts else "")}
    return traces, {"xaxis": places | {"title": title}, "yaxis": values}


def _cells(plot: Plot, height: int) -> tuple[list[_Settings], _Settings]:
    """The traces and the layout of a heat map."""
    columns, rows = ({name: place for place, name in enumerate(names)} for names in (plot.xs, plot.series))
    values: list[list[float | None]] = [[None] * len(columns) for _ in rows]
    texts = [[""] * len(columns) for _ in rows]
    for mark in plot.marks:
        values[rows[mark.series]][columns[mark.x]] = mark.value
        if len(columns) <= _MOST_LABELLED_CELLS:
            texts[rows[mark.series]][columns[mark.x]] = plot.label(mark)
    cells = {
        "type": "heatmap",
        "z": values,
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": _SMALL,
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
        "colorscale": DARK_SCALE if st.context.theme.type == "dark" else SCALE,
        "colorbar": {"thickness": 8, "title": {"text": plot.value_title, "side": "right"}},
    }
    points = {  # A heat map's own cells cannot be selected.
        "type": "scatter",
        "x": [columns[mark.x] for mark in plot.marks],
        "y": [rows[mark.series] for mark in plot.marks],
        "mode": "markers",
        "marker": {"opacity": 0, "size": 16, "symbol": "square"},
        **_pointed(plot, list(enumerate(plot.marks))),
    }
    ring = {"type": "rect", "line": {"color": MISSED, "width": 2}}
    ringed = [(columns[column], rows[row]) for row, column in plot.ringed]
    layout: _Settings = {
        "height": max(height, 130 + 14 * len(rows)),
        "shapes": [ring | {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5} for x, y in ringed],
    }
    for axis, names, title in (("xaxis", columns, plot.x_title), ("yaxis", rows, plot.rows)):
        ends = [-0.5, len(names) - 0.5][:: 1 if axis == "xaxis" else -1]
        ticks = {"tickvals": list(names.values()), "ticktext": list(map(_text, names)), "tickfont": _SMALL}
        layout[axis] = ticks | {"title": {"text": title}, "range": ends, "showgrid": False}
    layout["xaxis"]["side"] = "top"
    return [cells, points], layout


def _pointed(plot: Plot, marks: _Numbered) -> dict[str, Any]:
    described = [_described(plot, mark) for _, mark in marks]
    return {"customdata": [[index] for index, _ in marks], "hovertext": described, "hoverinfo": "text"}


def _described(plot: Plot, mark: Mark) -> str:
    lines = [f"{mark.series} · {mark.x}", f"{plot.value_title}: {round(mark.value, plot.digits + 1):g}"]
    if rate := mark.rate:
        interval = f", 95% interval {interval_text(rate.interval)}" if rate.interval else ""
        lines.append(f"{round(rate.right, 1):,} of {rate.count:,}{interval}")
    return "<br>".join(escape(line, quote=False) for line in lines)


def _label(plot: Plot, mark: Mark) -> str:
    return plot.label(mark) if plot.kind == "ranking" or len(plot.xs) * len(plot.series) <= _MOST_LABELS else ""


def _in_two_lines(tick: str) -> str:
    """A tick's text, broken at its first space or else after the dash of a range."""
    return tick.replace(" ", "<br>", 1) if " " in tick else tick.replace("–", "–<br>", 1)


def _text(text: str, most: int = 34) -> str:
    """A text shortened and escaped, since Plotly reads a few HTML tags."""
    return escape(text if len(text) <= most else text[: most - 1] + "…", quote=False)
