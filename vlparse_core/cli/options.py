"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.training.recipe import PRESETS

DatasetFolder = Annotated[Path, Argument(help="A folder made by `vlparse data`.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Checkpoint = Annotated[
    str, Option(help="A shipped checkpoint's name, a folder made by `vlparse train`, or your own FILE.py:MyParser.")
]
Features = Annotated[Path | None, Option(help="The feature cache.", show_default="DATASET/features")]
Photos = Annotated[int | None, Option(min=1, help="Use only the split's first N photos.", show_default="all")]
Model = Annotated[
    str | None,
    Option(help=f"One of {', '.join(PRESETS)}.", show_default="default, or induced where no tags can be had"),
]
Config = Annotated[Path | None, Option(help="A TOML file of settings. Flags have the last word.")]
Exact = Annotated[bool, Option("--exact", help="Keep to float32, with no TF32: slower, but alike on every machine.")]
NoScore = Annotated[bool, Option("--no-score", help="Leave out each pair's score, and SigLIP, which it needs.")]
Rounds = Annotated[int, Option("--rounds", "-S", help="Rounds of split and merge.")]
Smoothing = Annotated[
    float, Option("-k", help="Words counted fewer times give half their mass to others of their class.")
]
Pruning = Annotated[float, Option("-t", help="Rules of a lower probability are pruned.")]
NBest = Annotated[int, Option(help="Parses of each description, for EM to choose among.")]
Across = Annotated[bool, Option("--across", help="Also merge symbols across Treebank categories.")]
