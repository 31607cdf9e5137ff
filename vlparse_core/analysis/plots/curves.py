"""A checkpoint's training, epoch by epoch."""

from collections.abc import Mapping, Sequence

from vlparse_core.analysis.plots.plot import Mark, Plot

_PANELS = {
    "Grammar loss": {"grammar": "training", "held_out_grammar": "held out"},
    "Matching loss": {"matching": "training", "held_out_matching": "held out"},
    "Held-out log likelihood": {"held_out_log_likelihood": "held out"},
    "Held-out retrieval (%)": {"held_out_recall@1": "recall@1", "held_out_recall@5": "recall@5"},
}


def curve_charts(curve: Sequence[Mapping[str, float]]) -> list[Plot]:
    """A plot for each kind of figure that a checkpoint's training recorded, epoch by epoch."""
    plots = []
    for title, series in _PANELS.items():
        marks = [
            Mark(name, f"{row['epoch']:.0f}", row[key]) for key, name in series.items() for row in curve if key in row
        ]
        plots += [Plot(title, "lines", "Epoch", title, marks, digits=2)] if marks else []
    return plots
