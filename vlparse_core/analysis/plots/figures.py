"""All that the Errors page shows of a run without being told more, so that it can be worked out once and kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from vlparse_core.analysis.plots import alignments, arcs, confidence
from vlparse_core.analysis.plots.plot import Plot
from vlparse_core.analysis.run_tables import Analysis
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
