"""Uploaded files, put on disk for a job to read."""

import io
import uuid
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from vlparse_core.errors import VlparseError

MOST_GIGABYTES = 2


def keep_uploads(files: Mapping[str, bytes], parent: Path) -> Path:
    """Returns a new folder under `parent` that holds them. A zip file is unpacked, and its one top folder entered."""
    folder = parent.resolve() / ".uploads" / uuid.uuid4().hex[:12]
    archives = [_opened(name, content) for name, content in files.items() if name.lower().endswith(".zip")]
    if sum(member.file_size for archive in archives for member in archive.infolist()) > MOST_GIGABYTES * 2**30:
        raise VlparseError(f"Unpacked, this is larger than the limit of {MOST_GIGABYTES} GB. Import it by its path.")
    folder.mkdir(parents=True)
    for archive in archives:
        try:
            archive.extractall(folder, [name for name in archive.namelist() if not name.startswith("__MACOSX/")])
        except (BadZipFile, RuntimeError) as error:  # The second is for a password, or an unknown compression.
            raise VlparseError(f"The zip file cannot be unpacked: {error}") from error
    for name, content in files.items():
        if not name.lower().endswith(".zip"):
            (folder / (PureWindowsPath(name).name.lstrip(".") or "upload")).write_bytes(content)
    entries = list(folder.glob("[!.]*"))
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _opened(name: str, content: bytes) -> ZipFile:
    try:
        return ZipFile(io.BytesIO(content))
    except BadZipFile as error:
        raise VlparseError(f"{name} is damaged, or is no zip file.") from error
