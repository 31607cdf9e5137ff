"""Where the app finds its own files, and what `vlparse app` told it."""

import os
from importlib.resources import files
from pathlib import Path

ASSETS = Path(str(files("vlparse_app.assets")))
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


def is_demo() -> bool:
    return bool(os.environ.get("VLPARSE_DEMO"))


def device() -> str:
    return os.environ.get("VLPARSE_DEVICE", "auto")
