"""A plain folder of photos, with a table or JSON Lines of captions, as the contents of a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vlparse_core.annotation.datasets.assembly import Assembly
from vlparse_core.annotation.datasets.sources import files_in, find_photos, none_found
from vlparse_core.annotation.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError
from vlparse_core.formats.caption_columns import ColumnNames
from vlparse_core.formats.caption_files import SUFFIXES, read_captions
from vlparse_core.formats.coco import Coco
from vlparse_core.formats.photo_names import PhotoFolders
from vlparse_core.store.dataset import DATASET, Contents

# The first group that finds a file counts, so that a README.txt beside captions.csv is no rival.
_LIKELY = (("*.csv", "*.tsv", "*.jsonl", "*.ndjson"), ("*caption*.txt", "*caption*.json"), [f"*{s}" for s in SUFFIXES])


def import_folder(
    source: Path, captions: Sequence[Path], images: Path | None, names: ColumnNames, splitting: Splitting
) -> Contents:
    """`source` is the folder, or the file of captions that lies in it."""
    if captions and not source.is_dir():
        raise VlparseError(f"{source} is not a folder. With --captions, give the photos' folder as the source.")
    tables = list(dict.fromkeys(captions)) or ([source] if source.is_file() else _tables(source))
    folder = source.parent if source.is_file() else source
    problems: list[str] = []
    rows, missing = [], []
    for table in tables:
        faults: list[str] = []
        read = read_captions(table, names, faults)
        stated = [one for own in read.captions.values() for one in own] if isinstance(read, Coco) else read
        if not stated:
            raise VlparseError(f"{table} has no captions. {' '.join(faults[:1])}".strip())
        # Among photos of one name, the one beside the table is meant.
        near = [table.parent] if table.resolve().is_relative_to(folder.resolve()) else []
        photos = PhotoFolders([images] if images else [folder, *near])
        paths, lost = find_photos((caption.photo for caption in stated), photos, padded=True)
        split = _split_of(table) if len(tables) > 1 else None
        rows += [(paths[one.photo], replace(one, split=one.split or split)) for one in stated if one.photo in paths]
        problems += faults
        first_places = {one.photo: one.place for one in reversed(stated)}
        unfound = (photo for photo in dict.fromkeys(one.photo for one in stated) if photo not in paths)
        missing += [f"{first_places[photo]}: {fault}" for photo, fault in zip(unfound, lost, strict=True)]
    if not rows:
        raise none_found(missing)
    assembly = Assembly(problems + missing)
    by_folder = {parent: split_in(parent.name) for parent in {Path(image).parent for image, _ in rows}}
    has_split_folders = None not in by_folder.values() and len(set(by_folder.values())) > 1
    for image, caption in rows:
        assembly.add(image, by_folder[Path(image).parent] if has_split_folders else None, [caption])
    return assembly.contents(splitting)


def _tables(source: Path) -> list[Path]:
    """The folder's one file of captions, or one for each split. An earlier import's own files do not count."""
    files = [
        path
        for path in files_in(source, *_LIKELY[-1])
        if not any(DATASET.holds(source / parent) for parent in path.relative_to(source).parents)
    ]
    for patterns in _LIKELY:
        found = [path for path in files if any(map(Path(path.name.lower()).match, patterns))]
        splits = {_split_of(path) for path in found}
        if len(found) == 1 or (found and None not in splits and len(splits) == len(found)):
            return found
        if found:
            shown = ", ".join(str(path.relative_to(source)) for path in found[:5])
            raise VlparseError(f"Several files under {source} could hold captions: {shown}. Choose with --captions.")
    raise VlparseError(f"{source} has no CSV, TSV or JSON Lines file of captions. Name one with --captions.")


def _split_of(table: Path) -> str | None:
    return split_in(table.name) or split_in(table.parent.name)
