"""A run's analysis and figures, from its index, which is made when it is missing or stale."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pyarrow as pa
from pydantic import TypeAdapter, ValidationError
from rich.progress import Progress

from vlparse_core.analysis.plots.figures import Figures
from vlparse_core.analysis.run_tables import Analysis, analysis_pieces
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.columns import Table, compact, gathered, record_batch
from vlparse_core.evaluation.flat.batch import Pairing
from vlparse_core.formats.parse_table import ParseTable
from vlparse_core.progress import console
from vlparse_core.store.columns import release_memory
from vlparse_core.store.index import Index, sole_writer, writing_index
from vlparse_core.store.parquet import StoredParses
from vlparse_core.store.run import INDEXES, Run

SMALL = 500  # So many sentences are analysed in a moment, and nothing is written. The built-in runs are among them.
Report = Callable[[float], None]  # Is told the share that is done.
_READING = 0.7  # Its share of the time. The rest goes on the figures.


@dataclass(frozen=True)
class Findings:
    analysis: Analysis
    index: Index | None

    @cached_property
    def figures(self) -> Figures:
        """Of a run with gold."""
        if self.index is not None:
            with suppress(OSError, ValidationError):
                return TypeAdapter(Figures).validate_json(self.index.figures.read_bytes())
        return Figures.of(self.analysis)


@dataclass(frozen=True)
class _Sources:
    parses: StoredParses
    gold: StoredParses | None

    @classmethod
    def of(cls, run: Run, judge: Run | None) -> "_Sources":
        return cls(run.parse_table, None if judge is None else judge.gold_table)

    @property
    def files(self) -> list[StoredParses]:
        return [one for one in (self.parses, self.gold) if one is not None]

    @property
    def are_small(self) -> bool:
        return max(map(len, self.files)) <= SMALL

    @property
    def place(self) -> Path:
        """A run has an index for its own gold, and one for each that it is lent."""
        folder = self.parses.path.parent
        if self.gold is None or self.gold.path.parent == folder:
            return folder / INDEXES / "own"
        return folder / INDEXES / f"lent-{self.gold.digest[:16]}"

    def analysis(self, index: Index, kept: bool = True) -> Analysis:
        return Analysis({name: Table(columns) for name, columns in index.tables(kept).items()}, self.gold)


def index_run(folder: Path) -> None:
    """Makes the first visit to a run quick. What goes wrong here is met again, and reported, when the run is opened."""
    with suppress(VlparseError, OSError):
        run = Run.open(folder)
        if not (sources := _Sources.of(run, run if run.has_gold else None)).are_small:
            with Progress(
                console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
            ) as bar:
                task = bar.add_task("Indexing the run", total=1)
                _index(sources.place, sources, lambda share: bar.update(task, completed=share))


def stored_analysis(parses: ParseTable, gold: ParseTable) -> Analysis | None:
    """If these are a run's, and it has a current index for this gold."""
    if not (isinstance(parses, StoredParses) and isinstance(gold, StoredParses)):
        return None
    index = Index.open((sources := _Sources(parses, gold)).place, sources.files)
    return None if index is None else sources.analysis(index)


def findings(run: Run, judge: Run | None, report: Report) -> Findings:
    """A run that cannot be written to has its index in a temporary folder, for as long as this process lives."""
    if (sources := _Sources.of(run, judge)).are_small:
        pieces = analysis_pieces(Pairing.of(sources.gold, sources.parses))
        return Findings(Analysis(gathered(pieces), sources.gold), None)
    try:
        index = _index(sources.place, sources, report)
    except OSError:
        try:
            index = _index(_spare_folder() / "-".join(one.digest[:16] for one in sources.files), sources, report)
        except OSError as error:
            raise VlparseError(
                f"Cannot write the index of {run.folder}, here or as a temporary file. {error}"
            ) from error
    return Findings(sources.analysis(index), index)


def _index(place: Path, sources: _Sources, report: Report) -> Index:
    if index := Index.open(place, sources.files):
        return index
    with sole_writer(place):
        return Index.open(place, sources.files) or _write(place, sources, report)


def _write(place: Path, sources: _Sources, report: Report) -> Index:
    def pieces() -> Iterator[dict[str, pa.RecordBatch]]:
        done, pairing = 0, Pairing.of(sources.gold, sources.parses)
        release_memory()
        for piece in analysis_pieces(pairing):
            yield (batches := {name: record_batch(columns) for name, columns in piece.items()})
            done += len(batches["sentences"])
            report(_READING * done / max(len(pairing), 1))

    with writing_index(place, sources.files, pieces(), compact) as draft:
        if sources.gold is not None:
            analysis = sources.analysis(draft, kept=False)
            _ = analysis.scoring.photos  # Of all the figures' work, only this takes much of Arrow's memory.
            release_memory()
            figures = Figures.of(analysis, lambda share: report(_READING + (1 - _READING) * share))
            draft.figures.write_bytes(TypeAdapter(Figures).dump_json(figures))
    return replace(draft, folder=place)


@cache
def _spare_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="vlparse-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
