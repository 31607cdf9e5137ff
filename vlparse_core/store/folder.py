"""Stored folders: each has a manifest with its format version, and appears whole or not at all."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import read_text


@dataclass(frozen=True)
class FolderFormat:
    kind: str
    version: int
    made_by: str

    def manifest(self, folder: Path) -> Path:
        return folder / f"{self.kind}.json"

    def holds(self, folder: Path) -> bool:
        return self.manifest(folder).is_file()

    def find(self, folder: Path) -> list[Path]:
        """Those in a folder, newest first; or the folder itself, if it is one."""
        if self.holds(folder):
            return [folder]
        found = [one for one in folder.glob("[!.]*") if self.holds(one)]
        return sorted(found, key=lambda one: self.manifest(one).stat().st_mtime, reverse=True)

    def read(self, folder: Path) -> dict[str, Any]:
        """The manifest, after checking that this release can open the folder."""
        if not self.holds(folder):
            raise VlparseError(f"{folder} is not a {self.kind} folder. `{self.made_by}` makes one.")
        try:
            manifest = json.loads(read_text(self.manifest(folder)))
            newer = manifest["version"] > self.version
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise VlparseError(f"{self.manifest(folder)} is damaged. Run `{self.made_by}` again.") from error
        if newer:
            raise VlparseError(
                f"{folder} has {self.kind} format {manifest['version']}, and this release reads up to "
                f"{self.version}. Upgrade vlparse."
            )
        return manifest

    def check_writable(self, folder: Path) -> None:
        """Only an empty folder or one of this kind may be replaced."""
        if folder.exists() and not self.holds(folder) and (folder.is_file() or any(folder.iterdir())):
            raise VlparseError(f"{folder} already exists and is not a {self.kind} folder. Choose another place.")

    @contextmanager
    def writing(self, folder: Path, manifest: dict[str, Any], owned: tuple[str, ...] = ()) -> Iterator[Path]:
        """Yield a draft folder that takes `folder`'s place when the block succeeds.

        Whatever else the old folder holds, such as a model card or notes, is kept, but for the names in `owned`.
        """
        self.check_writable(folder)
        folder = folder.resolve()
        draft = _beside(folder)
        draft.mkdir(parents=True)
        try:
            yield draft
            text = json.dumps({"version": self.version, **manifest}, indent=1, ensure_ascii=False)
            self.manifest(draft).write_text(text + "\n", encoding="utf-8")
            if folder.exists():
                written = [*owned, *(entry.name for entry in draft.iterdir())]
                shutil.copytree(
                    folder,
                    draft,
                    symlinks=True,
                    dirs_exist_ok=True,
                    ignore=lambda parent, _: written if Path(parent) == folder else [],
                )
                old = folder.rename(_beside(folder))
                draft.rename(folder)
                shutil.rmtree(old)
            else:
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """Yield a draft file that takes `path`'s place when the block succeeds."""
    if path.is_dir():
        raise VlparseError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # A pipe or a terminal cannot be replaced, only written to.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _beside(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
