"""Runs as rows of a table, and one run's settings."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from vlparse_core.store.run import Run

_PARTS = {"config": "Model", "training": "Training", "extractor": "Extractor"}
_DIGESTS = ("stamp", "data", "nouns", "hub_sha256")


def run_table(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A table of these runs, with a row for each."""
    rows = [
        {
            "Run": name,
            "Sentences": len(run),
            "Gold": "yes" if run.has_gold else "no",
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
