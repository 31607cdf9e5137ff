"""Job folders: commands that run in a process of their own, which outlives the page and the server that began it."""

import json
import os
import shlex
import subprocess
import sys
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import psutil

from vlparse_core.errors import SOME_FAILED, STOPPED, VlparseError
from vlparse_core.store.drafts import writing_file
from vlparse_core.store.kinds import JOB

_RUNNER = "vlparse_core.cli.job"
_LOG, _PROCESS, _PROGRESS, _STATUS = "log.txt", "process.json", "progress.json", "status.json"
_PATIENCE = 5  # Seconds for a job to tidy up, before it is killed.
_SHOWN_BYTES = 20_000


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    PARTLY = "done, with problems"
    FAILED = "failed"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Job:
    """Each of `commands` is the arguments of one call of `vlparse`. They run in turn, until one fails."""

    folder: Path
    title: str
    commands: Sequence[Sequence[str]]
    output: Path

    @classmethod
    def create(cls, parent: Path, title: str, commands: Sequence[Sequence[str]], output: Path) -> "Job":
        folder = parent.resolve() / uuid.uuid4().hex[:12]
        with JOB.writing(folder, {"title": title, "commands": commands, "output": str(output)}):
            pass
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> "Job":
        manifest = JOB.read(folder)
        if not all(isinstance(command, list) for command in manifest["commands"]):
            raise JOB.damaged(JOB.manifest(folder))
        return cls(folder, manifest["title"], manifest["commands"], Path(manifest["output"]))

    @property
    def state(self) -> State:
        """A process that is gone and left no status was stopped, by a person or with its machine."""
        if self._process():
            return State.RUNNING
        status = self._read(_STATUS)
        known = {0: State.DONE, SOME_FAILED: State.PARTLY, STOPPED: State.STOPPED, None: State.STOPPED}
        return known.get(status, State.FAILED)

    @property
    def progress(self) -> tuple[str, int, int | None]:
        """What it is doing, how many of that are done, and of how many."""
        doing, done, total = self._read(_PROGRESS) or ("Starting", 0, None)
        return doing, done, total

    @property
    def script(self) -> str:
        return "\n".join(shlex.join(["vlparse", *command]) for command in self.commands)

    def log(self) -> str:
        """Its end."""
        path = self.folder / _LOG
        return path.read_bytes()[-_SHOWN_BYTES:].decode(errors="replace") if path.exists() else ""

    def outcome(self) -> str:
        """The log's last message and, if a list stands indented beneath that, its first entry."""
        lines = self.log().strip().splitlines() or [""]
        last = max((place for place, line in enumerate(lines) if not line.startswith(" ")), default=0)
        return " ".join(line.strip() for line in lines[last : last + 2])

    def start(self) -> None:
        """Or start again: the commands resume."""
        if self._process():
            raise VlparseError(f"{self.title} is running already.")
        for name in (_STATUS, _PROGRESS):
            (self.folder / name).unlink(missing_ok=True)
        with (self.folder / _LOG).open("ab") as log:
            process = psutil.Popen(
                [sys.executable, "-P", "-u", "-m", _RUNNER, str(self.folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # The same for Windows: its own console.
            )
        self._write(_PROCESS, process.pid)
        while process.poll() is None and not self._process():  # Its command line is empty for a moment.
            time.sleep(0.005)

    def stop(self) -> None:
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                for stubborn in psutil.wait_procs([process], _PATIENCE)[1]:
                    stubborn.kill()
                    psutil.wait_procs([stubborn], _PATIENCE)

    def note_progress(self, doing: str, done: int, total: int | None) -> None:
        with suppress(PermissionError):  # Windows replaces no file that a page is reading. The next note will do.
            self._write(_PROGRESS, (doing, done, total))

    def note_status(self, status: int) -> None:
        self._write(_STATUS, status)

    def _process(self) -> psutil.Process | None:
        """The system may have given the number to another process since, so the command line must name this job."""
        if number := self._read(_PROCESS):
            with suppress(psutil.Error):
                process = psutil.Process(number)
                return process if process.cmdline()[-2:] == [_RUNNER, str(self.folder)] else None
        return None

    def _read(self, name: str) -> Any:
        with suppress(OSError, ValueError):  # A machine that lost power may leave the file empty.
            return json.loads((self.folder / name).read_bytes())

    def _write(self, name: str, value: object) -> None:
        with writing_file(self.folder / name) as draft:
            draft.write_text(json.dumps(value), encoding="utf-8")


def jobs_in(parent: Path) -> list[Job]:
    """Newest first."""
    return [Job.open(folder) for folder in JOB.find(parent.resolve())]
