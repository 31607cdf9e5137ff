"""The core's charts in Plotly. A click on a mark leads to its sentences."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from vlparse_app import exports, places
from vlparse_app.widgets import plain
from vlparse_core.evaluation.dashboards.chart import Chart, Mark
from vlparse_core.evaluation.tables import interval_text
from vlparse_core.render.palette import DARK_SCALE, SCALE, series_colours
from vlparse_core.render.svg import MISSED

_WHISKERS = "#A0A0A0"  # Shows on every bar, in light and in dark.
_MOST_LABELS = 18  # More figures than this would run into each other.
_MOST_LABELLED_CELLS = 22
_Numbered = Sequence[tuple[int, Mark]]


def show_chart(chart: Chart, run: str | None = None, height: int = 290) -> None:
    """`run` is the one that a mark leads into, unless the mark names its own."""
    if not chart.marks:
        return
    exports.heading(chart.title, chart.table, chart)
    key = f"chart {chart.title}"

    def follow() -> None:
        for point in st.session_state[key].selection.points[:1]:
            mark = chart.marks[point["customdata"][0]]
            if mark.filter is not None and (name := mark.run or run):
                places.show_sentences(name, mark.filter)

    leads: Any = follow if any(mark.filter is not None and (mark.run or run) for mark in chart.marks) else "ignore"
    settings = {"displayModeBar": False}
    st.plotly_chart(
        plotly_figure(chart, height),
        key=key,
        on_select=leads,
        selection_mode="points",
        config=settings,
        alt=chart.title,
    )
    if chart.note:
        st.caption(plain(chart.note))


def plotly_figure(chart: Chart, height: int) -> go.Figure:
    """Places are numbers on the axis, with their names as ticks. A point's `customdata` is its mark's index."""
    figure = go.Figure().update_layout(
        height=height,
        margin={"t": 8, "b": 0, "l": 0, "r": 8},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "font_size": 11},
        showlegend=len(chart.series) > 1 and chart.kind != "cells",
        scattermode="overlay" if chart.kind in ("lines", "cells") else "group",
        hovermode="closest",
        dragmode=False,
    )
    (_cells if chart.kind == "cells" else _rates)(figure, chart)
    return figure.update_xaxes(fixedrange=True, zeroline=False).update_yaxes(fixedrange=True, zeroline=False)


def _rates(figure: go.Figure, chart: Chart) -> None:
    along, up = ("y", "x") if chart.kind == "ranking" else ("x", "y")
    xs = chart.xs
    for name, colour in series_colours(chart).items():
        own = [(index, mark) for index, mark in enumerate(chart.marks) if mark.series == name]
        ends = [(mark.rate and mark.rate.interval) or (mark.value, mark.value) for _, mark in own]
        whiskers = {
            "array": [high - mark.value for (_, mark), (_, high) in zip(own, ends, strict=True)],
            "arrayminus": [mark.value - low for (_, mark), (low, _) in zip(own, ends, strict=True)],
            "color": _WHISKERS,
            "thickness": 1.2,
            "width": 2,
            "visible": any(mark.rate for _, mark in own),
        }
        shared = {along: [xs.index(mark.x) for _, mark in own], "legendgroup": name, **_pointed(chart, own)}
        drawn = shared | {up: [mark.value for _, mark in own], "name": _text(name), f"error_{up}": whiskers}
        if chart.kind == "lines":
            figure.add_scatter(**drawn, mode="lines+markers", marker={"color": colour, "size": 7})
            continue
        shared |= (group := {"offsetgroup": name, "orientation": "h" if along == "y" else "v"})
        figure.add_bar(**drawn, **group, marker_color=colour)
        # A figure at each whisker's end, which also takes the click for a bar too short to hit.
        figure.add_scatter(
            **shared,
            **{up: [high for _, high in ends]},
            mode="markers+text",
            marker={"opacity": 0, "size": 12},
            text=[_label(chart, mark) for _, mark in own],
            textposition="middle right" if along == "y" else "top center",
            textfont_size=11,
            cliponaxis=False,
            showlegend=False,
        )
    counts = _counts(chart) if along == "x" else {}
    ticks = [_text(x) if along == "y" or len(x) < 8 else _text(x).replace(" ", "<br>", 1) for x in xs]
    ticks = [
        tick + (f"<br><span style='font-size:10px'>{counts[x]:,}</span>" if counts else "")
        for tick, x in zip(ticks, xs, strict=True)
    ]
    step = -(-len(xs) // 12) if along == "x" else 1
    places = {"tickvals": list(range(len(xs)))[::step], "ticktext": ticks[::step], "tickangle": 0, "showgrid": False}
    values: dict[str, Any] = {"title": chart.value_title}
    if chart.kind != "lines":
        highest = max(((mark.rate and mark.rate.interval) or (0, mark.value))[1] for mark in chart.marks)
        values["range"] = [0, (highest or 1) * (1.35 if along == "y" else 1.12)]
        values |= {"tickvals": list(range(0, 101, 20))} if highest > 70 else {}
    if along == "y":
        figure.update_layout(margin_r=40)
        figure.update_layout(yaxis=places | {"autorange": "reversed"}, xaxis=values, height=90 + 23 * len(chart.marks))
    else:
        figure.update_layout(
            xaxis=places | {"title": chart.x_title + (", with counts" if counts else "")}, yaxis=values
        )


def _cells(figure: go.Figure, chart: Chart) -> None:
    columns, rows = ({name: place for place, name in enumerate(names)} for names in (chart.xs, chart.series))
    values: list[list[float | None]] = [[None] * len(columns) for _ in rows]
    texts = [[""] * len(columns) for _ in rows]
    for mark in chart.marks:
        text = f"{mark.value:.{chart.digits}f}"
        values[rows[mark.series]][columns[mark.x]] = mark.value
        if float(text) and len(columns) <= _MOST_LABELLED_CELLS:
            texts[rows[mark.series]][columns[mark.x]] = "1" if text == "1.00" else text.removeprefix("0")
    colours = {
        "colorscale": DARK_SCALE if st.context.theme.type == "dark" else SCALE,
        "colorbar": {"thickness": 8, "title": {"text": chart.value_title, "side": "right"}},
    }
    figure.add_heatmap(
        z=values, text=texts, texttemplate="%{text}", textfont_size=11, xgap=1, ygap=1, hoverinfo="skip", **colours
    )
    figure.add_scatter(  # A heat map's own cells cannot be selected.
        x=[columns[mark.x] for mark in chart.marks],
        y=[rows[mark.series] for mark in chart.marks],
        mode="markers",
        marker={"opacity": 0, "size": 16, "symbol": "square"},
        **_pointed(chart, list(enumerate(chart.marks))),
    )
    for row, column in chart.ringed:
        x, y, ring = columns[column], rows[row], {"color": MISSED, "width": 2}
        figure.add_shape(type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line=ring)
    for axis, names, title in (("xaxis", columns, chart.x_title), ("yaxis", rows, chart.rows)):
        ends = [-0.5, len(names) - 0.5][:: 1 if axis == "xaxis" else -1]
        ticks = {"tickvals": list(names.values()), "ticktext": list(map(_text, names)), "tickfont_size": 11}
        figure.update_layout({axis: ticks | {"title": title, "range": ends, "showgrid": False}})
    figure.update_layout(height=max(figure.layout.height, 130 + 14 * len(rows)), xaxis_side="top")


def _pointed(chart: Chart, marks: _Numbered) -> dict[str, Any]:
    described = [_described(chart, mark) for _, mark in marks]
    return {"customdata": [[index] for index, _ in marks], "hovertext": described, "hoverinfo": "text"}


def _described(chart: Chart, mark: Mark) -> str:
    lines = [f"{mark.series} · {mark.x}", f"{chart.value_title}: {round(mark.value, chart.digits + 1):g}"]
    if rate := mark.rate:
        interval = f", 95% interval {interval_text(rate.interval)}" if rate.interval else ""
        lines.append(f"{rate.right:,} of {rate.count:,}{interval}")
    return "<br>".join(escape(line, quote=False) for line in lines)


def _label(chart: Chart, mark: Mark) -> str:
    figure = f"{mark.value:.{chart.digits}f}"
    if chart.kind == "ranking":
        return figure + (f" ({mark.rate.right:,}/{mark.rate.count:,})" if mark.rate else "")
    return figure if len(chart.xs) * len(chart.series) <= _MOST_LABELS else ""


def _counts(chart: Chart) -> dict[str, int]:
    """What each place's rates are of, if its series agree on that."""
    counts = {(mark.x, mark.rate.count) for mark in chart.marks if mark.rate}
    return dict(counts) if len(counts) == len(chart.xs) else {}


def _text(text: str, most: int = 34) -> str:
    """Plotly reads a few HTML tags."""
    return escape(text if len(text) <= most else text[: most - 1] + "…", quote=False)
