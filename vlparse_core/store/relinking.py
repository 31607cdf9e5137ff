"""Telling a dataset, a run or a refinement where its photos are now."""

import filecmp
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PureWindowsPath

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo_names import PhotoFolders, shared_folders
from vlparse_core.progress import counted
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.folder import FolderFormat
from vlparse_core.store.kinds import DATASET, REFINEMENT, RUN
from vlparse_core.store.photo_links import (
    PROJECT_DEPTH,
    RELINKED_KEY,
    PhotoRecorder,
    are_other_photos,
    path_exists,
    split_name,
)
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run

Store = Dataset | Run | Refinement
KINDS: dict[type[Store], FolderFormat] = {Dataset: DATASET, Run: RUN, Refinement: REFINEMENT}
_SAMPLED, _SAMPLED_FROM = 50, 5_000


@dataclass(frozen=True)
class RelinkResult:
    """The outcome of relinking one store: of its `photos`, so many were `found` in the new place.

    `lost` has a message for each photo that is nowhere.

    `are_other_photos` says that the files have the right names, but not the bytes that the store was made from.
    """

    photos: int
    found: int
    lost: list[str]
    are_other_photos: bool

    @property
    def summary(self) -> str:
        if not (self.found or self.lost):
            return "No photo is lost, so nothing was changed."
        warning = " They have changed since. If they are other photos or have another size, relink to the right ones."
        return f"Found {self.found:,} of {counted(self.photos, 'photo')}.{warning * self.are_other_photos}"


def stores_in(folder: Path, depth: int = PROJECT_DEPTH) -> Iterator[Store]:
    """The folder itself if it is a dataset, a run or a refinement, and otherwise those under it."""
    for store, kind in KINDS.items():
        if kind.holds(folder):
            yield store.open(folder)
            return
    for inner in sorted(folder.glob("[!.]*/")) if depth else ():
        yield from stores_in(inner, depth - 1)


def some_photos(store: Store) -> list[str]:
    """The stored paths of a few photos, by which to tell quickly whether they have moved."""
    images = list(islice(_absolute_photos(store), _SAMPLED_FROM))
    return images[:: len(images) // _SAMPLED + 1]


def first_lost(store: Store, images: Iterable[str]) -> str | None:
    """The last known path of the first of these stored photos that is not there."""
    return next((path for path in map(store.links.path, images) if not path_exists(path)), None)


def relink(store: Store, photos: PhotoFolders) -> RelinkResult:
    """Find the store's photos among `photos`, by their names, and note their places in its manifest.

    Nothing else of the store changes, so a wrong folder is mended by relinking again.
    """
    links = store.links
    last_known = {image: links.path(image) for image in _absolute_photos(store)}
    lost = {image for image, path in last_known.items() if not path_exists(path)}
    # A store of an earlier version has no witnesses. Relinking one that lacks nothing corrects the last relinking.
    is_mislinked = are_other_photos(links.witnesses, links.path) if links.witnesses else links.relinked and not lost
    ambiguities: dict[str, str] = {}
    found = _new_paths(last_known, last_known.keys() if is_mislinked else lost, photos, ambiguities)
    if found:
        note_paths(store, last_known | found)
    still_lost = sorted(lost - found.keys())
    messages = [ambiguities.get(one, f"The photo {last_known[one]} is not under {photos}.") for one in still_lost]
    return RelinkResult(len(last_known), len(found), messages, are_other_photos(links.witnesses, found.get))


def present_paths(store: Store) -> dict[str, str]:
    """The last known path of each of the store's photos, by its stored one. A damaged store has none."""
    try:
        return {image: store.links.path(image) for image in dict.fromkeys(_absolute_photos(store))}
    except VlparseError:
        return {}


def note_paths(store: Store, paths: Mapping[str, str]) -> None:
    """Note in the store's manifest where each of its photos is now, by its stored path."""
    recorder = PhotoRecorder(store.folder)
    entries = _by_folder({image: recorder.path(path) for image, path in paths.items()})
    with KINDS[type(store)].changing(store.folder) as manifest:
        manifest[RELINKED_KEY] = {**(recorder.record or {}), "paths": entries}


def _absolute_photos(store: Store) -> Iterator[str]:
    """The store's absolute photo paths.

    Any other is a sample's name, or one that a file of gold gave, and never led to a file.
    """
    return (image for image in store.stored_photos() if PureWindowsPath(image).root)


def _new_paths(
    last_known: Mapping[str, str], wanted: Collection[str], photos: PhotoFolders, ambiguities: dict[str, str]
) -> dict[str, str]:
    """The new path of each stored one that has one. `ambiguities` gets the cause for those that fit ambiguously.

    A photo that is not `wanted` is where it should be, and moves only to a copy of itself.
    """
    new_paths: dict[str, str] = {}
    claims: dict[str, list[str]] = defaultdict(list)
    for image, known in last_known.items():
        try:
            path = photos.find(image)
        except VlparseError as error:
            path, ambiguities[image] = None, str(error)
        if path and image in wanted:
            claims[path].append(image)
        elif path and filecmp.cmp(known, path):
            new_paths[image] = path
    # Photos of one name from several folders are different photos, and a file can be only one of them.
    for path in claims.keys() - set(new_paths.values()):
        fits = {one: shared_folders(PureWindowsPath(one).parts[:-1], Path(path).parent) for one in claims[path]}
        best = [one for one, fit in fits.items() if fit == max(fits.values())]
        if len(set(map(os.path.normpath, best))) == 1:
            new_paths |= dict.fromkeys(best, path)
        else:
            ambiguities |= dict.fromkeys(best, f"{path} could be {best[0]} or {best[1]}. Keep the photos' own folders.")
    return new_paths


def _by_folder(new_paths: Mapping[str, str]) -> dict[str, str]:
    """The new paths in few entries: where most of each folder's photos went, and then each photo that differs."""
    destinations: dict[str, Counter[str]] = defaultdict(Counter)
    for image, path in new_paths.items():
        destinations[split_name(image)[0]][split_name(path)[0]] += 1
    entries = {folder: counts.most_common(1)[0][0] for folder, counts in destinations.items()}
    for image, path in new_paths.items():
        folder, name = split_name(image)
        if path != entries[folder] + name:
            entries[image] = path
    return entries
