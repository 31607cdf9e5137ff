"""Trainings that have not ended: the log that each keeps beside its output, by which it can be watched."""

import json
import os
import platform
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, SupportsFloat

from safetensors import SafetensorError, safe_open

from vlparse_core.store.drafts import writing_file

_FORMAT, _VERSION = "vlparse training", 1
_LOG = re.compile(r"\.(?P<name>.+)\.unfinished\.json")
_STATE = re.compile(r"(?P<name>.+)\.unfinished(-\d+)?\.safetensors")
_POINTS, _POINTS_AN_EPOCH = 120, 40  # The most of the loss within epochs, over a whole training and over one.
_SILENCE = 15 * 60  # Seconds without a note, after which a training on another machine counts as stopped.


def state_metadata(path: Path) -> dict[str, str]:
    """A safetensors file's metadata, which is empty unless the file is whole."""
    try:
        with safe_open(path, "numpy") as file:
            return file.metadata() or {}
    except (SafetensorError, OSError):
        return {}


class TrainingLog:
    """Notes a training's curves as they grow. On leaving the block, a training that was cut short is noted as stopped.

    `record` has the settings, under the keys of a checkpoint's manifest. A note that cannot be written stops nothing.
    """

    def __init__(self, output: Path, epochs: int, record: Mapping[str, Any], features: Path | None = None) -> None:
        output = output.resolve()
        self._path, self._epochs = output.with_name(f".{output.name}.unfinished.json"), epochs
        earlier = _read_log(self._path)
        self._is_ours = bool(earlier) or not os.path.lexists(self._path)
        self._steps: list[list[float]] = earlier.get("steps", [])
        self._fields = {"format": _FORMAT, "version": _VERSION, **record, "epochs": epochs, "curves": []}
        self._fields |= {"features": features and str(features.resolve()), "machine": platform.node()}
        self._last = 0, 0.0  # The steps that were done at the last point, and their summed loss.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._write(process=None)

    def note_curve(self, curve: Sequence[Mapping[str, float]]) -> None:
        """Note the epochs that are done. Steps past them are from an attempt that was lost."""
        self._steps, self._last = [point for point in self._steps if point[0] <= len(curve)], (0, 0.0)
        self._write(curves=curve, process=os.getpid())

    def note_step(self, epoch: int, done: int, steps: int, loss: SupportsFloat) -> None:
        """Now and then, note the mean loss since the last point. `loss` is the sum over the epoch's `done` steps."""
        points = min(_POINTS // self._epochs, _POINTS_AN_EPOCH)
        if points > 1 and done * points // steps > (done - 1) * points // steps:
            (before, loss_before), self._last = self._last, (done, float(loss))
            self._steps.append([epoch + done / steps, (self._last[1] - loss_before) / (done - before)])
            self._write()

    def delete(self) -> None:
        if self._is_ours:
            self._path.unlink(missing_ok=True)

    def _write(self, **fields: Any) -> None:
        self._fields |= fields | {"steps": self._steps, "noted": time.time()}
        if self._is_ours:
            with suppress(OSError), writing_file(self._path) as draft:
                draft.write_text(json.dumps(self._fields), encoding="utf-8")


@dataclass(frozen=True)
class Training:
    """A training for `output` that is under way or was stopped, with the `files` that it keeps.

    `record` is as a checkpoint's, with the `steps` too: each a place in epochs, and the loss there. One that an earlier
    release left has only its `curves`.
    """

    output: Path
    files: tuple[Path, ...] = ()
    record: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_running(self) -> bool:
        import psutil  # On use, so that training runs without it.

        if not (pid := self.record.get("process")):
            return False
        if self.record["machine"] != platform.node():
            return time.time() - self.record["noted"] < _SILENCE
        with suppress(psutil.Error):
            process = psutil.Process(pid)  # A later process may have been given the same id.
            return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= self.record["noted"] + 1
        return False


def trainings_in(folder: Path) -> list[Training]:
    """The unfinished trainings whose outputs are to lie in a folder, the latest first."""
    found: dict[str, Training] = {}
    for path in sorted(folder.glob("*.unfinished*"), key=lambda path: path.suffix == ".json"):  # A log's word is last.
        if (named := _LOG.fullmatch(path.name)) and (record := _read_log(path)):
            pass
        elif not ((named := _STATE.fullmatch(path.name)) and (record := _read_state(path))):
            continue
        files = found[named["name"]].files if named["name"] in found else ()
        found[named["name"]] = Training(folder.resolve() / named["name"], (*files, path), record)
    return sorted(found.values(), key=lambda one: -one.record["noted"])


def _read_log(path: Path) -> dict[str, Any]:
    """A log's fields, or none if the file is not a whole log that this release can read."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        log = json.loads(path.read_bytes())
        if (log["format"], log["version"]) == (_FORMAT, _VERSION):
            steps = [[float(place), float(loss)] for place, loss in log["steps"]]
            numbers = {"noted": float(log["noted"]), "process": abs(int(log["process"] or 0))}
            return log | numbers | {"steps": steps, "curves": _curve(log["curves"]), "machine": log["machine"]}
    return {}


def _read_state(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        if "recipe" in (metadata := state_metadata(path)):
            return {"curves": _curve(json.loads(metadata["curve"])), "noted": path.stat().st_mtime}
    return {}


def _curve(rows: Any) -> list[dict[str, float]]:
    return [{name: float(row[name]) for name in ("epoch", *row)} for row in rows]
