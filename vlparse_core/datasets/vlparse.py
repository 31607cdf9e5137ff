"""The paper's `vlparse.json` as the contents of a dataset: captions, scenes and gold."""

from pathlib import Path

from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.sources import named_or_found, no_photo_found, photo_folders_of
from vlparse_core.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.coco import coco_file_names
from vlparse_core.formats.photo import check_photo, size_as_stated
from vlparse_core.formats.photo_names import PhotoFolders
from vlparse_core.formats.raw import RawScene
from vlparse_core.formats.vlparse_json import PhotoEntry, each_entry
from vlparse_core.progress import console
from vlparse_core.store.dataset import Contents

_PAPERS_SHARES = (0, 50, 50)
_NOTE = "The gold is read from vlparse.json by its published schema, against which no real file could be checked."


def import_vlparse(source: Path, images: Path | None, splitting: Splitting) -> Contents:
    """The dataset in a `vlparse.json`.

    With no photo at hand, the gold is in pixels of the sizes that the file states, and there are no scenes.
    """
    path, *others = named_or_found(source, "vlparse.json", "vlparse.json")
    if others:
        raise VlparseError(f"{source} holds {path} and {others[0]}. Give one of them as the source.")
    problems: list[str] = []
    entries, photos = list(each_entry(path, problems)), photo_folders_of(source, images)
    found, faults = {}, list[str]()
    for entry in entries:
        with noted(faults):
            found[entry.id] = _photo(entry, photos)
    if entries and not found:
        if images:
            raise no_photo_found(faults)
        console.print(f"No photo was found under {photos}. To have photos and scenes, name their folder with --images.")
    problems += faults if found else []
    builder, split = DatasetBuilder(problems, has_photos=bool(found), lost_photos=len(faults)), split_in(path.name)
    for entry in entries:
        with noted(problems):
            if image := found.get(entry.id):
                check_photo(image)
                size = size_as_stated(image, entry.photo.size)
                scene = RawScene(entry.scene(image, size))
                builder.add(image, split, scene=scene, gold=entry.parses(size, problems))
            elif not found:
                builder.add(entry.id, split, gold=entry.parses(entry.photo.size, problems))
    return builder.contents(splitting, _NOTE, _PAPERS_SHARES)


def _photo(entry: PhotoEntry, photos: PhotoFolders) -> str:
    """The path of an entry's photo.

    COCO's and Visual Genome's numbers overlap, so a COCO id is sought under COCO's file names alone.
    """
    ids = entry.photo.image
    names = [*(coco_file_names(ids.coco_id) if ids.coco_id else ()), *([ids.vg_id] if ids.vg_id else ())]
    names += [] if entry.id in (ids.coco_id, ids.vg_id) else [entry.id]
    for name in names:
        if image := photos.find(name):
            return image
    raise VlparseError(f"{entry.place}: no photo called {' or '.join(names)} is under {photos}.")
