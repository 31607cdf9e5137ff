"""Stored folders and their manifests.

A folder is ours only with a valid manifest, and in it only our own files are ever replaced.
"""

import glob
import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import UnionType
from typing import Any

import pyarrow.parquet as pq

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import read_text
from vlparse_core.store.drafts import (
    finish_replacing,
    finish_swapping_in,
    is_vacant,
    lies_in,
    locked,
    remove_from,
    write_target,
    writing_file,
    writing_folder,
)

Manifest = dict[str, Any]
# What Arrow and the code that follows it make of a damaged table.
UNREADABLE = (OSError, ValueError, KeyError, TypeError, NotImplementedError)
_FILES_KEY = "files"  # The manifest's list of the files that we wrote.


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def too_new(subject: object, kind: str, version: object, latest: int) -> VlparseError:
    """The error for a stored file or folder that a later release wrote."""
    return VlparseError(
        f"{subject} has {kind} format {version}, and this release reads up to {latest}. Upgrade vlparse."
    )


@dataclass(frozen=True, eq=False)
class FolderFormat:
    """A kind of stored folder. `keys` are those that every version's manifest has, with their types.

    `files` and `derived` are patterns for the names that it keeps, where `{split}` is each of the manifest's `splits`.
    Those in `guarded` belong to it too, but only the writer that made them replaces them.
    A kind with `columns` has files that may be absent, so its manifest lists those that we wrote. Earlier versions
    have no list, and keys that are too common to prove anything. They are known by these columns of their first file.
    """

    kind: str
    version: int
    made_by: str
    keys: Mapping[str, type | UnionType] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    derived: tuple[str, ...] = ()
    guarded: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def manifest(self, folder: Path) -> Path:
        """The path of the folder's manifest."""
        return folder / f"{self.kind}.json"

    def holds(self, folder: Path) -> bool:
        """Whether the folder is of this kind. One with a damaged manifest counts, so that opening it can say so."""
        finish_replacing(folder := write_target(folder))
        return self.manifest(folder).is_file() and (self._has_main_file(folder) or bool(self._own_manifest(folder)))

    def find(self, folder: Path) -> list[Path]:
        """The folders of this kind in `folder`, newest first; or `folder` itself, if it is one."""
        if self.holds(folder):
            return [folder]
        finish_swapping_in(folder)
        found = [one for one in folder.glob("[!.]*") if self.holds(one)]
        return sorted(found, key=lambda one: self.manifest(one).stat().st_mtime, reverse=True)

    def read(self, folder: Path, **kinds: type | UnionType) -> Manifest:
        """The folder's manifest, if this release can open it.

        `kinds` gives the types of further keys, among which a missing key counts as None.
        """
        finish_replacing(folder)
        if not self.manifest(folder).is_file():
            raise VlparseError(f"{folder} is not a {self.kind} folder. `{self.made_by}` makes one.")
        manifest = self._versioned_manifest(folder)
        if manifest and manifest["version"] > self.version:
            raise too_new(folder, self.kind, manifest["version"], self.version)
        if not manifest or not _has_keys(manifest, {**self.keys, **kinds}):
            raise VlparseError(
                f"{self.manifest(folder)} is damaged, or is another program's. "
                f"Copy it again, or run `{self.made_by}` into a new folder."
            )
        return manifest

    def damaged(self, file: Path) -> VlparseError:
        """The error for one of the folder's files that cannot be read."""
        return VlparseError(f"{file} is missing or damaged. Copy it again, or run `{self.made_by}` again.")

    def files_in(self, folder: Path) -> list[Path]:
        """The manifest and all else that opening the folder may read. There are none unless it is of this kind."""
        if not self.holds(folder):
            return []
        names = self._matching_files(folder, self._own_manifest(folder) or {}, self.files + self.derived + self.guarded)
        return [self.manifest(folder), *(folder / name for name in names)]

    def own_files(self, folder: Path) -> set[str]:
        """The names that a new result replaces. A folder that is not ours, or is a later release's, is refused."""
        if is_vacant(folder := write_target(folder)):
            return set()
        name = self.manifest(folder).name
        if (manifest := self._own_manifest(folder)) is None:
            cause = f", since its {name} is damaged or is another program's" * self.manifest(folder).exists()
            raise VlparseError(f"{folder} already exists and is not a {self.kind} folder{cause}. Choose another place.")
        if manifest["version"] > self.version:
            raise too_new(folder, self.kind, manifest["version"], self.version)
        return {name, *self._written_files(folder, manifest), *self._matching_files(folder, manifest, self.derived)}

    def check_writable(self, folder: Path, names: Collection[str] = ()) -> None:
        """Refuse any place but an empty folder or one of this kind, and one where a user's file has one of `names`."""
        try:
            self._check_names(folder, names, self.own_files(folder))
        except VlparseError:
            if not self.holds(folder):
                raise
            with locked(folder):  # Another writer's files may have been moving in.
                self._check_names(folder, names, self.own_files(folder))

    @contextmanager
    def writing(self, folder: Path, manifest: Manifest, owned: Collection[str] = ()) -> Iterator[Path]:
        """Yield a draft whose files take the place of our own in `folder` when the block succeeds.

        Whatever else the folder holds stays untouched. `owned` names further files that the caller knows to be ours.
        """

        def outdated(draft: Path) -> list[str]:
            names = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
            own = self.own_files(folder) | set(owned)
            self._check_names(folder, sorted(names), own)
            return sorted(own - names)

        self.check_writable(folder)
        with writing_folder(folder, outdated) as draft:
            yield draft
            written = {_FILES_KEY: self._matching_files(draft, manifest, self.files)} if self.columns else {}
            _write_json(self.manifest(draft), {"version": self.version, **manifest, **written})

    @contextmanager
    def writing_one(self, folder: Path, name: str) -> Iterator[Path]:
        """Yield a draft of one of the folder's own files, which is added or replaced when the block succeeds."""
        self.check_writable(folder, [name])
        with writing_file(folder / name) as draft:
            yield draft
            with self.changing(folder) as manifest:
                manifest[_FILES_KEY] = sorted({*self._written_files(folder, manifest), name})

    @contextmanager
    def changing(self, folder: Path) -> Iterator[Manifest]:
        """Yield the manifest, to be changed in place. It keeps its date, by which folders are listed."""
        with locked(folder):
            manifest, before = self.read(folder), self.manifest(folder).stat()
            yield manifest
            with writing_file(self.manifest(folder)) as draft:
                _write_json(draft, manifest)
                os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))

    def remove(self, folder: Path, owned: Collection[str] = ()) -> None:
        """Remove our own files and those in `owned`, and the folder too unless it holds others.

        The manifest goes last, so that a removal which was cut short can be made again.
        """
        manifest = self.manifest(folder).name
        remove_from(folder, [*sorted({*self.own_files(folder), *owned} - {manifest}), manifest])

    def _versioned_manifest(self, folder: Path) -> Manifest | None:
        """The manifest, if it is a JSON object with a version."""
        text = read_text(self.manifest(folder))
        with suppress(ValueError, RecursionError):
            if isinstance(manifest := json.loads(text), dict) and type(manifest.get("version")) is int:
                return manifest
        return None

    def _own_manifest(self, folder: Path) -> Manifest | None:
        """The manifest, if vlparse wrote it."""
        with suppress(VlparseError):
            if (manifest := self._versioned_manifest(folder)) and _has_keys(manifest, self.keys):
                written = manifest.get(_FILES_KEY)
                is_sure = not self.columns or (isinstance(written, list) and self.files[0] in written)
                return manifest if is_sure or self._has_columns(folder / self.files[0]) else None
        return None

    def _has_columns(self, table: Path) -> bool:
        try:
            return set(self.columns) <= set(pq.read_schema(table).names)
        except UNREADABLE:
            return False

    def _has_main_file(self, folder: Path) -> bool:
        return any((folder / name).is_file() for name in self.files[:1])

    def _written_files(self, folder: Path, manifest: Manifest) -> list[str]:
        """The names among `files` that we wrote. With no list in the manifest, they all count."""
        listed = manifest.get(_FILES_KEY)
        names = (name for name in self._matching_files(folder, manifest, self.files) if _is_plain_file(folder, name))
        return [name for name in names if not isinstance(listed, list) or name in listed]

    def _matching_files(self, folder: Path, manifest: Manifest, patterns: Iterable[str]) -> list[str]:
        splits = [glob.escape(str(split)) for split in manifest.get("splits") or [""]]
        wanted = {pattern.format(split=split) for pattern in patterns for split in splits}
        found = (path for pattern in wanted if ".." not in Path(pattern).parts for path in folder.glob(pattern))
        return sorted(path.relative_to(folder).as_posix() for path in found)

    def _check_names(self, folder: Path, names: Iterable[str], own: Collection[str]) -> None:
        folder = write_target(folder)
        for name in names:
            above = (folder / parent for parent in Path(name).parents[:-1])
            in_the_way = [path for path in above if path.is_symlink() or path.is_file()]
            in_the_way += [folder / name] if name not in own and os.path.lexists(folder / name) else []
            if in_the_way:
                raise VlparseError(
                    f"The {self.kind} needs the name {in_the_way[0]}, and vlparse did not write what is there. "
                    "Move that away, or choose another place."
                )


def _is_plain_file(folder: Path, name: str) -> bool:
    return lies_in(folder, name) and not (folder / name).is_dir()


def _has_keys(manifest: Manifest, kinds: Mapping[str, type | UnionType]) -> bool:
    return all(isinstance(manifest.get(key), kind) for key, kind in kinds.items())


def _write_json(path: Path, manifest: Manifest) -> None:
    with path.open("w", encoding="utf-8") as file:
        json.dump(manifest, file, indent=1, ensure_ascii=False)
        file.write("\n")
