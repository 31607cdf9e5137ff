"""A system's parses as a Python sequence, from a run, a file or a list, with their tables and plots."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, overload

import pandas as pd

from vlparse_core.analysis import frames
from vlparse_core.analysis.inputs import ScoringInputs
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots.files import SLICES, DrawnPlot, named_plot, plot_name, plot_names
from vlparse_core.analysis.plots.plot import side_by_side
from vlparse_core.analysis.run_tables import Analysis, Unit
from vlparse_core.api.failures import warn_of
from vlparse_core.errors import VlparseError, located
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.comparison import on_shared_sentences
from vlparse_core.formats.by_suffix import each_usable_parse
from vlparse_core.formats.jsonl import as_record, from_record
from vlparse_core.formats.parse_table import SCHEMA, ListedParses, PackedParses, ParseTable, each_in_table
from vlparse_core.formats.photo import SAMPLE, photo_path
from vlparse_core.interchange.onto_gold import onto_gold
from vlparse_core.interchange.records import plain_record
from vlparse_core.prefetch import chunked
from vlparse_core.progress import counted
from vlparse_core.render import svg
from vlparse_core.render.linked_view import DrawnParse
from vlparse_core.store.dataset import with_present_photos
from vlparse_core.store.index import ReferenceTrees
from vlparse_core.store.notes import Notes
from vlparse_core.store.predictions import Gold, Predictions, built_in_runs, dataset_note
from vlparse_core.store.run import RUN, StoredParses
from vlparse_core.structure import Failure, JointParse

# A run, its name or its folder, a file of parses, or the parses themselves.
Source: TypeAlias = str | os.PathLike[str] | Iterable[JointParse | Failure | Mapping[str, Any]]
_RUNS = Path("runs")
_ROWS_AT_ONCE, _ROWS_SHOWN = 256, 5


class Parses(Sequence[DrawnParse | Failure]):
    """Parses that draw themselves. An input that could not be parsed is a `Failure`, whose `error` says why."""

    def __init__(self, table: ParseTable) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    @overload
    def __getitem__(self, index: int) -> DrawnParse | Failure: ...

    @overload
    def __getitem__(self, index: slice) -> list[DrawnParse | Failure]: ...

    def __getitem__(self, index: int | slice) -> DrawnParse | Failure | list[DrawnParse | Failure]:
        rows = range(len(self))
        if isinstance(index, slice):
            return list(map(_drawn, self._each(rows[index])))
        if not -len(rows) <= operator.index(index) < len(rows):
            raise IndexError(f"There is no parse {index}. They are counted from 0, and there are {len(rows):,}.")
        return _drawn(next(self._each([rows[index]])))

    def __iter__(self) -> Iterator[DrawnParse | Failure]:
        return map(_drawn, self._each(range(len(self))))

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'parse')}>"

    def _each(self, rows: Iterable[int], columns: Sequence[str] = SCHEMA.names) -> Iterator[JointParse | Failure]:
        if isinstance(self._table, StoredParses):
            return self._table.each(rows, columns)
        if isinstance(self._table, ListedParses):
            return map(self._table.parses.__getitem__, rows)
        assert isinstance(self._table, PackedParses)
        parts = (self._table.table.take(own) for own in chunked(rows, _ROWS_AT_ONCE))
        return chain.from_iterable(map(each_in_table, parts))


class Run(Parses):
    """One system's parses, with any gold for them. `open_run` makes one.

    In every table, `sentence` is the place of the row's parse, as in `run[sentence]`.
    """

    def __init__(self, name: str, system: Predictions, gold: Gold | None, inputs: ScoringInputs) -> None:
        super().__init__(system.parses)
        self.name = name
        self._system, self._gold, self._inputs = system, gold, inputs

    @property
    def gold(self) -> Parses | None:
        """The gold parses, in their own order, or None."""
        return None if self._gold is None else Parses(self._gold.parses)

    def sentences(self) -> pd.DataFrame:
        """A row for each sentence: its id, caption, image and error, and each figure that a filter has a range of."""
        return frames.sentence_frame(self._analysis)

    def words(self) -> pd.DataFrame:
        """A row for each word, with the fields of a filter's conditions. Those of the gold are empty without it."""
        return frames.word_frame(self._analysis)

    def nodes(self) -> pd.DataFrame:
        """A row for each node of the predicted scene graphs, with its own fields and those of its head word."""
        return frames.node_frame(self._analysis, self._each(range(len(self)), frames.NODE_COLUMNS))

    def spans(self) -> pd.DataFrame:
        """A row for each span that is right, missed or invented. There is none unless brackets are scored."""
        return frames.listed_frame(self._analysis, Unit.SPANS)

    def tuples(self) -> pd.DataFrame:
        """A row for each tuple that is right, missed or invented. There is none unless scene graphs are scored."""
        return frames.listed_frame(self._analysis, Unit.TUPLES)

    def plots(self) -> dict[str, DrawnPlot]:
        """The plots of the Errors page that apply to this run, by name."""
        return {name: plot for name in plot_names() if (plot := self._plot(name)).marks}

    def plot(self, name: str, *others: "Run") -> DrawnPlot:
        """One plot of the Errors page, such as `recall-both`. It draws itself, and has `table()` and `save(path)`.

        A plot of one series of bars gets a series for each of the `others`, under that run's `name`.
        """
        if not (plot := self._plot(name)).marks:
            own = ", ".join(self.plots()) or "none"
            raise VlparseError(f"{self.name} has nothing to show in the plot {name!r}. It has these: {own}.")
        plots, remarks = with_others({plot_name(name): plot}, self, others)
        if remarks:
            warnings.warn(" ".join(remarks), stacklevel=2)
        return plots[plot_name(name)]

    def __repr__(self) -> str:
        return f"<Run {self._summary}>"

    def _repr_html_(self) -> str:
        """The run's name, size and note, and its first captions. Nothing is scored, so it is quick for any run."""
        rows = []
        for place, one in enumerate(self[:_ROWS_SHOWN]):
            said = one.error if isinstance(one, Failure) else " ".join(one.tokens)
            cells = (str(place), "" if one.id is None else str(one.id), said)
            rows.append(svg.element("tr", *(_tag("td", cell, style="text-align:left") for cell in cells)))
        more = f"And {len(self) - len(rows):,} more." * (len(self) > len(rows))
        parts = (_tag("b", self._summary), _tag("p", self._system.note), svg.element("table", *rows), _tag("p", more))
        return svg.element("div", *parts, class_="tex2jax_ignore mathjax_ignore")  # Or two $ would make a formula.

    @property
    def _summary(self) -> str:
        return f"{self.name}: {counted(len(self), 'sentence')}, {'without' if self._gold is None else 'with'} gold"

    @cached_property
    def _analysis(self) -> Analysis:
        stored, gold = self._system.run, None if self._gold is None else self._gold.parses
        if stored is not None and isinstance(gold, ReferenceTrees):
            return OpenRun(stored, None, gold).analysis
        if stored is not None and (gold is None or gold is stored.gold_table):
            return OpenRun.of(stored).analysis
        return Analysis.in_memory(Pairing.of(gold, self._table), isinstance(gold, ReferenceTrees))

    def _plot(self, name: str) -> DrawnPlot:
        if self._gold is None:
            raise VlparseError(f"{self.name} has no gold to be scored against, so it has no plots. Give it gold.")
        stored = self._system.run
        is_own = stored is not None and stored.folder not in built_in_runs().values()
        notes = Notes.of(stored.folder.resolve().parent if stored is not None and is_own else _RUNS)
        return DrawnPlot.of(named_plot(self._analysis, name, notes.slices()))


def open_run(source: Source, gold: Source | None = None, name: str | None = None) -> Run:
    """Open a run by its folder or its name, a file of parses, or a list of them. `gold` replaces a run's own.

    A run's name is that of a folder in `runs/`, or of a built-in run such as `sample:synthetic-shipped`. With `name`,
    tables and plots call it so instead.
    """
    run = opened(source, gold, inputs := ScoringInputs(), name)
    warn_of(inputs.problems)
    return run


def opened(source: Source, gold: Source | None, inputs: ScoringInputs, name: str | None = None) -> Run:
    """The run of `open_run`. What is wrong with a file's sentences goes to `inputs`."""
    if (path := path_of(source)) and path.is_file():
        system = Predictions(_whole_file(path, inputs.problems, inputs.cycles), None)
    else:
        system = predictions_of(source, inputs, ranked=True)
    if gold is not None and (file := path_of(gold)) and file.is_file():
        truth: Gold | None = Gold(_whole_file(file, inputs.problems, None), dataset_note(file))
    else:
        truth = own_gold(source, system) if gold is None else gold_of(gold, inputs)
    run = Run(name or name_of(source), system, truth, inputs)
    return run if gold is None or truth is None else on_gold(run, truth)


def on_gold(run: Run, gold: Gold) -> Run:
    """The run with other gold. Brackets and triples that meet it only by their words take its order and its tokens."""
    parses = onto_gold(gold.parses, run._table, run._inputs.problems)
    return Run(run.name, run._system if parses is run._table else Predictions(parses, None), gold, run._inputs)


def with_others(
    plots: Mapping[str, DrawnPlot], run: Run, others: Sequence[Run]
) -> tuple[dict[str, DrawnPlot], list[str]]:
    """A run's plots by name, with the other runs beside it where there is room, and warnings of what differs."""
    if not all(isinstance(one, Run) for one in others):
        raise VlparseError("Give the other runs as `open_run` returns them.")
    if not others:
        return dict(plots), []
    runs = {one.name: on_gold(one, run._gold) if run._gold and one.gold is None else one for one in others}
    if len(runs := {run.name: run} | runs) <= len(others):
        raise VlparseError("Two of these runs have one name. Give each its own, with `open_run(…, name=NAME)`.")
    shared = on_shared_sentences([(name, one._analysis) for name, one in runs.items()])
    remarks = []
    for (name, one), (sentences, _) in zip(runs.items(), shared, strict=True):
        if len(sentences) < (size := len(one._analysis.with_gold)):
            remarks.append(f"{name} is plotted on {size:,} sentences, of which all runs share {len(sentences):,}.")
    joined = {
        name: DrawnPlot.of(side_by_side({title: one._plot(name) for title, one in runs.items()}))
        for name, plot in plots.items()
        if name == SLICES or (plot.kind == "bars" and len(plot.series) == 1)
    }
    if alone := [name for name in plots if name not in joined]:
        remarks.append(f"There is room for {run.name} alone in {', '.join(alone)}.")
    return {**plots, **joined}, remarks


def path_of(source: object) -> Path | None:
    """The path that a source names, or None if it is no name. A run in `runs/` may go by its own name."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser() if str(source).startswith("~/") else Path(source)
    return _RUNS / path if not os.path.lexists(path) and RUN.holds(_RUNS / path) else path


def name_of(source: object) -> str:
    """What a source is called in a table: a run's name, or a file's without its suffix."""
    if (path := path_of(source)) is None:
        return source.name if isinstance(source, Run) else "parses"
    return path.resolve().name if path.is_dir() else path.name if path.name.startswith(SAMPLE) else path.stem


def predictions_of(source: Source, inputs: ScoringInputs, ranked: bool) -> Predictions:
    """A source's parses. Of a file, only what scoring needs is kept."""
    if isinstance(source, Run):
        inputs.problems.extend(() if source._inputs is inputs else source._inputs.problems)
        return source._system
    if (path := path_of(source)) is None:
        return Predictions(_table_of(source), None)
    if not (os.path.lexists(path) or path.suffix or str(path).startswith(SAMPLE)):
        RUN.find(path.parent)  # It finishes replacing a run, if that was cut short.
        if not path.exists():
            known = [*(one.name for one in RUN.find(_RUNS)), *built_in_runs()]
            raise VlparseError(f"There is no run or file {path}. Give a path, or one of {', '.join(known[:12])}.")
    return inputs.predictions(path, ranked)


def own_gold(source: Source, system: Predictions) -> Gold | None:
    """The gold that a source brings with it, if any."""
    return source._gold if isinstance(source, Run) else system.own_gold()


def gold_of(source: Source, inputs: ScoringInputs) -> Gold:
    """The gold in a file or a list, or that of a run."""
    path = path_of(source)
    if not (isinstance(source, Run) or (path and (RUN.holds(path) or str(path) in built_in_runs()))):
        return inputs.gold(path) if path else Gold(_table_of(source), "")
    if not (gold := own_gold(source, predictions_of(source, inputs, ranked=False))):
        raise VlparseError(f"{name_of(source)} has no gold to lend. Give a run that has some, or a file of gold.")
    return gold


def _whole_file(path: Path, problems: list[str], cycles: list[str] | None) -> ListedParses:
    return ListedParses(list(with_present_photos(each_usable_parse(path, problems, cycles), path)))


def _table_of(source: Any) -> ParseTable:
    if isinstance(source, Parses):
        return source._table
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise VlparseError(f"Give a run, its name, a path or a list of parses, not a {type(source).__name__}.")
    parses = []
    for place, one in enumerate(source):
        with located(f"Parse {place}"):
            if not isinstance(one, JointParse | Failure | Mapping):
                raise VlparseError(f"It is a {type(one).__name__}. Give a parse, or a dict as in parses.jsonl.")
            parses.append(from_record(as_record(plain_record(one))) if isinstance(one, Mapping) else one)
    if not parses:
        raise VlparseError("The list holds no parse.")
    return ListedParses(parses)


def _drawn(parse: JointParse | Failure) -> DrawnParse | Failure:
    """The parse with its photo or, if that is lost, drawn without."""
    if isinstance(parse, DrawnParse | Failure):
        return parse
    try:
        return DrawnParse.of(parse, parse.image if parse.image and photo_path(parse.image).is_file() else None)
    except (VlparseError, OSError):
        return DrawnParse.of(parse, None)


def _tag(name: str, text: str, **attributes: str) -> str:
    return svg.element(name, svg.escaped(text), **attributes)
