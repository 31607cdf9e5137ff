"""The run and the dataset that a refinement was most likely made from, which may have been renamed or copied since."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.earlier_gold import earlier_golds
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run, is_built_in
from vlparse_core.structure import JointParse

_ROWS_SEEN = 50


def origin_run(refinement: Refinement, runs: Mapping[str, Run]) -> str | None:
    """The name of the refinement's run, or else of one that starts with its first caption.

    For a built-in run, it is the copy that has taken gold before, if there is one.
    """
    first, own = refinement.sample(1), _named(refinement.source, {name: run.folder for name, run in runs.items()})
    if own and not is_built_in(refinement.source):
        return own
    starts = {name: _first_parse(run) for name, run in runs.items() if not is_built_in(run.folder)}
    alike = {name: start for name, start in starts.items() if start and start.tokens == first.tokens}
    same = [name for name, start in alike.items() if start.heads == first.heads]
    if own:
        copies = (name for name in same if runs[name].checkpoint == runs[own].checkpoint and earlier_golds(runs[name]))
        return next(copies, own)
    return next(iter(same or alike), None)


def origin_dataset(refinement: Refinement, datasets: Mapping[str, Path]) -> str | None:
    """The name of the refinement's dataset, or else of the first that has a split which starts with its caption."""
    if own := _named(refinement.source, datasets):
        return own
    first = refinement.sample(1)
    for name, folder in datasets.items():
        with suppress(VlparseError):
            dataset = Dataset.open(folder)
            starts = (next(dataset.each_pair(split), None) for split in dataset.splits)
            if any(start and start.tokens == first.tokens for start in starts):
                return name
    return None


def _named(folder: Path, folders: Mapping[str, Path]) -> str | None:
    return next((name for name, other in folders.items() if other.resolve() == folder.resolve()), None)


def _first_parse(run: Run) -> JointParse | None:
    with suppress(VlparseError):
        rows = run.parse_table.each(range(min(len(run), _ROWS_SEEN)), ("error", "tokens", "heads"))
        return next((one for one in rows if isinstance(one, JointParse)), None)
    return None
