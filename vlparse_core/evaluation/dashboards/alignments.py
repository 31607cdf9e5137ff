"""Where alignments go wrong: by order and type, by IoU threshold, by box size, and by cause."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.evaluation.dashboards.chart import Bin, Chart, Mark, accuracy_marks, of_run, rates_by
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.evaluation.slices.causes import Cause
from vlparse_core.evaluation.slices.filters import WRONG_ALIGNMENT, Filter
from vlparse_core.evaluation.slices.items import RIGHT, Unit
from vlparse_core.structure import NodeType

_WRONG = Filter(error=(WRONG_ALIGNMENT,))
_KINDS = {kind.value: replace(_WRONG, type=(kind.value,)) for kind in NodeType} | {
    "first order": replace(_WRONG, unit=Unit.PAIRS.value),
    "second order": replace(_WRONG, unit=Unit.TRIPLES.value),
}
_THRESHOLDS = tuple(tenth / 10 for tenth in range(1, 10))
_SIZES = (0, 32, 64, 128, 256)


def by_order(runs: Mapping[str, Analysis]) -> Chart:
    marks = []
    for name, analysis in runs.items():
        for kind, items, errors in _kinds(analysis):
            rates = rates_by(analysis, items, [kind] * len(items), items.alignment == RIGHT)
            marks += of_run(name, accuracy_marks(name, rates, {kind: (kind, errors)}))
    title = "Accuracy by node type and order"
    return Chart(title, "bars", "Zero order, by type; then pairs and triples", "Right (%)", marks, places=list(_KINDS))


def by_threshold(analysis: Analysis) -> Chart:
    marks = []
    for kind, items, errors in _kinds(analysis):
        stacked = pd.concat([items[["sentence", "iou"]].assign(threshold=least) for least in _THRESHOLDS])
        rates = rates_by(analysis, stacked, stacked.threshold, stacked.iou >= stacked.threshold)
        for least in _THRESHOLDS:
            rate = rates[least]
            found = replace(errors, error=(), where=f"iou{'<' if rate.right < rate.count else '>='}{least}")
            marks.append(Mark(kind, str(least), rate.percent or 0, rate, found))
    note = f"Every other figure uses {IOU_THRESHOLD}."
    return Chart("Accuracy against the IoU threshold", "lines", "IoU threshold", "Right (%)", marks, note)


def by_box_size(runs: Mapping[str, Analysis]) -> Chart:
    errors = _KINDS[NodeType.OBJECT.value]
    bins: dict[Hashable, Bin] = {
        number: (f"{low}–{high}", errors.narrowed(f"box_size>={low} box_size<{high}"))
        for number, (low, high) in enumerate(pairwise(_SIZES), 1)
    }
    bins[len(_SIZES)] = (f"{_SIZES[-1]}+", errors.narrowed(f"box_size>={_SIZES[-1]}"))
    marks = []
    for name, analysis in runs.items():
        objects = analysis.aligned[analysis.aligned.type == NodeType.OBJECT.value]
        rates = rates_by(analysis, objects, np.digitize(objects.box_size, _SIZES).tolist(), objects.alignment == RIGHT)
        marks += of_run(name, accuracy_marks(name, rates, bins))
    x_title, places = "Square root of the gold box's area, in pixels", [x for x, _ in bins.values()]
    return Chart("Objects by box size", "bars", x_title, "Right (%)", marks, places=places)


def by_cause(analysis: Analysis) -> Chart:
    marks = []
    for kind, items, errors in _kinds(analysis):
        for cause in (cause.value for cause in Cause):
            if (holds := items.cause == cause).any():
                rate = rates_by(analysis, items, [kind] * len(items), holds)[kind]
                marks.append(Mark(kind, cause, rate.percent or 0, rate, replace(errors, error=(cause,))))
    note = "Each failure has the first of these causes that applies."
    places = [cause.value for cause in Cause]
    return Chart("Why a grounding failed", "bars", "Cause", "Share of those scored (%)", marks, note, places=places)


def _kinds(analysis: Analysis) -> Iterator[tuple[str, pd.DataFrame, Filter]]:
    for kind, errors in _KINDS.items():
        items = analysis.aligned[analysis.aligned.type == kind] if errors.type else analysis.of(Unit(errors.unit))
        if len(items):
            yield kind, items, errors
