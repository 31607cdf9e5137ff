"""What the Errors page shows of a run: the dashboard, which is computed once and kept, and the plot of its slices."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.items import RIGHT
from vlparse_core.analysis.plots import alignments, arcs, confidence
from vlparse_core.analysis.plots.plot import Mark, Plot, side_by_side
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.rates import Totals, rates_with_intervals
from vlparse_core.evaluation.scorecard import Scorecard, scorecard_of

CONFIDENCE_KINDS = (confidence.ARCS, confidence.ALIGNMENTS)
PLOTS: dict[str, Callable[[Analysis], Plot]] = {
    **{
        f"{measure} {direction or 'both'}": partial(arcs.by_arc_length, measure=measure, direction=direction)
        for measure in arcs.MEASURES
        for direction in (None, "left", "right")
    },
    "direction": arcs.by_direction,
    "sentence length": arcs.by_sentence_length,
    "head tags": arcs.head_tags,
    "attachments": arcs.wrong_attachments,
    "order": alignments.by_order,
    "cause": alignments.by_cause,
    "threshold": alignments.by_threshold,
    "box size": alignments.by_box_size,
    **{f"{kind.name} calibration": partial(confidence.calibration, kind=kind) for kind in CONFIDENCE_KINDS},
}


@dataclass(frozen=True)
class Dashboard:
    """A run's scorecard and the plots of `PLOTS`, which its index keeps.

    `most_confident_errors` has rows of words, by the name of a `ConfidenceKind`.
    """

    scores: Scorecard
    plots: dict[str, Plot]
    most_confident_errors: dict[str, list[int]]

    @classmethod
    def of(cls, analysis: Analysis, report: Callable[[float], None] = lambda _: None) -> "Dashboard":
        """Compute the dashboard of a run with gold. `report` is told the share that is done."""
        scores, plots = scorecard_of(analysis, phrases=True), {}
        for name, build in PLOTS.items():
            plots[name] = build(analysis)
            report(len(plots) / len(PLOTS))
        return cls(
            scores, plots, {kind.name: confidence.most_confident_errors(analysis, kind) for kind in CONFIDENCE_KINDS}
        )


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
