"""Runs, checkpoints and datasets as rows of tables, and one checkpoint's settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from vlparse_core.analysis.indexing import is_small, stored_analysis
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.metrics import METRICS, metric
from vlparse_core.evaluation.scorecard import scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import CHECKPOINT, checkpoints, how_made
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.photo_links import split_name
from vlparse_core.store.run import Run
from vlparse_core.store.training import Training, trainings_in

_PARTS = {"config": "Model", "training": "Training", "extractor": "Extractor"}
_DIGESTS = ("stamp", "data", "nouns", "hub_sha256")


def headline_scores(run: Run) -> dict[str, float] | None:
    """A run's main percentages by title, or None for a large run that has no index yet, which is not made for this.

    A run that cannot be scored has none, and says why when it is opened.
    """
    parses, gold = run.parse_table, run.gold_table
    try:
        if not run.has_gold:
            return {}
        if is_small(parses, gold):
            card = scorecard_of(Scoring.of(Pairing.of(gold, parses)))
        elif stored_analysis(parses, gold):
            card = OpenRun.of(run).dashboard.scores
        else:
            return None
    except VlparseError:
        return {}
    return {
        title: round(card.measured[name].percent or 0, 1)
        for name, title in _headlines().items()
        if name in card.measured
    }


def _headlines() -> dict[str, str]:
    """The titles of the metrics that the list of runs has room for, by name. Those of one type of word are left out."""
    kept = (name for name in METRICS if name == "all" or not (metric(name).is_detail or metric(name).short_title))
    return {name: metric(name).short_title or metric(name).title for name in kept}


def run_table(runs: Mapping[str, Run], scores: Mapping[str, Mapping[str, float]] | None = None) -> pd.DataFrame:
    """A table of these runs, with a row for each. `scores` are any runs' `headline_scores`, by name."""
    scores = scores or {}
    titles = [title for title in _headlines().values() if any(title in own for own in scores.values())]
    rows = [
        {
            "Run": name,
            "Sentences": len(run),
            "Gold": "yes" if run.has_gold else "no",
            **{title: scores.get(name, {}).get(title, nan) for title in titles},
            "Checkpoint": run.checkpoint.get("name", "imported"),
            "Seed": str((run.checkpoint.get("training") or {}).get("seed", "")),
            "Written": _when(run.written),
            "Note": run.note,
        }
        for name, run in runs.items()
    ]
    return pd.DataFrame(rows)


def settings_table(checkpoint: Mapping[str, Any]) -> pd.DataFrame:
    """A checkpoint's settings as a table, without the digests, which tell a reader nothing."""
    rows = [
        (title, name, str(value).lower() if isinstance(value, bool) else str(value))
        for part, title in _PARTS.items()
        for name, value in (checkpoint.get(part) or {}).items()
        if name not in _DIGESTS
    ]
    return pd.DataFrame(rows, columns=["Part", "Setting", "Value"])


@dataclass(frozen=True)
class ListedCheckpoint:
    """A checkpoint, or one that is yet to be written, with its settings and curves or the `error` in reading them."""

    folder: Path
    state: str
    record: Mapping[str, Any] = field(default_factory=dict)
    written: float | None = None
    training: Training | None = None
    is_training: bool = False
    error: str = ""


def listed_checkpoints(folder: Path, coming: Iterable[Path] = ()) -> dict[str, ListedCheckpoint]:
    """The unfinished trainings, the checkpoints in a folder and then the shipped ones, by name.

    `coming` are the outputs of the jobs that are running, which may not have begun to train.
    """
    whole = {name: _listed(one) for name, one in checkpoints(folder).items()}
    trainings, jobs = {one.output: one for one in trainings_in(folder)}, list(coming)
    unfinished: dict[str, ListedCheckpoint] = {}
    for output in dict.fromkeys([*jobs, *trainings]):
        name = f"{output.name} (unfinished)" if output.name in whole else output.name
        if not (training := trainings.get(output)):
            unfinished |= {} if output.exists() else {name: ListedCheckpoint(output, "preparing", is_training=True)}
            continue
        record, is_training = training.record, training.is_running or output in jobs
        of = f" of {record['epochs']}" if "epochs" in record else ""
        state = f"{'training' if is_training else 'stopped'} in epoch {len(record['curves']) + 1}{of}"
        unfinished[name] = ListedCheckpoint(output, state, record, record["noted"], training, is_training)
    return unfinished | dict(sorted(whole.items(), key=lambda named: named[1].state == "shipped"))


def _listed(folder: Path) -> ListedCheckpoint:
    try:
        record = how_made(folder)
    except VlparseError as error:
        return ListedCheckpoint(folder, "damaged", error=str(error))
    if folder.parent == CHECKPOINTS:
        return ListedCheckpoint(folder, "shipped", record)
    return ListedCheckpoint(folder, "trained", record, CHECKPOINT.manifest(folder).stat().st_mtime)


def checkpoint_table(listed: Mapping[str, ListedCheckpoint]) -> pd.DataFrame:
    """A table of these checkpoints, with the settings that most often tell them apart."""
    rows = []
    for name, one in listed.items():
        settings = (one.record.get("training") or {}) | (one.record.get("config") or {})
        shown = ("grammar", "matching", "language", "captions", "photos", "epochs", "seed")
        cells = {key.capitalize(): str(settings.get(key, "")) for key in shown}
        rows.append({"Name": name, "State": one.state, **cells, "Written": _when(one.written) if one.written else ""})
    return pd.DataFrame(rows)


def dataset_table(folders: Mapping[str, Path]) -> pd.DataFrame:
    """A table of these datasets, with a row for each."""
    rows = []
    for name, folder in folders.items():
        try:
            dataset = Dataset.open(folder)
            cells = {
                "Language": dataset.language,
                "Captions": ", ".join(f"{count:,} {split}" for split, count in dataset.sizes().items()),
                "Gold": ", ".join(filter(dataset.gold_file, dataset.splits)) or "none",
            }
        except VlparseError:
            cells = {"Language": "", "Captions": "damaged", "Gold": ""}
        rows.append({"Dataset": name, **cells, "Written": _when(DATASET.manifest(folder).stat().st_mtime)})
    return pd.DataFrame(rows)


def first_captions(dataset: Dataset, most: int = 3) -> pd.DataFrame:
    """A table of the first captions of each split."""
    rows = [
        (split, str(pair.id), split_name(pair.image or "")[1], " ".join(pair.tokens or ()))
        for split in dataset.splits
        for pair in islice(dataset.each_pair(split), most)
    ]
    return pd.DataFrame(rows, columns=["Split", "Id", "Photo", "Caption"])


def _when(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
