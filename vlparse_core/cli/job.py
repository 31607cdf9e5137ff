"""The process of a job that the app started: `python -m vlparse_core.cli.job FOLDER`."""

import hashlib
import json
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vlparse_core import progress
from vlparse_core.errors import SOME_FAILED, STOPPED, VlparseError
from vlparse_core.inference.outside.code import NO_CODE, full_name
from vlparse_core.store.job import Job

_PROGRESS_INTERVAL = 0.5  # Seconds between notes of progress.
_STAND_IN = "outside-model-"


def stand_in(model: str) -> str:
    """What a job holds in place of an outside model's name. It names no code, and only tells the model from others."""
    return _STAND_IN + hashlib.sha256(os.fsencode(full_name(model))).hexdigest()[:12]


def model_behind(command: Sequence[str], models: Sequence[str]) -> str | None:
    """The one of `models` whose stand-in is the command's checkpoint, if it has a stand-in."""
    if not any(word.startswith(f"--checkpoint={_STAND_IN}") for word in command):
        return None
    if model := next((one for one in models if f"--checkpoint={stand_in(one)}" in command), None):
        return model
    raise VlparseError("This job needs an outside model that the app was not started with.")


def with_model(command: Sequence[str], model: str | None) -> list[str]:
    """The command with the model's name in place of its stand-in."""
    held = model and f"--checkpoint={stand_in(model)}"
    return [f"--checkpoint={model}" if word == held else word for word in command]


def run(job: Job) -> int:
    """Run the job's commands in turn until one fails, and return the exit status."""
    from vlparse_core.cli.main import main

    last_note = ("", 0.0)

    def note(doing: str, done: int, total: int | None) -> None:
        nonlocal last_note
        if doing != last_note[0] or time.monotonic() - last_note[1] > _PROGRESS_INTERVAL:
            job.note_progress(doing, done, total)
            last_note = doing, time.monotonic()

    progress.listeners.append(note)
    worst = 0
    for command in job.commands:
        try:
            model = model_behind(command, json.loads(os.environ.get("VLPARSE_OUTSIDE_MODELS", "[]")))
            os.environ[NO_CODE] = model or "1"
            main(with_model(command, model))
        except VlparseError as error:
            progress.console.print(f"Error: {error}")
            return 1
        except SystemExit as end:
            if end.code not in (None, 0, SOME_FAILED):
                return int(end.code or 1)
            worst = max(worst, int(end.code or 0))
    return worst


if __name__ == "__main__":
    this_job, status = Job.open(Path(sys.argv[1])), 1
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        """Stop as Ctrl+C does, so that drafts are tidied away."""
        stops.append(number)  # Noted too, since a library may turn the interruption into another error.
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    try:
        with suppress(KeyboardInterrupt):
            status = run(this_job)
    finally:
        this_job.note_status(STOPPED if stops and status else status)
