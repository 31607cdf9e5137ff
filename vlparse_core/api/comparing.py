"""Naming and scoring the systems of a table, as `vlparse compare` does."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
from vlparse_core.analysis.system_tables import format_of, system_frame, table_file, table_text
from vlparse_core.api.failures import warn_of
from vlparse_core.api.runs import Parses, Source, gold_of, name_of, own_gold, path_of, predictions_of
from vlparse_core.errors import VlparseError, located
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.evaluation.systems import PHRASE_TITLES, SystemTable, metric_titles, system_table
from vlparse_core.formats.text import folded
from vlparse_core.store.outputs import OutputFile
from vlparse_core.store.predictions import built_in_runs

Systems: TypeAlias = Source | Sequence[Source] | Mapping[str, Source | Sequence[Source]]
Named: TypeAlias = dict[str, list[Source]]  # Each system's runs, by its name.


def compare(
    *systems: Systems,
    gold: Source | None = None,
    metrics: str | Sequence[str] = (),
    against: str | None = None,
    phrases: bool = False,
    output: str | Path | None = None,
    digits: int = 1,
    seed: int = 0,
) -> pd.DataFrame:
    """A DataFrame with a row for each system and a column for each metric, in percent.

    Each system is what `evaluate` takes. A dict names them, and a list of runs under one name are its seeds, whose
    deviation is in `METRIC_sd`. With `against`, a system's name, `METRIC_p` has each other system's p-value.

    `output` also writes the table as `vlparse compare` does, to a `.tex`, `.csv`, `.json` or `.txt`. A warning says
    where the runs do not cover the same sentences.
    """
    named, inputs = named_systems(systems), ScoringInputs()
    kind = format_of(None, path := None if output is None else Path(output))
    file = output_file(path, named, gold) if path else None
    table = scored_table(named, gold, inputs, metrics=metrics, against=against, phrases=phrases, seed=seed)
    warn_of(inputs.problems)
    if table.warnings:
        warnings.warn(" ".join(table.warnings), stacklevel=2)
    if file:
        write_table(file, table_text(table, kind, digits))
    return system_frame(table)


def named_systems(systems: Iterable[Systems]) -> Named:
    """The systems by name. Runs that were given one name are seeds, and any other run is a system of its own."""
    given = [pair for one in systems for pair in _with_names(one)]
    if len(given) < 2:
        raise VlparseError("Give two runs or more to compare. `evaluate` scores one.")
    taken = {name for name, _ in given if name}
    counts = Counter([*taken, *(name_of(run) for name, run in given if not name)])
    named: Named = {}
    for name, run in given:
        if not name:
            stem = name = name_of(run) if counts[name_of(run)] == 1 else str(path_of(run) or name_of(run))
            number = 1
            while name in named or name in taken:
                name = f"{stem} ({(number := number + 1)})"
        elif (path := path_of(run)) and any(_is_same(path, path_of(one)) for one in named.get(name, ())):
            raise VlparseError(f"{path} is given twice as a seed of {name}. Give each seed once.")
        named.setdefault(name, []).append(run)
    return named


def split_name(text: str) -> tuple[str, str]:
    """The name and the run of `NAME=RUN`. A path that exists has no name, and so may hold `=` itself."""
    if "=" not in text or _runs_at(text):
        return "", text
    splits = [(text[:place], text[place + 1 :]) for place, sign in enumerate(text) if sign == "="]
    name, run = next((one for one in splits if one[1] and _runs_at(one[1])), splits[-1])
    if not (name.strip() and run):
        raise VlparseError(f"{text!r} is not NAME=RUN. Write such as Ours=runs/seed-0.")
    return name, run


def scored_table(
    named: Named,
    gold: Source | None,
    inputs: ScoringInputs,
    *,
    metrics: str | Sequence[str],
    against: str | None,
    phrases: bool,
    seed: int,
) -> SystemTable:
    """Score every run: on `gold`, or else on its own or, with none, on that of the first run that has any."""
    asked, rival = _metric_keys(metrics), None if against is None else _row(against, named)
    phrases = phrases or any(name in PHRASE_TITLES for name in asked)
    given = None if gold is None else gold_of(gold, inputs)
    read = [(name, run, predictions_of(run, inputs, phrases)) for name, runs in named.items() for run in runs]
    golds = [given or own_gold(run, system) for _, run, system in read]
    if not (lent := next(filter(None, golds), None)):
        raise VlparseError("None of these has gold of its own. Give --gold FILE.")
    systems: dict[str, dict[str, Scoring]] = {name: {} for name in named}
    for (name, run, system), own in zip(read, golds, strict=True):
        label = name if len(named[name]) == 1 else f"{name} ({path_of(run) or f'run {len(systems[name]) + 1}'})"
        with located(label), inputs.joining(own or lent, system):
            systems[name][label] = scoring_of(system, own or lent, phrases=phrases)
    table = system_table(systems, asked, rival, phrases, seed)
    notes = dict.fromkeys(f"{name}: {system.note}" for name, _, system in read if system.note)
    of_gold = [given.note] if given and not any(given.note in note for note in ("", *notes)) else []
    return replace(table, remarks=[*table.remarks, *inputs.remarks, *notes, *of_gold])


def output_file(path: Path, named: Named, gold: Source | None) -> OutputFile:
    """The file to write the table to, which is refused at once if that would lose anything."""
    sources = [gold, *(run for runs in named.values() for run in runs)]
    return table_file(path, list(filter(None, map(path_of, sources))))


def write_table(file: OutputFile, text: str) -> None:
    with file.writing() as draft:
        draft.write_bytes(text.encode())  # So that CSV's line ends stay as they are.


def _with_names(given: Any) -> Iterator[tuple[str, Source]]:
    """Each run of one argument, with the name that it was given, or an empty one."""
    if isinstance(given, Mapping):
        for name, runs in given.items():
            if not (str(name).strip() and (seeds := list(_each_run(runs)))):
                raise VlparseError(f"Give each system a name and at least one run, which {name!r} lacks.")
            yield from ((" ".join(str(name).split()), run) for run in seeds)
    elif isinstance(given, str):
        name, text = split_name(given)
        yield from ((" ".join(name.split()), run) for run in _each_run(text))
    elif _holds_runs(given):
        yield from (pair for one in given for pair in _with_names(one))
    else:
        yield "", given


def _each_run(given: Any) -> Iterator[Source]:
    if isinstance(given, str):
        yield from _runs_at(given) or [given]
    elif _holds_runs(given):
        yield from (run for one in given for run in _each_run(one))
    else:
        yield given


def _holds_runs(given: object) -> bool:
    """Whether this is a list of runs, and no list of parses."""
    kinds = (str, os.PathLike, Parses, list, tuple)
    return isinstance(given, list | tuple) and all(isinstance(one, kinds) for one in given)


def _runs_at(text: str) -> list[str]:
    """The runs or files that a text names: itself, or those that match it as a pattern such as `runs/seed-*`."""
    if text in built_in_runs() or os.path.lexists(path_of(text) or text):
        return [text]
    return sorted(glob(text))  # noqa: PTH207  # Path.glob takes no absolute pattern.


def _is_same(path: Path, other: Path | None) -> bool:
    return other is not None and path.resolve() == other.resolve()


def _metric_keys(asked: str | Sequence[str]) -> list[str]:
    """The keys of metrics that are given by key or by title, in any letter case, and perhaps joined by commas."""
    titles = metric_titles()
    keys = {folded(title): key for key, title in titles.items()} | {folded(key): key for key in titles}
    texts = [asked] if isinstance(asked, str) else asked
    names = [name.strip() for text in texts for name in ([text] if folded(text) in keys else text.split(","))]
    if unknown := [name for name in names if name and folded(name) not in keys]:
        raise VlparseError(f"There is no metric {unknown[0]!r}. Choose from {', '.join(titles)}.")
    return [keys[folded(name)] for name in names if name]


def _row(against: str, named: Named) -> str:
    """The name of the system that `against` stands for: its own name, or one of its runs."""
    if against in named:
        return against
    path = path_of(against)
    for name, runs in named.items():
        if any(run is against or (path and _is_same(path, path_of(run))) for run in runs):
            return name
    raise VlparseError(f"There is no system {against!r} to test against. Choose from {', '.join(named)}.")
