"""Between photos on disk and the names that annotation files give them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.names import composed, folded
from vlparse_core.formats.photo import PHOTO_SUFFIXES
from vlparse_core.formats.photo_paths import PhotoPath, as_uploaded, path_readings


def photo_ids(images: Iterable[str]) -> dict[str, str]:
    """Each photo's id: its file's name without the suffix, or as much more of its path as tells it from the others."""
    ids = {image: Path(image).stem for image in images}
    for depth in range(1, max((len(Path(image).parts) for image in ids), default=0) + 1):
        counts = Counter(map(composed, ids.values()))
        if not (shared := [image for image, name in ids.items() if counts[composed(name)] > 1]):
            break
        ids |= {image: "/".join(Path(image).parts[-depth:]) for image in shared}
    return ids


def photo_stem(name: str) -> str:
    """A name without its folders and its photo suffix."""
    last = name.replace("\\", "/").rpartition("/")[2]
    return last.rpartition(".")[0] if last.lower().endswith(PHOTO_SUFFIXES) else last


class PhotoFolders:
    """The photos under some folders.

    A name finds one in any letter case and Unicode form, with or without its suffix and folders.
    """

    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self.paths = {str(path): path for path in files_under(self.folders, PHOTO_SUFFIXES)}
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths.values():
            self._by_stem[_stem_key(path.stem)].append(path)

    def __str__(self) -> str:
        return " or ".join(map(str, self.folders))

    def find(self, name: str, padded: bool = False) -> str | None:
        """The path of the one photo that fits a name best, or None. Several that fit equally are an error.

        With `padded`, a number also finds a file whose name has zeros before it, which spreadsheets drop.
        """
        if name in self.paths:
            return name
        for reading in path_readings(name):
            if best := self._closest(reading, padded):
                if len(best) > 1:
                    mend = "Give more of its path, or a folder that holds only one of them."
                    raise VlparseError(f"The photo {name.strip()!r} could be {best[0]} or {best[1]}. {mend}")
                return str(best[0])
        return None

    def nearest(self, folder: Path) -> "PhotoFolders":
        """The same photos, where a relative name also starts from `folder`, which lies among them."""
        near = copy(self)
        near.folders = list(dict.fromkeys([*self.folders, folder.resolve()]))
        return near

    def namesakes(self, file: str, padded: bool = False) -> list[Path]:
        """The photos that have this file name, with or without its suffix, in any folder."""
        stem = photo_stem(file)
        found = self._by_stem.get(_stem_key(stem), [])
        if stem != file:
            found = [path for path in found if folded(path.name) == folded(file)]
        exact = [path for path in found if folded(path.stem) == folded(stem)]
        return exact or (found if padded and not stem.startswith("0") else [])

    def _closest(self, reading: PhotoPath, padded: bool) -> list[Path]:
        """The photos that fit one reading of a path best."""
        if reading.is_upload:
            return self._by_uploaded_name.get(folded(reading.file), [])
        stem = photo_stem(reading.file)
        homes = [composed(str(top.joinpath(*reading.folders))) for top in self.folders]
        closeness = {
            path: (shared, composed(path.stem) == composed(stem), composed(str(path.parent)) in homes)
            for path in self.namesakes(reading.file, padded)
            for shared in [shared_folders(reading.folders, path.parent)]
            if reading.is_foreign or shared == len(reading.folders)  # A relative path must fit.
        }
        closest = max(closeness.values(), default=None)
        best = [path for path in closeness if closeness[path] == closest]
        if len({path.parent for path in best}) == 1:  # On Linux, one folder can hold a name in both Unicode forms.
            return [path for path in best if path.stem == stem] or best
        return best

    @cached_property
    def _by_uploaded_name(self) -> dict[str, list[Path]]:
        """The photos by the names that Label Studio would give them.

        An upload loses the accents of a name that is not composed.
        """
        photos = defaultdict(list)
        for path in self.paths.values():
            for name in {folded(as_uploaded(form)) for form in (path.name, composed(path.name))}:
                photos[name].append(path)
        return photos


def files_under(folders: Iterable[Path], suffixes: Sequence[str]) -> Iterator[Path]:
    """The files that have one of the suffixes, at any depth. Folders that are links are entered, once each."""
    seen: set[Path] = set()

    def under(folder: Path) -> Iterator[Path]:
        if folder.resolve() not in seen:
            seen.add(folder.resolve())
            # Hidden files are macOS's litter.
            for path in sorted(path for path in folder.glob("*") if not path.name.startswith(".")):
                if path.suffix.lower() in suffixes:
                    yield path
                elif path.is_dir():
                    yield from under(path)

    for folder in folders:
        if not folder.is_dir():
            raise VlparseError(f"{folder} is not a folder.")
        yield from under(folder)


def shared_folders(named: Sequence[str], folder: Path) -> int:
    """How many of the innermost folders of a named path are also those of a folder on disk."""
    pairs = list(zip(reversed(named), reversed(folder.parts), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if folded(one) != folded(other)), len(pairs))


def _stem_key(stem: str) -> str:
    return stem.lstrip("0") if stem.isdecimal() else folded(stem)
