"""A chart as a vector PDF of a given width, by way of Vega-Lite."""

from typing import Any

from vlparse_core.analysis.plots.palette import SCALE, series_colours
from vlparse_core.analysis.plots.plot import Chart
from vlparse_core.render.svg import FONT

_FONT_SIZE = 7  # Points.


def chart_pdf(chart: Chart, width: float) -> bytes:
    """`width` is in points. The title is left to the paper's caption."""
    import vl_convert

    return vl_convert.vegalite_to_pdf(_specification(chart, width), allowed_base_urls=[])


def _specification(chart: Chart, width: float) -> dict[str, Any]:
    rows = []
    for mark in chart.marks:
        low, high = (mark.rate and mark.rate.interval) or (None, None)
        rows.append({"series": mark.series, "x": mark.x, "value": mark.value, "low": low, "high": high})
    text = {"labelFontSize": _FONT_SIZE, "titleFontSize": _FONT_SIZE + 1, "titleFontWeight": "normal"}
    lines = {"cells": len(chart.series), "ranking": len(chart.marks)}.get(chart.kind, 0)
    legend = {"orient": "top", "symbolSize": 40, "offset": 4, "columns": int(width // 90), "gradientThickness": 5}
    return {
        "data": {"values": rows},
        "width": width,
        "height": (90 if chart.kind == "cells" else 40) + 10 * lines
        if lines
        else 100 + 0.2 * width + 12 * len(chart.series),
        "autosize": {"type": "fit", "contains": "padding"},
        "padding": 2,
        "config": {"font": FONT, "axis": text | {"labelLimit": width / 2}, "legend": text | legend},
        **(_cells(chart, width) if chart.kind == "cells" else _rates(chart, width)),
    }


def _cells(chart: Chart, width: float) -> dict[str, Any]:
    across = {"labelAngle": -90, "labelOverlap": (width - 60) / len(chart.xs) < _FONT_SIZE - 1}
    return {
        "mark": "rect",
        "encoding": {
            "x": {"field": "x", "type": "nominal", "sort": chart.xs, "title": chart.x_title, "axis": across},
            "y": {"field": "series", "type": "nominal", "sort": chart.series, "title": chart.rows},
            "color": {"field": "value", "type": "quantitative", "title": chart.value_title, "scale": {"range": SCALE}},
        },
    }


def _rates(chart: Chart, width: float) -> dict[str, Any]:
    along, up = ("y", "x") if chart.kind == "ranking" else ("x", "y")
    is_crowded = along == "x" and 4 * max(map(len, chart.xs)) * len(chart.xs) > width - 40
    place = {"field": "x", "type": "nominal", "sort": chart.xs, "axis": {"labelAngle": -35 * is_crowded}}
    series = {"field": "series", "type": "nominal", "sort": chart.series, "title": None}
    colour = series | {"scale": {"domain": chart.series, "range": list(series_colours(chart).values())}}
    colour |= {} if len(chart.series) > 1 else {"legend": None}
    value = {"type": "quantitative", "title": chart.value_title}
    mark = {"type": "line", "point": {"size": 12}, "strokeWidth": 1} if chart.kind == "lines" else {"type": "bar"}
    whiskers = {up: value | {"field": "low"}, f"{up}2": {"field": "high"}}
    return {
        "encoding": {along: place | {"title": None if along == "y" else chart.x_title}}
        | ({} if chart.kind == "lines" else {f"{along}Offset": series}),
        "layer": [
            {"mark": mark, "encoding": {up: value | {"field": "value"}, "color": colour}},
            {"mark": {"type": "rule", "strokeWidth": 0.7}, "encoding": whiskers},
        ],
    }
