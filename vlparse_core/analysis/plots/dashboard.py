"""What the Errors page shows of a run: its calibration, its slices, and the dashboard that its index keeps."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.filter import WRONG_ALIGNMENT, WRONG_HEAD, Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.plots import accuracy, overlaps
from vlparse_core.analysis.plots.plot import Mark, Plot, accuracy_bars, side_by_side
from vlparse_core.analysis.plots.support import support_plot
from vlparse_core.analysis.run_tables import LISTED_FIELDS, REVERSED, RIGHT, WRONG, Analysis
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.calibration import Calibration, calibration_of
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.evaluation.ragged import NONE, Mask
from vlparse_core.evaluation.rates import Totals, rates_with_intervals
from vlparse_core.evaluation.scorecard import Scorecard, scorecard_of


class ConfidenceKind(NamedTuple):
    """The confidence of arcs or of alignments: its field, the field of its verdict, and where its bins start."""

    name: str
    field: str
    verdict: str
    error: str
    edges: tuple[float, ...]


# Most posteriors lie near 1, calibrated or not, so their bins narrow towards it.
ARCS = ConfidenceKind("arc", "posterior", "arc", WRONG_HEAD, (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999))
ALIGNMENTS = ConfidenceKind("alignment", "score", "alignment", WRONG_ALIGNMENT, (0, 0.2, 0.4, 0.6, 0.8))


def calibration_figures(analysis: Analysis, kind: ConfidenceKind) -> Calibration | None:
    """The calibration of the scored words, or None if their scores are missing or are no probabilities."""
    words, is_scored = analysis.words, _has_probability(analysis.words, kind)
    return calibration_of(words[kind.field][is_scored], words.among(kind.verdict, [RIGHT])[is_scored])


def _has_probability(words: Table, kind: ConfidenceKind) -> Mask:
    values, is_scored = words[kind.field], words.known(kind.field) & words.known(kind.verdict)
    return is_scored & (not (is_scored & ((values < 0) | (values > 1))).any())


def calibration(analysis: Analysis, kind: ConfidenceKind) -> Plot:
    """Accuracy beside mean confidence, in bins. It has no marks if the scores are missing or are no probabilities."""
    words, values, is_scored = analysis.words, analysis.words[kind.field], _has_probability(analysis.words, kind)
    errors, field = Filter(error=(kind.error,)), kind.field
    bins = {
        number: (f"{low}–{high}", errors.narrowed(f"{field}>={low}" + (f" {field}<{high}" if high < 1 else "")))
        for number, (low, high) in enumerate(pairwise((*kind.edges, 1)), 1)
    }
    keys = np.where(is_scored, sum((values >= edge).view(np.int8) for edge in kind.edges), NONE)
    totals = analysis.photos.totals_by(keys, words["sentence"], words.among(kind.verdict, [RIGHT]))
    plot = accuracy_bars(f"Calibration of the {kind.name} {field}s", f"The {kind.name}'s {field}", totals, bins)
    key_at, claimed = {x: key for key, (x, _) in bins.items()}, []
    for mark in plot.marks:
        mean = 100 * float(values[keys == key_at[mark.x]].mean())
        claimed.append(Mark(f"Mean {field}", mark.x, mean, None, mark.filter))
    return replace(plot, value_title="Percent", marks=[*plot.marks, *claimed], places=())


def most_confident_errors(analysis: Analysis, kind: ConfidenceKind, most: int = 50) -> list[int]:
    """The rows of the wrong words that have the highest confidence, highest first."""
    words = analysis.words
    rows = np.flatnonzero(words.known(kind.field) & words.among(kind.verdict, (WRONG, REVERSED)))
    return rows[np.argsort(-words[kind.field][rows], kind="stable")[:most]].tolist()


def mistakes_table(analysis: Analysis, kind: ConfidenceKind, rows: list[int]) -> pd.DataFrame:
    """A table of these rows of words, indexed by their sentence and their confidence."""
    wrong = analysis.words.take(rows)
    gold = worded("Gold", analysis.is_agreement)
    about = {"Under": "head_tag", gold: "gold_head_tag"} if kind == ARCS else {"Cause": "cause"}
    table = {
        "Word": wrong.texts("word").to_pylist(),
        kind.field.capitalize(): wrong[kind.field].round(4),
        **{title: wrong.texts(name).to_pylist() for title, name in about.items()},
        "Caption": analysis.sentences.take(wrong["sentence"]).texts("caption").to_pylist(),
    }
    return pd.DataFrame(table, pd.MultiIndex.from_arrays([wrong["sentence"], wrong[kind.field]]))


CONFIDENCE_KINDS = (ARCS, ALIGNMENTS)
PLOTS: dict[str, Callable[[Analysis], Plot]] = {
    **{
        f"{measure} {direction or 'both'}": partial(accuracy.by_arc_length, measure=measure, direction=direction)
        for measure in accuracy.MEASURES
        for direction in (None, "left", "right")
    },
    "direction": accuracy.by_direction,
    "sentence length": accuracy.by_sentence_length,
    "prepositions": accuracy.by_host,
    "after an object": partial(accuracy.by_host, after_object=True),
    "head tags": accuracy.head_tags,
    "attachments": accuracy.wrong_attachments,
    "order": accuracy.by_order,
    "cause": accuracy.by_cause,
    "threshold": accuracy.by_threshold,
    "box size": accuracy.by_box_size,
    **{f"{kind.name} calibration": partial(calibration, kind=kind) for kind in CONFIDENCE_KINDS},
    "support": support_plot,
    "span labels": overlaps.by_label,
    "span recall": partial(overlaps.by_span_length, error=MISSED),
    "span precision": partial(overlaps.by_span_length, error=INVENTED),
    "baselines": overlaps.beside_baselines,
    "tuple f1": partial(overlaps.by_tuple_type, measures=("f1",)),
    "tuple precision and recall": partial(overlaps.by_tuple_type, measures=("precision", "recall")),
    **{f"{error} tuples": partial(overlaps.commonest, error=error) for error in (MISSED, INVENTED)},
}


@dataclass(frozen=True)
class Dashboard:
    """A run's scorecard and the plots of `PLOTS`, which its index keeps.

    `most_confident_errors` has rows of words. It and `calibrations` go by the name of a `ConfidenceKind`.
    """

    scores: Scorecard
    plots: dict[str, Plot]
    most_confident_errors: dict[str, list[int]]
    calibrations: dict[str, Calibration | None]

    @classmethod
    def of(cls, analysis: Analysis, report: Callable[[float], None] = lambda _: None) -> "Dashboard":
        """Compute the dashboard of a run with gold. `report` is told the share that is done."""
        scores, plots = scorecard_of(analysis, phrases=True), {}
        for name, build in PLOTS.items():
            plots[name] = build(analysis).worded(analysis.is_agreement)
            report(len(plots) / len(PLOTS))
        errors = {kind.name: most_confident_errors(analysis, kind) for kind in CONFIDENCE_KINDS}
        return cls(scores, plots, errors, {kind.name: calibration_figures(analysis, kind) for kind in CONFIDENCE_KINDS})


def by_slice(analysis: Analysis, slices: Mapping[str, Filter]) -> Plot:
    """The accuracy of heads and of alignments within each saved slice, or the recall of its spans or its tuples."""

    def totals() -> Iterator[tuple[tuple[str, str], Totals]]:
        for name, wanted in slices.items():
            selection = select(analysis, wanted)
            if selection.unit in LISTED_FIELDS:
                items = selection.table.where(selection.picked & selection.table.among("match", (RIGHT, MISSED)))
                found = analysis.photos.totals(items["sentence"], items.among("match", [RIGHT]))
                yield (selection.unit.value, name), found
                continue
            for side, verdict in (("heads", "arc"), ("alignments", "alignment")):
                items = selection.table.where(selection.picked & selection.table.known(verdict))
                yield (side, name), analysis.photos.totals(items["sentence"], items.among(verdict, [RIGHT]))

    title, right = (worded(label, analysis.is_agreement) for label in ("Accuracy by slice", "Right"))
    marks = [
        Mark(right, f"{side} · {name}", rate.percent or 0, rate, slices[name])
        for (side, name), rate in rates_with_intervals(totals()).items()
    ]
    note = "Of the words that a slice matches or, if it only picks sentences, of all their words."
    return Plot(title, "ranking", "Slice", f"{right} (%)", marks, note, digits=1)


def slices_side_by_side(plots: Mapping[str, Plot], slices: Mapping[str, Filter]) -> Plot:
    """Join several runs' plots of slices, in the slices' order even where a run has nothing in one."""
    plot, places = side_by_side(plots), {name: place for place, name in enumerate(slices)}
    return replace(plot, marks=sorted(plot.marks, key=lambda mark: places[mark.x.partition(" · ")[2]]))
