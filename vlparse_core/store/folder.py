"""Stored folders: each has a manifest with its format version, and appears whole or not at all."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import read_text
from vlparse_core.store.drafts import finish_replacing, finish_replacing_in, writing_folder

# What Arrow and the code that follows it make of a damaged table.
UNREADABLE = (OSError, ValueError, KeyError, TypeError, NotImplementedError)


def too_new(subject: object, kind: str, version: object, latest: int) -> VlparseError:
    return VlparseError(
        f"{subject} has {kind} format {version}, and this release reads up to {latest}. Upgrade vlparse."
    )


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
        finish_replacing_in(folder)
        found = [one for one in folder.glob("[!.]*") if self.holds(one)]
        return sorted(found, key=lambda one: self.manifest(one).stat().st_mtime, reverse=True)

    def read(self, folder: Path, **kinds: type | UnionType) -> dict[str, Any]:
        """The manifest, if this release can open the folder, and these keys hold such values. A missing one is None."""
        finish_replacing(folder)
        if not self.holds(folder):
            raise VlparseError(f"{folder} is not a {self.kind} folder. `{self.made_by}` makes one.")
        text = read_text(self.manifest(folder))
        try:
            manifest = json.loads(text)
            newer = manifest["version"] > self.version
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise self.damaged(self.manifest(folder)) from error
        if newer:
            raise too_new(folder, self.kind, manifest["version"], self.version)
        if not all(isinstance(manifest.get(key), kind) for key, kind in kinds.items()):
            raise self.damaged(self.manifest(folder))
        return manifest

    def damaged(self, file: Path) -> VlparseError:
        return VlparseError(f"{file} is missing or damaged. Copy it again, or run `{self.made_by}` again.")

    def check_writable(self, folder: Path) -> None:
        """Only an empty folder or one of this kind may be replaced."""
        finish_replacing(folder)
        if folder.exists() and not self.holds(folder) and (folder.is_file() or any(folder.iterdir())):
            raise VlparseError(f"{folder} already exists and is not a {self.kind} folder. Choose another place.")

    @contextmanager
    def writing(self, folder: Path, manifest: dict[str, Any], owned: tuple[str, ...] = ()) -> Iterator[Path]:
        """Yield a draft folder that takes `folder`'s place when the block succeeds.

        Whatever else the old folder holds, such as a model card or notes, is kept, but for the names in `owned`.
        """
        self.check_writable(folder)
        with writing_folder(folder) as draft:
            yield draft
            if folder.exists():
                written = [*owned, self.manifest(draft).name, *(entry.name for entry in draft.iterdir())]
                shutil.copytree(
                    folder,
                    draft,
                    symlinks=True,
                    dirs_exist_ok=True,
                    ignore=lambda parent, _: written if Path(parent) == folder else [],
                )
            text = json.dumps({"version": self.version, **manifest}, indent=1, ensure_ascii=False)
            self.manifest(draft).write_text(text + "\n", encoding="utf-8")  # Last, so that no other draft has one.
