"""Makes the two built-in runs on the corpus of shapes again: `python scripts/synthetic_runs.py WORK`.

WORK keeps the corpus, the detector's features and the checkpoint, so a second call does not run the detector again.
"""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import typer

from vlparse_core.cli.main import commands
from vlparse_core.formats.photo import SAMPLE, synthetic_folder
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure, JointParse

TARGET = synthetic_folder()


def main(work: Path) -> None:
    corpus, model = work / "shapes", work / "trained-on-shapes"
    vlparse("data", "shapes", "--output", corpus, "--photos", 300, "--seed", 0)
    vlparse("features", corpus, "--split", "train", "--photos", 100, "--exact", "--no-patches")
    vlparse("train", corpus, "--photos", 100, "--epochs", 20, "--output", model, "--device", "cpu")
    shutil.rmtree(TARGET / "photos", ignore_errors=True)
    (TARGET / "photos").mkdir()
    for name, checkpoint, note in (
        ("shipped", "default", "The shipped model."),
        ("trained", model, "A model trained on 100 other pictures of shapes."),
    ):
        options = ("--checkpoint", checkpoint, "--note", note, "--candidates", 10, "--exact")
        vlparse("predict", corpus, "--split", "dev", "--output", work / name, *options)
        run = Run.open(work / name)
        record = {**run.checkpoint, "folder": None}  # WORK is no place on a user's machine.
        write_run(TARGET / name, bundled(run.parses()), bundled(run.gold()), checkpoint=record, note=run.note)


def vlparse(*arguments: object) -> None:
    if status := commands(list(map(str, arguments)), standalone_mode=False):
        raise typer.Exit(status)


def bundled(parses: Iterable[JointParse | Failure]) -> Iterator[JointParse]:
    """Copies each parse's photo into the assets, and names it so that it is found wherever those are installed."""
    for parse in parses:
        assert isinstance(parse, JointParse) and parse.image
        shutil.copy(parse.image, TARGET / "photos")
        yield replace(parse, image=SAMPLE + Path(parse.image).stem)


if __name__ == "__main__":
    typer.run(main)
