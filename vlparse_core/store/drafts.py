"""Atomic writes: a file or a folder is written as a hidden draft, which takes its place once it is whole.

A folder that exists is never swapped for another, since a shell may stand in it and the user's files may lie in it.
The draft's files move into it one by one. Whoever next opens the folder moves in what a killed writer left.
"""

import glob
import json
import os
import platform
import re
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from vlparse_core.errors import VlparseError

_MACHINE = f"{zlib.crc32(platform.node().encode()):x}"
_INSIDE = "vlparse"  # What a draft inside its folder is named after.
_INCOMING, _LOCK = ".vlparse-incoming", ".vlparse-lock"  # A whole draft, and the lock for moving it in.
_OUTDATED = ".outdated.json"  # In a whole draft: the names that it removes from its folder.
_OLD_SUFFIX = ".old"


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
def writing_folder(folder: Path, outdated: Callable[[Path], Iterable[str]] = lambda draft: ()) -> Iterator[Path]:
    """Yield a draft folder whose files become `folder`'s when the block succeeds.

    If `folder` exists by then, `outdated` is given the draft while other writers wait. It returns the names to remove
    from `folder`, or refuses by raising.
    """
    finish_replacing(folder := folder.resolve())
    _clear_killed_drafts(folder)
    draft = _new_draft(folder / _INSIDE if folder.exists() else folder)
    try:
        draft.mkdir()
        yield draft
        if not _try_rename(draft, folder):
            with locked(folder):
                (draft / _OUTDATED).write_text(json.dumps(list(outdated(draft))), encoding="utf-8")
                draft.rename(folder / _INCOMING)
                _move_in(folder)
    finally:
        _remove(draft)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out of a folder, which is whole when the block starts."""
    with FileLock(folder / _LOCK):
        try:
            _move_in(folder)
            yield
        finally:
            with suppress(OSError):  # Windows deletes no open file, and there the lock does so itself.
                (folder / _LOCK).unlink()


def write_target(path: Path) -> Path:
    """The path that writing to `path` would replace.

    `new/../name` does not exist without `new`, yet it means `name`.
    """
    return path.resolve() if ".." in path.parts and not path.exists() else path


def is_vacant(folder: Path) -> bool:
    """Whether nothing is there, or only a folder that holds nothing but drafts."""
    finish_replacing(folder := write_target(folder))
    if not folder.is_dir():
        return not folder.exists()
    return all(entry.name == _LOCK or _parse_draft_name(entry.name) for entry in folder.iterdir())


def lies_in(folder: Path, name: str) -> bool:
    """Whether a relative name stays in the folder, with no link and no `..` on its way."""
    parts = Path(name).parts
    is_plain = bool(parts) and ".." not in parts and not Path(name).anchor
    return is_plain and not any((folder / parent).is_symlink() for parent in Path(name).parents[:-1])


def finish_replacing(folder: Path) -> None:
    """Complete the work of a writer that was killed after its draft was whole."""
    if not folder.exists():
        finish_swapping_in(folder.parent)
    elif os.path.isdir(folder / _INCOMING):  # noqa: PTH112, since `Path` raises for another user's folder.
        with locked(folder):
            pass


def finish_swapping_in(parent: Path) -> None:
    """Complete a folder swap in `parent` that was killed between its two steps.

    The releases that wrote runs of version 3 replaced folders in that way.
    """
    for old in parent.glob(f".*{_OLD_SUFFIX}"):
        if (name := _parse_draft_name(old.name)) and not (target := old.with_name(name["target"])).exists():
            with suppress(FileNotFoundError):
                old.with_suffix("").rename(target)


def _try_rename(draft: Path, folder: Path) -> bool:
    """Rename the draft to the folder, and return False if that exists or another writer makes it first."""
    if folder.exists():
        return False
    try:
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
        return False
    return True


def remove_from(folder: Path, names: Iterable[str]) -> None:
    """Remove these names from a folder in turn, and then each folder that is left empty, be it this one."""
    with locked(folder):
        for name in names:
            if lies_in(folder, name):
                _remove(folder / name)
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(inner).rmdir()


def _move_in(folder: Path) -> None:
    """Move a whole draft's files to their places. Each step can be taken again after a kill."""
    if not (incoming := folder / _INCOMING).is_dir():
        return
    if (outdated := incoming / _OUTDATED).exists():
        for name in json.loads(outdated.read_bytes()):
            if lies_in(folder, name):
                _remove(folder / name)
        outdated.unlink()
    # The manifest goes first, so that no file is in the folder without one that claims it.
    for path in sorted(incoming.rglob("*"), key=lambda path: (path.parent != incoming or path.suffix != ".json", path)):
        target = folder / path.relative_to(incoming)
        if not path.is_dir():
            path.replace(target)
        elif not os.path.lexists(target):
            target.mkdir()
    _remove(incoming)


def _new_draft(path: Path) -> Path:
    """A fresh hidden path beside `path`.

    Its name has the writer's machine and process, so that the next writer can clear away what a killed one left.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_killed_drafts(path)
    return path.with_name(f".{path.name}.{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:8]}")


def _clear_killed_drafts(path: Path) -> None:
    for other in path.parent.glob(f".{glob.escape(path.name)}.{_MACHINE}-*"):
        if (name := _parse_draft_name(other.name)) and not _is_running(int(name["process"])):
            _remove(other)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _parse_draft_name(name: str) -> re.Match[str] | None:
    """The `target` and the writer's `process` in a draft's name, or None for any other name."""
    return re.fullmatch(rf"\.(?P<target>.+)\.[0-9a-f]+-(?P<process>[0-9]+)-[0-9a-f]{{8}}(\{_OLD_SUFFIX})?", name)


def _is_running(process: int) -> bool:
    import psutil  # On use, so that training runs without it.

    return psutil.pid_exists(process)
