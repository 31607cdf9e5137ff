"""All that the Errors page shows of a run without being told more, so that it can be worked out once and kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from vlparse_core.analysis.plots import alignments, arcs, confidence
from vlparse_core.analysis.plots.plot import Chart
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.scorecard import Scorecard, scorecard_of

SIDES = (confidence.ARCS, confidence.ALIGNMENTS)
CHARTS: dict[str, Callable[[Analysis], Chart]] = {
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
    **{f"{side.name} calibration": partial(confidence.calibration, side=side) for side in SIDES},
}


@dataclass(frozen=True)
class Figures:
    """`charts` are those of `CHARTS`. `surest_wrong` has rows of words, by the name of a side."""

    scores: Scorecard
    charts: dict[str, Chart]
    surest_wrong: dict[str, list[int]]

    @classmethod
    def of(cls, analysis: Analysis, report: Callable[[float], None] = lambda _: None) -> "Figures":
        """`report` is told the share that is done."""
        scores, charts = scorecard_of(analysis, phrases=True), {}
        for name, build in CHARTS.items():
            charts[name] = build(analysis)
            report(len(charts) / len(CHARTS))
        return cls(scores, charts, {side.name: confidence.surest_wrong(analysis, side) for side in SIDES})
