"""The process of a job that the app started: `python -m vlparse_core.cli.job FOLDER`."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from vlparse_core import progress
from vlparse_core.errors import SOME_FAILED, STOPPED
from vlparse_core.store.job import Job

_EVERY = 0.5  # Seconds between notes of progress.


def run(job: Job) -> int:
    from vlparse_core.cli.main import main

    noted = ("", 0.0)

    def note(doing: str, done: int, total: int | None) -> None:
        nonlocal noted
        if doing != noted[0] or time.monotonic() - noted[1] > _EVERY:
            job.note_progress(doing, done, total)
            noted = doing, time.monotonic()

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
    own, status = Job.open(Path(sys.argv[1])), 1
    stops: list[int] = []

    def stop(number: int, _: object) -> None:
        """As Ctrl+C, so that drafts are tidied away. A library may turn that into another error, so it is noted too."""
        stops.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    try:
        with suppress(KeyboardInterrupt):
            status = run(own)
    finally:
        own.note_status(STOPPED if stops and status else status)
