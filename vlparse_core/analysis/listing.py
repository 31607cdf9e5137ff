"""Runs as rows of a table, and one run's settings."""

from collections.abc import Mapping
from datetime import datetime
from math import nan
from typing import Any

import pandas as pd

from vlparse_core.analysis.indexing import is_small, stored_analysis
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.metrics import METRICS, metric
from vlparse_core.evaluation.scorecard import scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.store.run import Run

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
            "Written": f"{datetime.fromtimestamp(run.written):%Y-%m-%d %H:%M}",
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
