"""A plot as a PDF, an SVG or a PNG of a given width, by way of Vega-Lite."""

import re
from typing import Any

from vlparse_core.analysis.plots.plot import SCALE, Plot, series_colours
from vlparse_core.render.svg import FONT

_FONT_SIZE = 7  # Points.
_DOTS_AN_INCH = 300
_ON_SCREEN = 1.6  # Pixels a point.


def plot_pdf(plot: Plot, width: float) -> bytes:
    """The plot as a PDF that is `width` points wide. The title is left to the paper's caption."""
    import vl_convert

    return vl_convert.vegalite_to_pdf(_specification(plot, width), allowed_base_urls=[])


def plot_svg(plot: Plot, width: float, on_screen: bool = False) -> str:
    """The plot as an SVG that is `width` points wide. One that is `on_screen` is larger, and has its title."""
    import vl_convert

    title = {"title": {"text": plot.title, "fontSize": _FONT_SIZE + 2, "anchor": "start"}} if on_screen else {}
    drawn = vl_convert.vegalite_to_svg(_specification(plot, width) | title, allowed_base_urls=[])

    def scaled(size: re.Match[str]) -> str:
        return f' {size[1]}="{float(size[2]) * _ON_SCREEN:.0f}"' if on_screen else f' {size[1]}="{size[2]}pt"'

    return re.sub(r' (width|height)="([\d.]+)"', scaled, drawn, count=2)


def plot_png(plot: Plot, width: float) -> bytes:
    """The plot as a PNG that prints `width` points wide."""
    import vl_convert

    return vl_convert.vegalite_to_png(_specification(plot, width), ppi=_DOTS_AN_INCH, allowed_base_urls=[])


def _specification(plot: Plot, width: float) -> dict[str, Any]:
    rows = []
    for mark in plot.marks:
        low, high = (mark.rate and mark.rate.interval) or (None, None)
        rows.append({"series": mark.series, "x": mark.x, "value": mark.value, "low": low, "high": high})
    text = {"labelFontSize": _FONT_SIZE, "titleFontSize": _FONT_SIZE + 1, "titleFontWeight": "normal"}
    lines = {"cells": len(plot.series), "ranking": len(plot.marks)}.get(plot.kind, 0)
    legend = {"orient": "top", "symbolSize": 40, "offset": 4, "columns": int(width // 90), "gradientThickness": 5}
    return {
        "data": {"values": rows},
        "width": width,
        "height": (90 if plot.kind == "cells" else 40) + 10 * lines
        if lines
        else 100 + 0.2 * width + 12 * len(plot.series),
        "autosize": {"type": "fit", "contains": "padding"},
        "padding": 2,
        "config": {"font": FONT, "axis": text | {"labelLimit": width / 2}, "legend": text | legend},
        **(_cells(plot, width) if plot.kind == "cells" else _rates(plot, width)),
    }


def _cells(plot: Plot, width: float) -> dict[str, Any]:
    across = {"labelAngle": -90, "labelOverlap": (width - 60) / len(plot.xs) < _FONT_SIZE - 1}
    return {
        "mark": "rect",
        "encoding": {
            "x": {"field": "x", "type": "nominal", "sort": plot.xs, "title": plot.x_title, "axis": across},
            "y": {"field": "series", "type": "nominal", "sort": plot.series, "title": plot.rows},
            "color": {"field": "value", "type": "quantitative", "title": plot.value_title, "scale": {"range": SCALE}},
        },
    }


def _rates(plot: Plot, width: float) -> dict[str, Any]:
    along, up = ("y", "x") if plot.kind == "ranking" else ("x", "y")
    is_crowded = along == "x" and 4 * max(map(len, plot.xs)) * len(plot.xs) > width - 40
    place = {"field": "x", "type": "nominal", "sort": plot.xs, "axis": {"labelAngle": -35 * is_crowded}}
    series = {"field": "series", "type": "nominal", "sort": plot.series, "title": None}
    colour = series | {"scale": {"domain": plot.series, "range": list(series_colours(plot).values())}}
    colour |= {} if len(plot.series) > 1 else {"legend": None}
    value = {"type": "quantitative", "title": plot.value_title}
    mark = {"type": "line", "point": {"size": 12}, "strokeWidth": 1} if plot.kind == "lines" else {"type": "bar"}
    whiskers = {up: value | {"field": "low"}, f"{up}2": {"field": "high"}}
    return {
        "encoding": {along: place | {"title": None if along == "y" else plot.x_title}}
        | ({} if plot.kind == "lines" else {f"{along}Offset": series}),
        "layer": [
            {"mark": mark, "encoding": {up: value | {"field": "value"}, "color": colour}},
            {"mark": {"type": "rule", "strokeWidth": 0.7}, "encoding": whiskers},
        ],
    }
