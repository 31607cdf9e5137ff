"""Where the built-in data and the shipped weights are installed."""

from importlib.resources import files
from pathlib import Path

ASSETS = Path(str(files("vlparse_core.assets")))
CHECKPOINTS = Path(str(files("vlparse_core.checkpoints")))
