"""Accuracy within each saved slice."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.items import RIGHT
from vlparse_core.analysis.plots.plot import Mark, Plot, side_by_side
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.bootstrap import rates_with_intervals
from vlparse_core.evaluation.outcomes import Totals


def by_slice(analysis: Analysis, slices: Mapping[str, Filter]) -> Plot:
    """The accuracy of heads and of alignments within each saved slice."""

    def totals() -> Iterator[tuple[tuple[str, str], Totals]]:
        for name, wanted in slices.items():
            selection = select(analysis, wanted)
            for side, verdict in (("heads", "arc"), ("alignments", "alignment")):
                items = selection.table.where(selection.picked & selection.table.known(verdict))
                yield (side, name), analysis.photos.totals(items["sentence"], items.among(verdict, [RIGHT]))

    marks = [
        Mark("Right", f"{side} · {name}", rate.percent or 0, rate, slices[name])
        for (side, name), rate in rates_with_intervals(totals()).items()
    ]
    note = "Of the words that a slice matches or, if it only picks sentences, of all their words."
    return Plot("Accuracy by slice", "ranking", "Slice", "Right (%)", marks, note, digits=1)


def slices_side_by_side(plots: Mapping[str, Plot], slices: Mapping[str, Filter]) -> Plot:
    """Join several runs' plots of slices, in the slices' order even where a run has nothing in one."""
    plot, places = side_by_side(plots), {name: place for place, name in enumerate(slices)}
    return replace(plot, marks=sorted(plot.marks, key=lambda mark: places[mark.x.partition(" · ")[2]]))
