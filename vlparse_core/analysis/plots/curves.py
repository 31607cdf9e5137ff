"""Plots of recorded results: a checkpoint's training, epoch by epoch, and a sweep of recognisers."""

from collections.abc import Mapping, Sequence

from vlparse_core.analysis.plots.plot import Mark, Plot
from vlparse_core.evaluation.recognition import Sweep

_PANELS = {
    "Grammar loss": {"grammar": "training", "held_out_grammar": "held out"},
    "Matching loss": {"matching": "training", "held_out_matching": "held out"},
    "Held-out log likelihood": {"held_out_log_likelihood": "held out"},
    "Held-out retrieval (%)": {"held_out_recall@1": "recall@1", "held_out_recall@5": "recall@5"},
}
_MOST_EPOCHS = 300


def curve_plots(curve: Sequence[Mapping[str, float]], steps: Sequence[Sequence[float]] = ()) -> list[Plot]:
    """A plot for each kind of figure that a training recorded, epoch by epoch. A long curve is thinned.

    `steps` are places in epochs with the loss there, which an unfinished training has before its first epoch ends.
    """
    within = [Mark("training", f"{round(place, 2):g}", loss) for place, loss in steps]
    plots = [Plot("Loss, step by step", "lines", "Epoch", "Loss", within, digits=2)] if within else []
    curve = curve[:: -(len(curve) // _MOST_EPOCHS + 1)][::-1]
    for title, series in _PANELS.items():
        marks = [
            Mark(name, f"{row['epoch']:.0f}", row[key]) for key, name in series.items() for row in curve if key in row
        ]
        plots += [Plot(title, "lines", "Epoch", title, marks, digits=2)] if marks else []
    return plots


def sweep_plots(sweep: Sweep) -> list[Plot]:
    """The plots of a sweep of recognisers: each method's F, precision against recall, and F against k and t."""
    plain = [(one, row.recognition) for row in sweep.rows if (one := row.induction) and not row.extensions]
    methods = [Mark("F", row.method, row.recognition.f) for row in sweep.rows if not row.induction]
    for one, scores in sorted(plain, key=lambda pair: pair[1].f)[-1:]:
        methods.append(Mark("F", f"best grammar: S = {one.rounds}, k = {one.k:g}", scores.f))
    curves = [Mark(name, str(x), value) for name, curve in sweep.curves.items() for x, value in curve.items()]
    recalls = sorted({mark.x for mark in curves}, key=int)
    most = max((one.k for one, _ in plain), default=0)
    by_k = [Mark(f"S = {one.rounds}", f"{one.k:g}", scores.f) for one, scores in plain if not one.t]
    by_t = [Mark(f"S = {one.rounds}", f"{one.t:g}", scores.f) for one, scores in plain if one.k == most]
    ends = "A curve ends where the remaining true queries score 0."
    return [
        Plot("F of each method", "ranking", "Method", "F", sorted(methods, key=lambda mark: -mark.value), digits=1),
        Plot("Precision against recall", "lines", "Recall", "Precision", curves, ends, places=recalls, digits=1),
        Plot("The grammar's F as smoothing grows", "lines", "k", "F", by_k, digits=1),
        Plot(f"The grammar's F as pruning grows, at k = {most:g}", "lines", "t", "F", by_t, digits=1),
    ]
