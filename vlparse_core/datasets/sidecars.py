"""Which `.txt` files hold the captions of the photo that they are named after, and those captions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from vlparse_core.datasets.sources import find_photos
from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.caption_columns import ColumnNames
from vlparse_core.formats.caption_files import flat_captions, read_captions
from vlparse_core.formats.caption_sidecar import read_sidecar
from vlparse_core.formats.names import folded
from vlparse_core.formats.photo_names import PhotoFolders
from vlparse_core.formats.photo_paths import plain_file_name
from vlparse_core.formats.stated_caption import RawCaption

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
            found, faults = find_photos(names.values(), self.photos)
            photos |= {path: found[name] for path, name in names.items() if name in found}
            problems += faults
        return photos

    def _has_photo(self, path: Path) -> bool:
        return bool(self._beside(path) or (self.anywhere and self.photos.namesakes(path.stem)))

    def _beside(self, path: Path) -> list[Path]:
        return self._by_place.get((self._resolved(path.parent), folded(path.stem)), [])

    @cached_property
    def _resolved(self) -> Callable[[Path], Path]:
        return cache(Path.resolve)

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
