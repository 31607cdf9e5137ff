"""Accuracy within each saved slice."""

from collections.abc import Mapping
from itertools import product

from vlparse_core.evaluation.dashboards.chart import Chart, Mark, rates_by
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.evaluation.slices.filters import Filter, select
from vlparse_core.evaluation.slices.items import RIGHT


def by_slice(runs: Mapping[str, Analysis], slices: Mapping[str, Filter]) -> Chart:
    marks = []
    for (name, wanted), (run, analysis) in product(slices.items(), runs.items()):
        matches = select(analysis, wanted).items
        for side, verdict in (("heads", "arc"), ("alignments", "alignment")):
            if len(items := matches.dropna(subset=verdict)):
                rate = rates_by(analysis, items, [name] * len(items), items[verdict] == RIGHT)[name]
                marks.append(Mark(run, f"{side} · {name}", rate.percent or 0, rate, wanted, run))
    note = "Of the words that a slice matches or, if it only picks sentences, of all their words."
    return Chart("Accuracy by slice", "ranking", "Slice", "Right (%)", marks, note, digits=1)
