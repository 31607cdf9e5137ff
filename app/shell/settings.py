"""Where the app finds its own files, and what `vlparse app` told it."""

import json
import os
from pathlib import Path

from vlparse_core.shipped import ASSETS

BUILT_IN_RUN = ASSETS / "samples"
SAMPLE_CAPTIONS = ASSETS / "samples.jsonl"


def runs_folder() -> Path:
    return Path(os.environ.get("VLPARSE_RUNS", "runs"))


def refinements_folder() -> Path:
    return Path(os.environ.get("VLPARSE_REFINEMENTS", "refinements"))


def datasets_folder() -> Path:
    return Path(os.environ.get("VLPARSE_DATASETS", "data"))


def models_folder() -> Path:
    return Path(os.environ.get("VLPARSE_MODELS", "models"))


def outside_models() -> list[str]:
    """The names that `--model` gave. The app imports no other code."""
    return json.loads(os.environ.get("VLPARSE_OUTSIDE_MODELS", "[]"))


def is_demo() -> bool:
    return bool(os.environ.get("VLPARSE_DEMO"))


def device() -> str:
    return os.environ.get("VLPARSE_DEVICE", "auto")
