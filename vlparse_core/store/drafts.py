"""Drafts: a file or a folder is written beside its place, under a hidden name, and takes the place once it is whole."""

import glob
import os
import platform
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vlparse_core.errors import VlparseError

_MACHINE = f"{zlib.crc32(platform.node().encode()):x}"
_REPLACED = ".old"


@contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """Yield a draft file that takes `path`'s place when the block succeeds."""
    if path.is_dir():
        raise VlparseError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a terminal cannot be replaced, only written to.
        yield path
        return
    draft = _new_draft(path := path.resolve())
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft folder that takes `folder`'s place when the block succeeds."""
    finish_replacing(folder := folder.resolve())
    draft = _new_draft(folder)
    old = draft.with_name(draft.name + _REPLACED)
    try:
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rename(old)
        else:
            draft.rename(folder)
    finally:
        _move_in(old)
        _remove(draft)
        if folder.exists():
            _remove(old)


def finish_replacing(folder: Path) -> None:
    """Folders change places in two steps. This takes the second, for a writer that was killed between them."""
    if not folder.exists():
        for old in folder.parent.glob(f".{glob.escape(folder.name)}.*{_REPLACED}"):
            _move_in(old)


def finish_replacing_in(parent: Path) -> None:
    for old in parent.glob(f".*{_REPLACED}"):
        _move_in(old)


def _move_in(old: Path) -> None:
    """A folder steps aside only for a draft that is whole. Anybody may move that in, and the first does."""
    if (name := _parts(old.name)) and old.exists() and not (place := old.with_name(name["place"])).exists():
        with suppress(FileNotFoundError):
            old.with_suffix("").rename(place)


def _new_draft(path: Path) -> Path:
    """The name says who writes it, so that the next writer can clear away what a killed one left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.glob(f".{glob.escape(path.name)}.{_MACHINE}-*"):
        if (name := _parts(other.name)) and not _is_running(int(name["process"])):
            _remove(other)
    return path.with_name(f".{path.name}.{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:8]}")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _parts(name: str) -> re.Match[str] | None:
    return re.fullmatch(rf"\.(?P<place>.+)\.[0-9a-f]+-(?P<process>[0-9]+)-[0-9a-f]{{8}}(\{_REPLACED})?", name)


def _is_running(process: int) -> bool:
    import psutil  # On use, so that training runs without it.

    return psutil.pid_exists(process)
