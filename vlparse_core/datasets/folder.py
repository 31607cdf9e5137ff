"""A plain folder of photos, with files of captions or a `.txt` for each photo, as the contents of a dataset."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from vlparse_core.datasets import sources
from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.splits import Splitting, split_in, split_of_file
from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.caption_files import SUFFIXES, flat_captions, read_captions, read_sidecar
from vlparse_core.formats.caption_table import ColumnNames
from vlparse_core.formats.karpathy import seems_karpathy
from vlparse_core.formats.photo_names import PhotoFolders, files_under, plain_file_name
from vlparse_core.formats.raw import RawCaption
from vlparse_core.formats.text import folded
from vlparse_core.progress import console, counted
from vlparse_core.store.dataset import DATASET, Contents

_ABOUT_THE_FOLDER = re.compile(r"(read[ _]?me|licen[cs]e|copying|citation|changelog)([-_.]\w\w)?", re.IGNORECASE)


@dataclass
class Sidecars:
    """The `.txt` files of a source, sorted into those that hold one photo's captions and the rest.

    `files` are named after photos, and `others` are the `.txt` files that are not, or that hold a table.

    With `anywhere`, a file's photo need not lie beside it.
    """

    photos: PhotoFolders
    anywhere: bool
    files: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    _resolved: Callable[[Path], Path] = field(default_factory=lambda: cache(Path.resolve))

    @classmethod
    def among(cls, paths: Iterable[Path], photos: PhotoFolders, names: ColumnNames, anywhere: bool) -> "Sidecars":
        sidecars = cls(photos, anywhere)
        for path in paths:
            is_sidecar = sidecars._has_photo(path) and not names_photos(path, names, photos)
            (sidecars.files if is_sidecar else sidecars.others).append(path)
        return sidecars

    def captions(self, folder: Path, given: Sequence[Path], problems: list[str]) -> list[RawCaption]:
        """The files' captions, each with its photo's full path. `given` are the files and folders that were named."""
        found = self._photos_apart(given, problems)
        captions = []
        for path in self.files:
            with noted(problems):
                name = _shown(path, folder)
                if photo := self._photo_beside(path, name) if self._beside(path) else found.get(path):
                    captions += read_sidecar(path, photo, name)
        return captions

    def _photos_apart(self, given: Sequence[Path], problems: list[str]) -> dict[Path, str]:
        """The photos of the files that have none beside them.

        Such a file's path is read as its photo's, so that captions/val/1.txt finds val/1.jpg. Each folder or file that
        was named is joined on its own, since several may describe the same photos.
        """
        groups, named = defaultdict[Path | None, dict[Path, str]](dict), set(given)
        for path in self.files:
            if not self._beside(path):
                top = next((top for top in (path, *path.parents) if top in named), None)
                groups[top][path] = str(path.absolute().with_suffix(""))
        photos: dict[Path, str] = {}
        for names in groups.values():
            found, faults = sources.find_photos(names.values(), self.photos)
            photos |= {path: found[name] for path, name in names.items() if name in found}
            problems += faults.values()
        return photos

    def _has_photo(self, path: Path) -> bool:
        return bool(self._beside(path) or (self.anywhere and self.photos.namesakes(path.stem)))

    def _beside(self, path: Path) -> list[Path]:
        return self._by_place.get((self._resolved(path.parent), folded(path.stem)), [])

    @cached_property
    def _by_place(self) -> dict[tuple[Path, str], list[Path]]:
        """The photos by their folder and their name, with its suffix and without."""
        photos = defaultdict(list)
        for path in self.photos.paths.values():
            for name in (path.stem, path.name):
                photos[self._resolved(path.parent), folded(name)].append(path)
        return photos

    def _photo_beside(self, path: Path, name: str) -> str:
        beside = self._beside(path)
        first, *others = [photo for photo in beside if path.stem in (photo.stem, photo.name)] or beside
        if others:
            raise VlparseError(f"{name} could be for {first.name} or {others[0].name}. Call it as in {first.name}.txt.")
        return str(first)


def names_photos(path: Path, names: ColumnNames, photos: PhotoFolders) -> bool:
    """Whether a file holds a table with a caption of one of the photos."""
    with suppress(VlparseError):
        stated = flat_captions(read_captions(path, names, []))
        return any(photos.namesakes(plain_file_name(caption.photo), padded=True) for caption in stated)
    return False


def is_about_the_folder(path: Path) -> bool:
    """Whether the file is a README, a licence or the like."""
    return bool(_ABOUT_THE_FOLDER.fullmatch(path.stem))


def _shown(path: Path, folder: Path) -> str:
    return str(next((path.relative_to(top) for top in (folder, folder.resolve()) if path.is_relative_to(top)), path))


_NO_PHOTO = "named after no photo"
_Row = tuple[str, RawCaption]  # A photo's path and one of its captions.


def import_folder(
    source: Path,
    captions: Sequence[Path] | None,
    images: Path | None,
    splitting: Splitting,
    photo_column: str | None,
    caption_column: str | None,
) -> Contents:
    """The dataset in a folder of photos with their captions.

    `source` is the folder, or the file of captions that lies in it. A folder among `captions` holds `.txt` files.
    """
    folder = sources.folder_of(source)
    if captions and not source.is_dir():
        raise VlparseError(f"{source} is not a folder. With --captions, give the photos' folder as the source.")
    photos, names = PhotoFolders([images or folder]), ColumnNames(photo_column, caption_column)
    problems: list[str] = []
    if given := list(dict.fromkeys(captions or ())) or ([] if source.is_dir() else [source]):
        tables, sidecars = _named_files(given, photos, names, problems)
    else:
        tables, sidecars = _found_files(source, photos, names, anywhere=bool(images))
    rows = [(caption.photo, caption) for caption in sidecars.captions(folder, given, problems)]
    if not (rows or tables):
        raise VlparseError(f"There is nothing to import. {problems[0]}")
    if sidecars.files and not (tables or problems) and (bare := len(photos.paths) - len({image for image, _ in rows})):
        console.print(f"Passed over {counted(bare, 'photo')} without a .txt.")
    read = {table: read_table(table, names, problems) for table in tables}
    return with_photos(read, folder, photos, splitting, problems, rows)


def read_table(table: Path, names: ColumnNames, problems: list[str]) -> list[RawCaption]:
    """The captions of a file, which must have some."""
    faults: list[str] = []
    if not (stated := flat_captions(read_captions(table, names, faults))):
        raise VlparseError(f"{table} has no captions. {' '.join(faults[:1])}".strip())
    problems += faults
    return stated


def with_photos(
    tables: Mapping[Path, Sequence[RawCaption]],
    folder: Path,
    photos: PhotoFolders,
    splitting: Splitting,
    problems: list[str],
    joined: Iterable[_Row] = (),
) -> Contents:
    """The contents that the tables' captions make with their photos, after the `joined` ones, which have theirs."""
    rows, missing = list(joined), []
    for table, stated in tables.items():
        # Among photos of one name, the one beside the table is meant.
        is_near = photos.folders == [folder.resolve()] and table.resolve().is_relative_to(folder.resolve())
        near = photos.nearest(table.parent) if is_near else photos
        paths, lost = sources.find_photos((caption.photo for caption in stated), near, padded=True)
        split = split_of_file(table) if len(tables) > 1 else None
        rows += [(paths[one.photo], replace(one, split=one.split or split)) for one in stated if one.photo in paths]
        first_places = {one.photo: one.place for one in reversed(stated)}
        missing += [f"{first_places[photo]}: {fault}" for photo, fault in lost.items()]
    if not rows:
        raise sources.no_photo_found(missing)
    builder = DatasetBuilder(problems + missing, lost_photos=len(missing))
    if tables and (bare := len(photos.paths) - len({image for image, _ in rows})) > 0:
        console.print(f"Passed over {counted(bare, 'photo')} without a caption.")
    by_folder = {parent: split_in(parent.name) for parent in {Path(image).parent for image, _ in rows}}
    has_split_folders = None not in by_folder.values() and len(set(by_folder.values())) > 1
    for image, caption in rows:
        builder.add(image, by_folder[Path(image).parent] if has_split_folders else None, [caption])
    return builder.contents(splitting)


def _named_files(
    given: Sequence[Path], photos: PhotoFolders, names: ColumnNames, problems: list[str]
) -> tuple[list[Path], Sidecars]:
    """The tables and the photos' own `.txt` files among those that the user names."""
    folders, files = [path for path in given if path.is_dir()], [path for path in given if not path.is_dir()]
    named = [path for path in files if path.suffix.lower() == ".txt" and path.is_file()]
    texts = {path.resolve(): path for path in (*files_under(folders, (".txt",)), *named)}
    sidecars = Sidecars.among(texts.values(), photos, names, anywhere=True)
    if folders and not sidecars.files:
        raise VlparseError(f"{folders[0]} has no .txt that is named after a photo under {photos}.")
    others = set(sidecars.others)
    strays = [path for path in named if sidecars.files and path in others and not names_photos(path, names, photos)]
    problems += [
        f"{path} is named after no photo under {photos}, and is no table of their captions. Rename it or leave it out."
        for path in strays
        if not is_about_the_folder(path)
    ]
    _note_passed(others.difference(named), _NO_PHOTO)
    no_tables = {*strays, *(set(named) - others)}
    return [path for path in files if path not in no_tables], sidecars


def _found_files(source: Path, photos: PhotoFolders, names: ColumnNames, anywhere: bool) -> tuple[list[Path], Sidecars]:
    """The folder's one file of captions, or one for each split, or else its photos' own `.txt` files."""
    texts = _outside_datasets(files_under([source], (".txt",)), source)
    sidecars = Sidecars.among(texts, photos, names, anywhere)
    own = set(sidecars.files)
    candidates = sources.files_in(source, *(f"*{suffix}" for suffix in SUFFIXES))
    files = [path for path in _outside_datasets(candidates, source) if path not in own]
    tables = likeliest = _likeliest(files)
    if own and not any(names_photos(table, names, photos) for table in tables):
        # Downloaders and taggers leave tables and JSON of their own among the photos.
        tables = _likeliest([path for path in files if names_photos(path, names, photos)])
    if tables:
        sources.one_for_each_split(
            tables, source, "Choose with --captions, which also takes a folder of PHOTO.txt files."
        )
        sources.note_passed_over(source, tables)
        if own:
            passed = counted(len(own), ".txt file")
            console.print(f"Passed over {passed} named after photos. Add `--captions {source}` to take those.")
        return tables, Sidecars(photos, anywhere)
    if not own:
        raise VlparseError(
            f"{source} has no CSV, TSV or JSON file of captions, and no .txt beside a photo. Name one with --captions."
        )
    _note_passed([path for path in likeliest if path not in sidecars.others], "without captions of these photos")
    _note_passed(sidecars.others, _NO_PHOTO)
    return [], sidecars


def _likeliest(files: Sequence[Path]) -> list[Path]:
    """The files of the kind that is likeliest to hold captions, so that a notes.txt beside captions.csv is no rival."""
    return (
        [path for path in files if path.suffix.lower() in (".csv", ".tsv", ".jsonl", ".ndjson")]
        or [path for path in files if path.suffix.lower() in (".txt", ".json") and "caption" in path.name.lower()]
        or [path for path in files if path.suffix.lower() == ".json" and seems_karpathy(path)]
        or [path for path in files if not is_about_the_folder(path)]
    )


def _outside_datasets(files: Iterable[Path], source: Path) -> list[Path]:
    """The files that lie in no dataset that an earlier import wrote inside the source."""
    listed = list(files)
    folders = {parent for folder in {path.parent for path in listed} for parent in (folder, *folder.parents)}
    ours = [folder for folder in folders if folder.is_relative_to(source) and DATASET.holds(folder)]
    return [path for path in listed if not any(map(path.is_relative_to, ours))]


def _note_passed(files: Iterable[Path], why: str) -> None:
    if passed := sorted(path.name for path in files if not is_about_the_folder(path)):
        shown = ", ".join(passed[:5]) + " and more" * (len(passed) > 5)
        console.print(f"Passed over {counted(len(passed), 'file')} {why}: {shown}.")
