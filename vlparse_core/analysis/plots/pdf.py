"""A plot as a PDF, an SVG or a PNG of a given width, by way of Vega-Lite."""

import re
import textwrap
from collections.abc import Iterable
from itertools import count
from typing import Any

from vlparse_core.analysis.plots.plot import SCALE, Mark, Plot, series_colours
from vlparse_core.render.svg import DARK, FONT, MISSED, text_width

_FONT_SIZE, _SMALLEST_SIZE = 7, 3.5  # Points. Only a cell's figure is ever made smaller.
_LINE = 8.5
_AXIS, _SYMBOL = 36, 24  # The widths of an axis of numbers, and of a legend's symbol with its gaps.
_IN_LINES = {"labelExpr": r"split(datum.label, '\n')", "labelLimit": 0}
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
    text = {"labelFontSize": _FONT_SIZE, "titleFontSize": _FONT_SIZE + 1, "titleFontWeight": "normal"}
    legend = {"orient": "top", "symbolSize": 40, "offset": 4, "gradientThickness": 5}
    return {
        "width": width,
        "autosize": {"type": "fit", "contains": "padding"},
        "padding": 2,
        "config": {
            "font": FONT,
            "view": {"stroke": None},
            "axis": text | {"labelLimit": width / 2},
            "legend": text | legend,
        },
        **(_cells(plot, width) if plot.kind == "cells" else _rates(plot, width)),
    }


def _cells(plot: Plot, width: float) -> dict[str, Any]:
    """A heat map, with each cell's figure in it unless that would be too small to read."""
    cell = (width - _AXIS / 2 - min(_widest(plot.series), width / 2)) / len(plot.xs)
    size = min(_FONT_SIZE, 0.9 * cell / max(_widest(map(plot.label, plot.marks), 1), 1))
    least, most = (pick(mark.value for mark in plot.marks) for pick in (min, max))
    rows = [
        {"series": mark.series, "x": mark.x, "value": mark.value, "label": plot.label(mark)}
        | {"ink": "#fff" if mark.value - least > 0.65 * (most - least) else DARK}
        for mark in plot.marks
    ]
    across = {"labelAngle": -90 * (_widest(plot.xs) > cell - 2), "labelOverlap": cell < _FONT_SIZE - 1}
    colour = {"field": "value", "type": "quantitative", "title": plot.value_title, "scale": {"range": SCALE}}
    figures = {"type": "text", "fontSize": size, "fill": {"expr": "datum.ink"}}
    rings = [{"series": row, "x": column} for row, column in plot.ringed]
    return {
        "data": {"values": rows},
        "height": 90 + 12 * len(plot.series),
        "encoding": {
            "x": {"field": "x", "type": "nominal", "scale": {"domain": plot.xs}, "title": plot.x_title, "axis": across},
            "y": {"field": "series", "type": "nominal", "scale": {"domain": plot.series}, "title": plot.rows},
        },
        "layer": [
            {"mark": "rect", "encoding": {"color": colour}},
            *[{"mark": figures, "encoding": {"text": {"field": "label"}}}] * (size >= _SMALLEST_SIZE),
            *[{"data": {"values": rings}, "mark": {"type": "rect", "filled": False, "stroke": MISSED}}] * bool(rings),
        ],
    }


def _rates(plot: Plot, width: float) -> dict[str, Any]:
    """Bars or lines with their intervals. Long names are wrapped, and the legend has as many columns as fit."""
    is_ranking, ticks = plot.kind == "ranking", _ticks(plot, width)
    along, up = ("y", "x") if is_ranking else ("x", "y")
    room = width - (_widest(ticks.values()) + 12 if is_ranking else _AXIS)
    names = {name: _wrapped(name, room - _SYMBOL) for name in plot.series}
    columns = max(int(room // (_widest(names.values()) + _SYMBOL)), 1)
    legend_height = -(-len(names) // columns) * (_LINE * _most_lines(names.values()) + 3) * (len(names) > 1)
    if is_ranking:
        height = 40 + len(ticks) * max(10 * len(names), _LINE * _most_lines(ticks.values()) + 3)
    else:
        height = 112 + 0.2 * width + _LINE * _most_lines(ticks.values())

    is_crowded = not is_ranking and _widest(ticks.values()) > room / len(ticks)
    axis = _IN_LINES | {"labelAngle": -45 * is_crowded, "labelLineHeight": _LINE}
    if is_ranking:  # Or a label's first line would stand at its tick.
        axis["labelOffset"] = {"expr": rf"{-_LINE / 2} * (length(split(datum.value, '\n')) - 1)"}
    title = None if is_ranking else plot.x_title + ", with counts" * any(ticks[x].endswith(")") for x in plot.counts)
    place = {"field": "x", "type": "nominal", "scale": {"domain": [*ticks.values()]}, "axis": axis, "title": title}
    series = {"field": "series", "type": "nominal", "sort": [*names.values()], "title": None}
    colour = series | {"scale": {"domain": [*names.values()], "range": [*series_colours(plot).values()]}}
    legend = _IN_LINES | {"columns": columns, "offset": 4 if is_ranking else 16} if len(names) > 1 else None
    value: dict[str, Any] = {"type": "quantitative", "title": plot.value_title}
    mark = {"type": "line", "point": {"size": 12}, "strokeWidth": 1} if plot.kind == "lines" else {"type": "bar"}
    rows = [_row(plot, one) | {"series": names[one.series], "x": ticks[one.x]} for one in plot.marks]
    if is_ranking:  # The scale leaves room for the figures, where the axis has no ticks.
        left = 1 - (_widest(map(plot.label, plot.marks)) + 4) / room
        most = max(_row(plot, one)["end"] for one in plot.marks) or 1
        step = next(step for power in count() for base in (1, 2, 5) if 3 * (step := base * 10**power) >= most)
        value["scale"] = {"domain": [0, most / max(left, 0.3)], "nice": False}
        value["axis"] = {"values": list(range(0, int(1.1 * most) + 1, step)), "format": ",d"}
    whiskers = {up: value | {"field": "low"}, f"{up}2": {"field": "high"}}
    layers: list[dict[str, Any]] = [
        {"mark": mark, "encoding": {up: value | {"field": "value"}, "color": colour | {"legend": legend}}},
        {"mark": {"type": "rule", "strokeWidth": 0.7}, "encoding": whiskers},
    ]
    bar = 0.8 * room / len(ticks) / len(names)
    is_narrow = _widest(map(plot.label, plot.marks)) > bar and not is_ranking
    if is_ranking or (plot.kind == "bars" and bar >= _FONT_SIZE - 1):
        beyond: dict[str, Any] = {"align": "left", "dx": 2, "angle": -90 * is_narrow}
        beyond = beyond if is_ranking or is_narrow else {"baseline": "bottom", "dy": -1}
        figures = {up: value | {"field": "end"}, "text": {"field": "label"}}
        layers.append({"mark": {"type": "text", "fontSize": _FONT_SIZE, **beyond}, "encoding": figures})
    return {
        "data": {"values": rows},
        "height": height + legend_height,
        "encoding": {along: place} | ({} if plot.kind == "lines" else {f"{along}Offset": series}),
        "layer": layers,
    }


def _row(plot: Plot, mark: Mark) -> dict[str, Any]:
    low, high = (mark.rate and mark.rate.interval) or (None, None)
    return {"value": mark.value, "low": low, "high": high, "end": max(mark.value, high or 0), "label": plot.label(mark)}


def _ticks(plot: Plot, width: float) -> dict[str, str]:
    """The lines of text at each place of the axis. Where there is room, the last is the place's count."""
    if plot.kind == "ranking":
        return {x: _wrapped(x, 0.4 * width) for x in plot.xs}
    room, counts = (width - _AXIS) / len(plot.xs), {x: f"({items:,})" for x, items in plot.counts.items()}
    ticks = {x: _wrapped(x, room - 2, breaks_words=False) for x in plot.xs}
    if _widest(ticks.values()) > room:
        return {x: x for x in plot.xs}
    return {x: f"{ticks[x]}\n{counts[x]}" for x in plot.xs} if counts and _widest(counts.values()) <= room else ticks


def _wrapped(text: str, room: float, breaks_words: bool = True) -> str:
    """The text in lines that are no wider than `room`, with all its characters."""
    for longest in range(len(text), 0, -1):
        lines = "\n".join(textwrap.wrap(text, longest, break_long_words=breaks_words))
        if _widest([lines]) <= room or longest == 1:
            return lines
    return text


def _widest(texts: Iterable[str], size: float = _FONT_SIZE) -> float:
    return max(text_width(line, size) for text in texts for line in text.split("\n"))


def _most_lines(texts: Iterable[str]) -> int:
    return max(text.count("\n") for text in texts) + 1
