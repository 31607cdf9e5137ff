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
from vlparse_core.store.photo_links import carried

JOBS, UPLOADS = ".jobs", ".uploads"  # Folders beside the results.
_RUNNER = "vlparse_core.cli.job"
_LOG, _PROCESS, _PROGRESS, _STATUS = "log.txt", "process.json", "progress.json", "status.json"
_STOP_TIMEOUT = 5  # Seconds for a job to tidy up, before it is killed.
_LOG_TAIL_BYTES = 20_000


class JobState(StrEnum):
    """How far a job has come, in the words that the Runs page shows."""

    RUNNING = "running"
    DONE = "done"
    PARTLY = "done, with problems"
    FAILED = "failed"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Job:
    """An open job folder.

    Each of `commands` is the arguments of one call of `vlparse`, and they run in turn until one fails.
    """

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
        commands = manifest["commands"]
        if not all(isinstance(one, list) and all(isinstance(word, str) for word in one) for one in commands):
            raise JOB.damaged(JOB.manifest(folder))
        return cls(folder, manifest["title"], manifest["commands"], Path(manifest["output"]))

    @property
    def state(self) -> JobState:
        """Whether the job is running, or else how it ended.

        A process that is gone and left no status was stopped, by a person or with its machine.
        """
        if self._process():
            return JobState.RUNNING
        status = self._read(_STATUS)
        known = {0: JobState.DONE, SOME_FAILED: JobState.PARTLY, STOPPED: JobState.STOPPED, None: JobState.STOPPED}
        return known.get(status, JobState.FAILED)

    @property
    def progress(self) -> tuple[str, int, int | None]:
        """The name of the present step, how many of its items are done, and their total if that is known."""
        doing, done, total = self._read(_PROGRESS) or ("Starting", 0, None)
        return doing, done, total

    @property
    def script(self) -> str:
        """The commands as a user would type them, one a line."""
        return "\n".join(shlex.join(["vlparse", *command]) for command in self.commands)

    @property
    def command(self) -> str:
        """The name of the last command, which is the one that writes the output."""
        return next((command[0] for command in reversed(self.commands) if command), "")

    @property
    def paths(self) -> list[Path]:
        """The files and folders that the job reads or writes."""
        values = (Path(_flag_and_value(word)[1]) for command in self.commands for word in command)
        return [self.output, *(path for path in values if path.is_absolute())]

    def follow(self, old: Path, new: Path) -> None:
        """Point the job at a folder that was renamed, if it reads or wrote that."""
        if any(path.is_relative_to(old) for path in self.paths):
            with JOB.changing(self.folder) as manifest:
                parted = (map(_flag_and_value, command) for command in self.commands)
                manifest["commands"] = [[flag + carried(value, old, new) for flag, value in one] for one in parted]
                if self.output == old:
                    manifest |= {"output": str(new), "title": self.title.removesuffix(old.name) + new.name}

    def log(self) -> str:
        """The last part of what the job has printed."""
        path = self.folder / _LOG
        return path.read_bytes()[-_LOG_TAIL_BYTES:].decode(errors="replace") if path.exists() else ""

    def outcome(self) -> str:
        """The log's last message and, if a list stands indented beneath that, its first entry."""
        lines = self.log().strip().splitlines() or [""]
        last = max((index for index, line in enumerate(lines) if not line.startswith(" ")), default=0)
        return " ".join(line.strip() for line in lines[last : last + 2])

    def start(self) -> None:
        """Start the job's process. If the job has run before, its commands resume."""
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
        """Ask the job's process to end, and kill it if it does not."""
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                for stubborn in psutil.wait_procs([process], _STOP_TIMEOUT)[1]:
                    stubborn.kill()
                    psutil.wait_procs([stubborn], _STOP_TIMEOUT)

    def note_progress(self, doing: str, done: int, total: int | None) -> None:
        with suppress(PermissionError):  # Windows replaces no file that a page is reading. The next note will do.
            self._write(_PROGRESS, (doing, done, total))

    def note_status(self, status: int) -> None:
        self._write(_STATUS, status)

    def _process(self) -> psutil.Process | None:
        """The job's process, if it is running.

        The system may have given its id to another process since, so the command line must name this job.
        """
        if pid := self._read(_PROCESS):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                return process if process.cmdline()[-2:] == [_RUNNER, str(self.folder)] else None
        return None

    def _read(self, name: str) -> Any:
        with suppress(OSError, ValueError):  # A machine that lost power may leave the file empty.
            return json.loads((self.folder / name).read_bytes())

    def _write(self, name: str, value: object) -> None:
        with writing_file(self.folder / name) as draft:
            draft.write_text(json.dumps(value), encoding="utf-8")


def _flag_and_value(word: str) -> tuple[str, str]:
    """An argument's `--flag=`, which may be empty, and the rest."""
    flag, equals, value = word.partition("=")
    return (flag + equals, value) if word.startswith("--") else ("", word)


def jobs_in(parent: Path) -> list[Job]:
    """The jobs in a folder, newest first. A damaged one is passed over."""
    jobs = []
    for folder in JOB.find(parent.resolve()):
        with suppress(VlparseError):
            jobs.append(Job.open(folder))
    return jobs
