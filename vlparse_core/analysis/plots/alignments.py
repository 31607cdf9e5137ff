"""Where alignments go wrong: by order and type, by IoU threshold, by box size, and by cause."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vlparse_core.analysis.filters.filter import WRONG_ALIGNMENT, Filter
from vlparse_core.analysis.plots.plot import Mark, Plot, accuracy_bars
from vlparse_core.analysis.run_tables import CAUSES, RIGHT, Analysis, Unit
from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.rates import rates_with_intervals
from vlparse_core.structure import NodeType

_WRONG_ALIGNMENTS = Filter(error=(WRONG_ALIGNMENT,))
_KINDS = {kind.value: replace(_WRONG_ALIGNMENTS, type=(kind.value,)) for kind in NodeType} | {
    "first order": replace(_WRONG_ALIGNMENTS, unit=Unit.PAIRS.value),
    "second order": replace(_WRONG_ALIGNMENTS, unit=Unit.TRIPLES.value),
}
_THRESHOLDS = tuple(tenth / 10 for tenth in range(1, 10))
_SIZES = (0, 32, 64, 128, 256)


def by_order(analysis: Analysis) -> Plot:
    """The accuracy of each node type's alignments, and of pairs and triples."""
    totals = (
        (kind, analysis.photos.totals(items["sentence"], items.among("alignment", [RIGHT])))
        for kind, items in _kinds(analysis)
    )
    x_title, bins = "Zero order, by type; then pairs and triples", {kind: (kind, own) for kind, own in _KINDS.items()}
    return accuracy_bars("Accuracy by node type and order", x_title, totals, bins)


def by_threshold(analysis: Analysis) -> Plot:
    """The accuracy of each kind of alignment at IoU thresholds from 0.1 to 0.9."""
    rates = rates_with_intervals(
        ((kind, least), analysis.photos.totals(items["sentence"], items["iou"] >= least))
        for kind, items in _kinds(analysis)
        for least in _THRESHOLDS
    )
    marks = []
    for (kind, least), rate in rates.items():
        found = replace(_KINDS[kind], error=(), where=f"iou{'<' if rate.right < rate.count else '>='}{least}")
        marks.append(Mark(kind, str(least), rate.percent or 0, rate, found))
    note = f"Every other figure uses {IOU_THRESHOLD}."
    return Plot("Accuracy against the IoU threshold", "lines", "IoU threshold", "Right (%)", marks, note)


def by_box_size(analysis: Analysis) -> Plot:
    """The accuracy of objects, by the size of their gold box."""
    errors = _KINDS[NodeType.OBJECT.value]
    bins = {
        number: (f"{low}–{high}", errors.narrowed(f"box_size>={low} box_size<{high}"))
        for number, (low, high) in enumerate(pairwise(_SIZES), 1)
    }
    bins[len(_SIZES)] = (f"{_SIZES[-1]}+", errors.narrowed(f"box_size>={_SIZES[-1]}"))
    objects = _scored(analysis, errors)
    keys, is_right = np.digitize(objects["box_size"], _SIZES), objects.among("alignment", [RIGHT])
    totals = analysis.photos.totals_by(keys, objects["sentence"], is_right)
    return accuracy_bars("Objects by box size", "Square root of the gold box's area, in pixels", totals, bins)


def by_cause(analysis: Analysis) -> Plot:
    """The share of each kind of alignment that fails for each cause."""
    rates = rates_with_intervals(
        ((kind, cause), analysis.photos.totals(items["sentence"], holds))
        for kind, items in _kinds(analysis)
        for cause in CAUSES
        if (holds := items.among("cause", [cause])).any()
    )
    marks = [
        Mark(kind, cause, rate.percent or 0, rate, replace(_KINDS[kind], error=(cause,)))
        for (kind, cause), rate in rates.items()
    ]
    note = "Each failure has the first of these causes that applies."
    return Plot("Why a grounding failed", "bars", "Cause", "Share of those scored (%)", marks, note, places=[*CAUSES])


def _kinds(analysis: Analysis) -> Iterator[tuple[str, Table]]:
    return ((kind, _scored(analysis, errors)) for kind, errors in _KINDS.items())


def _scored(analysis: Analysis, errors: Filter) -> Table:
    items = analysis.items(Unit(errors.unit))
    return items.where(items.known("alignment") & items.among("type", errors.type)) if errors.type else items
