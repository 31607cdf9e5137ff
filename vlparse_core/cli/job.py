"""The process of a job that the app started: `python -m vlparse_core.cli.job FOLDER`."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from vlparse_core import progress
from vlparse_core.errors import SOME_FAILED, STOPPED
from vlparse_core.inference.outside.code import NO_CODE
from vlparse_core.store.job import Job

_PROGRESS_INTERVAL = 0.5  # Seconds between notes of progress.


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
            main(list(command))
        except SystemExit as end:
            if end.code not in (None, 0, SOME_FAILED):
                return int(end.code or 1)
            worst = max(worst, int(end.code or 0))
    return worst


if __name__ == "__main__":
    os.environ[NO_CODE] = "1"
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
