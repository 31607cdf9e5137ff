"""Uploaded files, put on disk for a job to read."""

import io
import uuid
import zlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from vlparse_core.errors import VlparseError
from vlparse_core.store.drafts import writing_folder

MOST_GIGABYTES = 2
# A password or an unknown compression is a RuntimeError.
_UNPACKABLE = (BadZipFile, RuntimeError, ValueError, EOFError, zlib.error)


def keep_uploads(files: Mapping[str, bytes], parent: Path) -> Path:
    """Write uploads to a new folder under `parent`, and return it.

    A zip file is unpacked, and its one top folder entered.
    """
    folder = parent.resolve() / ".uploads" / uuid.uuid4().hex[:12]
    archives = [_opened(name, content) for name, content in files.items() if name.lower().endswith(".zip")]
    if sum(member.file_size for archive in archives for member in archive.infolist()) > MOST_GIGABYTES * 2**30:
        raise VlparseError(f"Unpacked, this is larger than the limit of {MOST_GIGABYTES} GB. Import it by its path.")
    with writing_folder(folder) as draft:
        for archive in archives:
            try:
                archive.extractall(draft, [name for name in archive.namelist() if not name.startswith("__MACOSX/")])
            except _UNPACKABLE as error:
                raise VlparseError(f"The zip file cannot be unpacked: {error}") from error
        for name, content in files.items():
            if not name.lower().endswith(".zip"):
                (draft / (PureWindowsPath(name).name.lstrip(".") or "upload")).write_bytes(content)
    entries = list(folder.glob("[!.]*"))
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _opened(name: str, content: bytes) -> ZipFile:
    try:
        return ZipFile(io.BytesIO(content))
    except _UNPACKABLE as error:
        raise VlparseError(f"{name} is damaged, or is no zip file.") from error
