"""Where a store's photos are now. A store keeps their paths as they were when it was written, and never changes them.

Its manifest notes where the store stood then, so a photo that moved with it is found at the same relative place.
Relinking adds the new places of photos that moved alone.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from vlparse_core.store.folder import file_hash
from vlparse_core.structure import Failure, JointParse, Pair, Scene

_Item = TypeVar("_Item", bound=JointParse | Failure | Pair | Scene)
PHOTOS_KEY, RELINKED_KEY = "photos", "relinked"  # The manifest's keys, each with a record of `PhotoRecorder`.
PROJECT_DEPTH = 3  # How far below its project a store may lie, as in PROJECT/experiment/runs/NAME.
_WITNESSES = 3  # The photos whose digests a store keeps, to tell its own from others of the same names.
_NAME = re.compile(r"[^/\\]*$")


def split_name(image: str) -> tuple[str, str]:
    """A POSIX or Windows path as its folder, with the separator, and its file's name."""
    start = next(_NAME.finditer(image)).start()
    return image[:start], image[start:]


def with_image(item: _Item, image: str | None) -> _Item:
    """The item with this photo. A failure has none, and None changes nothing."""
    return item if isinstance(item, Failure) or image in (None, item.image) else replace(item, image=str(image))


def image_of(item: JointParse | Failure | Pair | Scene) -> str | None:
    """The path of the item's photo, or None for a failure."""
    return None if isinstance(item, Failure) else item.image


class PhotoRecorder:
    """Records, while a store is written, where it stands and the digests of a few of its photos."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._named, self._has_paths = folder.resolve(), _as_named(folder), False
        self._links = dict(_links_near(self._named))
        self._used_links: dict[str, str] = {}
        self._witnesses: dict[str, str] = {}
        self._nearest = lru_cache(4096)(self._nearest_spelling)

    @property
    def record(self) -> dict[str, Any] | None:
        """The record for the manifest, or None if no photo had a path.

        `home` is the store's folder. `named` and `links` are the spellings, through symbolic links, by which its
        project knew it and its photos.
        """
        if not self._has_paths:
            return None
        named = {"named": str(self._named)} if self._named != self._folder else {}
        links = {"links": self._used_links} if self._used_links else {}
        return {"home": str(self._folder), "witnesses": self._witnesses, **named, **links}

    def as_stored(self, item: _Item) -> _Item:
        """The item with its photo's path as that is to be stored."""
        image = image_of(item)
        return with_image(item, image and self.path(image))

    def path(self, image: str) -> str:
        """The photo's path as it is to be stored."""
        if os.path.isabs(image):  # noqa: PTH117, since a `Path` for each of a million sentences is slow.
            folder, name = split_name(image)
            image, self._has_paths = self._nearest(folder) + name, True
            if len(self._witnesses) < _WITNESSES and image not in self._witnesses and (digest := _digest(image)):
                self._witnesses[image] = digest
        return image

    def _nearest_spelling(self, folder: str) -> str:
        """A photo folder's path, resolved if it then shares more with the store's own.

        A project may be named through a link, and its photos can follow the store only by the store's own spelling.
        """
        with suppress(OSError, ValueError):
            real, own = Path(folder).resolve(), self._folder.parts
            self._used_links |= {target: link for target, link in self._links.items() if real.is_relative_to(target)}
            if _shared_length(real.parts, own) > _shared_length(Path(folder).parts, own):
                return f"{real}{os.sep}"
        return folder


@dataclass(frozen=True)
class _Move:
    """A store's move from the place in a record of `PhotoRecorder` to `folder`, which was opened as `named`."""

    record: Mapping[str, Any] = field(hash=False)
    folder: Path
    named: Path

    @classmethod
    def of(cls, record: Mapping[str, Any], folder: Path) -> "_Move | None":
        """The store's move, or None if it has not moved or does not say where it stood."""
        move = cls(record, folder.resolve(), _as_named(folder))
        home = record.get("home")
        has_moved = home != str(move.folder) or record.get("named", str(move.named)) != str(move.named)
        return move if isinstance(home, str) and has_moved else None

    def follow(self, path: str) -> str:
        """The same place relative to the store, if something is there. Otherwise the path as it was."""
        carried = self._moved_path(path)
        return carried if carried and not self._leads_to_other_photos else path

    @cached_property
    def _leads_to_other_photos(self) -> bool:
        """Whether other photos with the same names lie there, as when a run is copied into another project."""
        return are_other_photos(_mapping(self.record.get("witnesses")), self._moved_path)

    def _moved_path(self, path: str) -> str | None:
        return next(filter(path_exists, filter(None, self._guesses(path))), None)

    def _guesses(self, path: str) -> Iterator[str | None]:
        """The places where the file may be now, likeliest first.

        The later ones are for a project in which the store's folder or the photos' was a link.
        """
        home = self.record["home"]
        yield _from_home(path, home, self.folder)
        yield path
        named = str(self.record.get("named", home))
        yield _from_home(path, named, self.named)
        for target, link in _mapping(self.record.get("links")).items():
            if PureWindowsPath(path).is_relative_to(target):
                yield _from_home(f"{link}{path[len(target) :]}", named, self.named)


@dataclass(frozen=True)
class PhotoLinks:
    """Finds a store's photos. `relinked` maps a stored path, or the folder of one, to where relinking found it.

    `witnesses` are the digests that a few photos had when the store was written, by their stored paths.
    """

    since_writing: _Move | None = None
    since_relinking: _Move | None = None
    relinked: Mapping[str, Any] = field(default_factory=dict, hash=False)
    witnesses: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, folder: Path, manifest: Mapping[str, Any]) -> "PhotoLinks":
        """The links of the store in `folder`, which has this manifest."""
        written, relinking = (_mapping(manifest.get(key)) for key in (PHOTOS_KEY, RELINKED_KEY))
        moves = _Move.of(written, folder), _Move.of(relinking, folder)
        return cls(*moves, _mapping(relinking.get("paths")), _mapping(written.get("witnesses")))

    def path(self, stored: str) -> str:
        """The present path of a photo, or of any other file that the store names.

        A lost one keeps its last known path.
        """
        if not (self.since_writing or self.relinked):
            return stored
        moved = self.since_writing.follow(stored) if self.since_writing else stored
        folder, name = split_name(stored)
        if stored not in self.relinked and folder not in self.relinked:
            return moved
        new_path = str(self.relinked.get(stored) or f"{self.relinked.get(folder)}{name}")
        new_path = self.since_relinking.follow(new_path) if self.since_relinking else new_path
        return moved if not path_exists(new_path) and path_exists(moved) else new_path

    def found(self, item: _Item) -> _Item:
        """The stored item with its photo's present path."""
        image = image_of(item)
        return with_image(item, image and self.path(image))


def are_other_photos(witnesses: Mapping[str, Any], path_of: Callable[[str], str | None]) -> bool:
    """Whether there are files where `path_of` puts the witnesses, and none of them has its witness's bytes."""
    found = {image: digest for image in witnesses if (digest := _digest(path_of(image) or ""))}
    return bool(found) and not any(digest == witnesses[image] for image, digest in found.items())


def carried(path: str, old: Path, new: Path) -> str:
    """The path of a file once the folder `old` has become `new`. One that lies elsewhere stays as it is."""
    return f"{new}{path[len(str(old)) :]}" if f"{path}{os.sep}".startswith(f"{old}{os.sep}") else path


def path_exists(path: str) -> bool:
    """Whether the path exists. One that may not be looked at counts as absent."""
    return os.path.exists(path)  # noqa: PTH110, since `Path` raises for a path in another user's folder.


def _from_home(path: str, home: str, folder: Path) -> str | None:
    """The place that is to `folder` as `path` was to `home`."""
    home_parts, parts = PureWindowsPath(home).parts, PureWindowsPath(path).parts  # It takes either separator.
    shared, above = _shared_length(home_parts, parts), (folder, *folder.parents)
    steps_up = len(home_parts) - shared
    return str(above[steps_up].joinpath(*parts[shared:])) if shared and steps_up < len(above) else None


def _as_named(folder: Path) -> Path:
    """The absolute path, with its links left in."""
    return Path(os.path.normpath(folder.absolute()))


def _links_near(folder: Path) -> Iterator[tuple[str, str]]:
    """The target and the path of each link in the folders just above a store, the nearest last."""
    for parent in reversed(folder.parents[:PROJECT_DEPTH]):
        with suppress(OSError), os.scandir(parent) as entries:
            yield from ((os.path.realpath(entry), entry.path) for entry in entries if entry.is_symlink())


def _shared_length(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    """How many parts two paths have in common, from their start."""
    pairs = list(zip(one, other, strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _digest(image: str) -> str | None:
    """A short hash of the photo's bytes, or None if the file cannot be read."""
    with suppress(OSError, ValueError):
        if Path(image).is_file():
            return file_hash(Path(image))[:16]
    return None


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
