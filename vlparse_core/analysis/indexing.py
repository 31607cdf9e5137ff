"""Finding a run's index, and making it when it is missing or stale."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pyarrow as pa
from pydantic import TypeAdapter
from rich.progress import Progress

from vlparse_core.analysis.plots.dashboard import Dashboard
from vlparse_core.analysis.run_tables import Analysis, analysis_rows
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.columns import Table, compact, record_batch
from vlparse_core.evaluation.metrics import metrics_stamp
from vlparse_core.formats.parse_table import ParseTable
from vlparse_core.progress import console
from vlparse_core.store.index import Index, ReferenceTrees, release_memory, sole_writer, writing_index
from vlparse_core.store.run import INDEXES, Run, StoredParses

SMALL = 500  # So many sentences are analysed in a moment, and nothing is written. The built-in runs are among them.
Report = Callable[[float], None]  # Is told the share that is done.
_READING = 0.7  # The share of the time that reading takes. The rest goes on the dashboard.


def index_run(folder: Path) -> None:
    """Index a new run, so that the first visit is quick. Any failure is met again, and reported, when it is opened."""
    with suppress(VlparseError, OSError):
        run = Run.open(folder)
        if not is_small(parses := run.parse_table, gold := run.gold_table if run.has_gold else None):
            with Progress(
                console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
            ) as bar:
                task = bar.add_task("Indexing the run", total=1)
                _index_at(_place(parses, gold), parses, gold, lambda share: bar.update(task, completed=share))


def is_small(parses: StoredParses, gold: StoredParses | None) -> bool:
    """Whether the run is analysed in memory, with no index."""
    return max(map(len, _files(parses, gold))) <= SMALL


def stored_analysis(parses: ParseTable, gold: ParseTable) -> Analysis | None:
    """The analysis in a run's index, if these parses are a run's and it has a current index for this gold."""
    if not (isinstance(parses, StoredParses) and isinstance(gold, StoredParses)):
        return None
    index = Index.open(_place(parses, gold), [parses, gold], metrics_stamp())
    return None if index is None else read_analysis(index, gold)


def read_analysis(index: Index, gold: StoredParses | None, kept: bool = True) -> Analysis:
    """The analysis whose tables are the index's files. Columns that are `kept` stay mapped between uses."""
    tables = {name: Table(columns) for name, columns in index.tables(kept).items()}
    return Analysis(tables, gold, isinstance(gold, ReferenceTrees))


def current_index(run: Run, gold: StoredParses | None, report: Report) -> Index:
    """The run's index for this gold, which is made if it is missing or stale.

    A run that cannot be written to has its index in a temporary folder, for as long as this process lives.
    """
    parses = run.parse_table
    with suppress(OSError):
        return _index_at(_place(parses, gold), parses, gold, report)
    try:
        name = "-".join(one.digest[:16] for one in _files(parses, gold))
        return _index_at(spare_folder() / name, parses, gold, report)
    except OSError as error:
        raise VlparseError(f"Cannot write the index of {run.folder}, here or as a temporary file. {error}") from error


def _files(parses: StoredParses, gold: StoredParses | None) -> list[StoredParses]:
    return [parses] if gold is None else [parses, gold]


def _place(parses: StoredParses, gold: StoredParses | None) -> Path:
    """The index's folder. Scoring a run against another run's gold adds an index named `lent-…`."""
    folder = parses.path.parent
    return folder / INDEXES / ("own" if gold is None or gold.path.parent == folder else f"lent-{gold.digest[:16]}")


def _index_at(place: Path, parses: StoredParses, gold: StoredParses | None, report: Report) -> Index:
    files, metrics = _files(parses, gold), metrics_stamp()
    if index := Index.open(place, files, metrics):
        return index
    with sole_writer(place):
        return Index.open(place, files, metrics) or _write(place, parses, gold, metrics, report)


def _write(place: Path, parses: StoredParses, gold: StoredParses | None, metrics: list[str], report: Report) -> Index:
    def pieces() -> Iterator[dict[str, pa.RecordBatch]]:
        done, pairing = 0, Pairing.of(gold, parses)
        release_memory()
        for piece in analysis_rows(pairing):
            yield (batches := {name: record_batch(columns) for name, columns in piece.items()})
            done += len(batches["sentences"])
            report(_READING * done / max(len(pairing), 1))

    with writing_index(place, _files(parses, gold), metrics, pieces(), compact) as draft:
        if gold is not None:
            analysis = read_analysis(draft, gold, kept=False)
            _ = analysis.photos  # Of all the dashboard's work, only this takes much of Arrow's memory.
            release_memory()
            dashboard = Dashboard.of(analysis, lambda share: report(_READING + (1 - _READING) * share))
            draft.figures.write_bytes(TypeAdapter(Dashboard).dump_json(dashboard))
    return replace(draft, folder=place)


@cache
def spare_folder() -> Path:
    """The temporary folder for what cannot be kept with its run. It lasts as long as this process."""
    folder = Path(tempfile.mkdtemp(prefix="vlparse-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
