"""A plot as data: its colours, and its marks, each with its count, its interval and the filter of its sentences."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Any, Literal

import pandas as pd

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.rates import Rate, Totals, rates_with_intervals
from vlparse_core.render.svg import COLOURS

_LABELS = ("title", "x_title", "value_title", "note", "rows")
Bin = tuple[str, Filter]  # A place on the axis, and the filter of the wrong items there.


@dataclass(frozen=True)
class Mark:
    """One bar, point or cell of a plot. A click on it leads to the sentences that pass `filter`.

    In a plot of cells, `series` is the row. `run` names the run that `filter` is for, if the plot has several.
    """

    series: str
    x: str
    value: float
    rate: Rate | None = None
    filter: Filter | None = None
    run: str | None = None


@dataclass(frozen=True)
class Plot:
    """A plot as data. A ranking's bars lie on their side. Cells are a heat map, with `rows` as its series' title."""

    title: str
    kind: Literal["bars", "ranking", "lines", "cells"]
    x_title: str
    value_title: str
    marks: Sequence[Mark]
    note: str = ""
    rows: str = ""
    places: Sequence[str] = ()  # The order of `x`, where the marks do not come in it.
    digits: int = 0
    ringed: Sequence[tuple[str, str]] = ()  # Cells to point out on the screen, by row and column.

    @property
    def xs(self) -> list[str]:
        """The places along the axis that have a mark, in order."""
        taken = dict.fromkeys(mark.x for mark in self.marks)
        return [x for x in self.places if x in taken] or list(taken)

    @property
    def series(self) -> list[str]:
        return list(dict.fromkeys(mark.series for mark in self.marks))

    @property
    def counts(self) -> dict[str, int]:
        """The count behind each place's rates, or nothing unless all series agree on those."""
        counts = {(mark.x, mark.rate.count) for mark in self.marks if mark.rate}
        return dict(counts) if len(counts) == len(self.xs) else {}

    def label(self, mark: Mark) -> str:
        """The figure that is written at a mark. A cell of zero has none, and a ranking's has its count."""
        figure = f"{mark.value:.{self.digits}f}"
        if self.kind == "cells":
            return "" if not float(figure) else "1" if figure == "1.00" else figure.removeprefix("0")
        return figure + (f" ({mark.rate.right:,}/{mark.rate.count:,})" if mark.rate and self.kind == "ranking" else "")

    def worded(self, is_agreement: bool) -> "Plot":
        """The plot as it reads for the reference trees if `is_agreement`. Its texts must all be our own, or tags."""
        say = partial(worded, is_agreement=is_agreement)
        marks = [
            replace(one, series=say(one.series), x=say(one.x), filter=one.filter and one.filter.worded(is_agreement))
            for one in self.marks
        ]
        texts: dict[str, Any] = {name: say(getattr(self, name)) for name in _LABELS}
        return replace(self, marks=marks, places=list(map(say, self.places)), **texts)

    def table(self) -> pd.DataFrame:
        """The plot's figures, with a row for each mark."""
        rows = []
        for mark in self.marks:
            row: dict[str, object] = {self.rows or "Series": mark.series, self.x_title: mark.x}
            row[self.value_title] = round(mark.value, self.digits + 2)
            if rate := mark.rate:
                low, high = (round(end, 2) for end in rate.interval) if rate.interval else (None, None)
                row |= {"From": low, "To": high, "Count": round(rate.right, 2), "Of": rate.count}
            rows.append(row)
        return pd.DataFrame(rows)


def accuracy_bars(
    title: str,
    x_title: str,
    totals: Iterable[tuple[Hashable, Totals]],
    bins: Mapping[Any, Bin],
    measure: str = "Right",
) -> Plot:
    """A bar for each bin that has anything to score. It leads to the bin's errors or, with none, to all its items."""
    rates = rates_with_intervals(totals)
    marks = [
        Mark(measure, x, rate.percent or 0, rate, errors if rate.right < rate.count else replace(errors, error=()))
        for key, (x, errors) in bins.items()
        if (rate := rates.get(key))
    ]
    return Plot(title, "bars", x_title, f"{measure} (%)", marks, places=[x for x, _ in bins.values()])


def side_by_side(plots: Mapping[str, Plot]) -> Plot:
    """Join several runs' plots, given by the runs' names, into one with a series for each run."""
    marks = [replace(mark, series=name, run=name) for name, plot in plots.items() for mark in plot.marks]
    return replace(next(iter(plots.values())), marks=marks)


SCALE = ["#F1ECF8", "#B9A6D6", "#4B2E83"]  # For heat maps, from least to most.
DARK_SCALE = ["#292433", "#6B54A3", "#D3C4F5"]
# For latent symbols, and light enough to carry dark text.
SYMBOL_COLOURS = ("#8FCBF0", "#F5C15C", "#8FD9BE", "#E9AFCE", "#F3EB85", "#BFAEE6", "#F4A98A", "#C5E39B")
_OTHERS = ("#8064B2", "#E0A526", "#56B4E9", "#CC79A7", "#8A8F98", "#8C6239")  # None is a node type's.


def series_colours(plot: Plot) -> dict[str, str]:
    """The colour of each of a plot's series. A node type has its own colour everywhere."""
    types, others = {kind.value: colour for kind, colour in COLOURS.items()}, cycle(_OTHERS)
    return {name: types.get(name) or next(others) for name in plot.series}
