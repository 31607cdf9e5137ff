"""Between photos on disk and the names that annotation files give them.

A name may be a path as a labelling tool or another machine wrote it. That is only read as text, and never fetched.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PHOTO_SUFFIXES
from vlparse_core.formats.text import composed, folded

_ELIDED = "..."
# A root, a home, a variable, a drive or a URL's scheme.
_FOREIGN = re.compile(rf"[/\\~]|(?:\$\S+?|%\w+%|[\w@.-]+:|{re.escape(_ELIDED)})[/\\]")
_WEB = re.compile(r"https?://", re.IGNORECASE)
# Label Studio serves a local file by a query, and puts eight hexadecimal digits before the name of an uploaded one.
_LOCAL_FILE = re.compile(r"(?:^|/)data/local-files/?\?d=(.+)")
_UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?(?P<stored>[0-9a-f]{8}-(?P<name>[^/]+))$")


class PhotoPath(NamedTuple):
    """One way to read a photo's name as a path.

    A foreign path starts outside this machine's folder of photos. `is_upload` says that `file` is `as_uploaded`.
    """

    folders: tuple[str, ...]
    file: str
    is_foreign: bool
    is_upload: bool = False


def path_readings(name: str) -> list[PhotoPath]:
    """The paths that a name may stand for, the most literal first, since a file's own name may hold `%20` or `#`."""
    name = name.strip()
    if served := _LOCAL_FILE.search(name):
        texts = [in_any_folder(decode(served[1])) for decode in (unquote, unquote_plus)]
    else:
        bare = re.split(r"[?#]", name)[0] if _WEB.match(name) else name
        texts = [bare, unquote(bare)]
    readings = [reading for text in texts if (reading := _reading(text))]
    if upload := _UPLOAD.search(texts[-1].replace("\\", "/")):
        readings += [PhotoPath((), upload["stored"], True), PhotoPath((), upload["name"], True, is_upload=True)]
    return list(dict.fromkeys(readings))


def plain_file_name(name: str) -> str:
    """The file's own name, without folders, escapes, a URL's query or an upload's prefix."""
    readings = path_readings(name)
    return readings[-1].file if readings else ""


def in_any_folder(path: str) -> str:
    """A relative path as a foreign one, whose folders only help to choose among photos of one name."""
    return f"{_ELIDED}/{path}"


def as_uploaded(file_name: str) -> str:
    """The name as Label Studio stores an upload, with underscores for spaces and no other marks than `-` and `.`."""
    return re.sub(r"[^-\w.]", "", file_name.strip().replace(" ", "_"))


def _reading(text: str) -> PhotoPath | None:
    parts = [part for part in re.split(r"[/\\]", text) if part not in ("", ".", "..")]
    return PhotoPath(tuple(parts[:-1]), parts[-1], bool(_FOREIGN.match(text))) if parts else None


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
