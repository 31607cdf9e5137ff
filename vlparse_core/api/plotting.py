"""The plots that `vlparse plot` writes: one run's, with other runs beside it where a plot has room for them."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from vlparse_core.analysis.inputs import ScoringInputs
from vlparse_core.analysis.plots.files import DrawnPlot, plot_name
from vlparse_core.api.comparing import named_systems, split_name
from vlparse_core.api.runs import Run, Source, name_of, opened, with_others
from vlparse_core.api.scoring import reference_gold
from vlparse_core.errors import VlparseError


def plots_of(
    given: Sequence[str], names: Sequence[str], gold: Path | None, inputs: ScoringInputs, reference_device: str | None
) -> tuple[dict[str, DrawnPlot], list[str]]:
    """The first run's plots by name, or all that apply, and remarks on them. Each run is `RUN` or `NAME=RUN`.

    With a `reference_device`, on which they are made if need be, the reference trees stand in the gold's place.
    """
    runs = [opened(source, gold, inputs, name) for name, source in _sources(given).items()]
    if reference_device:
        if runs[0]._system.run is None:
            raise VlparseError(f"{given[0]} is not a run, which --agreement needs. `vlparse import` makes one.")
        trees = reference_gold(runs[0], runs[0]._system, reference_device)
        runs = [Run(run.name, run._system, trees, inputs) for run in runs]
    first, *others = runs
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as warned:
        if not (plots := {plot_name(name): first.plot(name) for name in names} or first.plots()):
            raise VlparseError(f"No plot has anything to show of {first.name}. Give gold of the kind that it predicts.")
        plots, remarks = with_others(plots, first, others)
    return plots, [*dict.fromkeys(str(one.message) for one in warned), *remarks]


def _sources(given: Sequence[str]) -> dict[str, Source]:
    if len(given) == 1:
        name, run = split_name(given[0])
        return {name or name_of(run): run}
    named = named_systems(given)
    if seeded := [name for name, runs in named.items() if len(runs) > 1]:
        raise VlparseError(f"{seeded[0]} names several runs, and a plot folds no seeds. Give each its own name.")
    return {name: runs[0] for name, runs in named.items()}
