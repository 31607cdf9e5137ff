"""The plots that `vlparse plot` writes: one run's, with other runs beside it where a plot has room for them."""

from collections.abc import Sequence
from pathlib import Path

from vlparse_core.analysis.inputs import ScoringInputs
from vlparse_core.analysis.plots.files import SLICES, DrawnPlot, plot_name
from vlparse_core.analysis.plots.plot import side_by_side
from vlparse_core.api.comparing import named_systems, split_name
from vlparse_core.api.runs import Run, Source, name_of, opened
from vlparse_core.api.scoring import reference_gold
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.comparison import on_shared_sentences


def plots_of(
    given: Sequence[str], names: Sequence[str], gold: Path | None, inputs: ScoringInputs, reference_device: str | None
) -> tuple[dict[str, DrawnPlot], list[str]]:
    """The first run's plots by name, or all that apply, and remarks on them. Each run is `RUN` or `NAME=RUN`.

    With a `reference_device`, on which they are made if need be, the reference trees stand in the gold's place.
    """
    runs: dict[str, Run] = {}
    for name, source in _sources(given).items():
        run, first = opened(source, gold, inputs), next(iter(runs.values()), None)
        if first is not None and (reference_device or run.gold is None):
            run = Run(name, run._system, first._gold, inputs)
        elif reference_device:
            if run._system.run is None:
                raise VlparseError(f"{source} is not a run, which --agreement needs. `vlparse import` makes one.")
            run = Run(name, run._system, reference_gold(source, run._system, reference_device), inputs)
        runs[name] = run
    title, first = next(iter(runs.items()))
    if not (plots := {plot_name(name): first.plot(name) for name in names} or first.plots()):
        raise VlparseError(f"No plot has anything to show of {title}. Give gold of the kind that it predicts.")
    if len(runs) == 1:
        return plots, []

    shared = len(on_shared_sentences([(name, run._analysis) for name, run in runs.items()])[0][0])
    sizes = {name: len(run._analysis.with_gold) for name, run in runs.items()}
    joined = {
        name: DrawnPlot.of(side_by_side({system: run._plot(name) for system, run in runs.items()}))
        for name, plot in plots.items()
        if name == SLICES or (plot.kind == "bars" and len(plot.series) == 1)
    }
    alone = ", ".join(name for name in plots if name not in joined)
    remarks = [
        f"Warning: {name} is plotted on {size:,} sentences, of which all runs share {shared:,}."
        for name, size in sizes.items()
        if size > shared
    ]
    return plots | joined, remarks + [f"These have room for {title} alone: {alone}."] * bool(alone)


def _sources(given: Sequence[str]) -> dict[str, Source]:
    if len(given) == 1:
        name, run = split_name(given[0])
        return {name or name_of(run): run}
    named = named_systems(given)
    if seeded := [name for name, runs in named.items() if len(runs) > 1]:
        raise VlparseError(f"{seeded[0]} names several runs, and a plot folds no seeds. Give each its own name.")
    return {name: runs[0] for name, runs in named.items()}
