"""A plot's marks, each with its count, its interval and the filter that finds its sentences."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.evaluation.rates import Rate, Totals, rates_with_intervals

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

    def table(self) -> pd.DataFrame:
        """The plot's figures, with a row for each mark."""
        rows = []
        for mark in self.marks:
            row: dict[str, object] = {self.rows or "Series": mark.series, self.x_title: mark.x}
            row[self.value_title] = round(mark.value, self.digits + 2)
            if rate := mark.rate:
                low, high = (round(end, 2) for end in rate.interval) if rate.interval else (None, None)
                row |= {"From": low, "To": high, "Count": rate.right, "Of": rate.count}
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
