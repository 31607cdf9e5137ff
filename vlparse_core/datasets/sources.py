"""Finding annotation files, and their photos, in what the user names as the source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from vlparse_core.datasets.splits import split_of_file
from vlparse_core.errors import VlparseError
from vlparse_core.formats.karpathy import seems_karpathy
from vlparse_core.formats.photo_names import PhotoFolders, path_readings, photo_stem, plain_file_name, shared_folders
from vlparse_core.formats.text import composed, folded
from vlparse_core.progress import console

_ANNOTATION_FOLDERS = ("annotations", "scenegraphs")


def folder_of(source: Path) -> Path:
    """The source itself if it is a folder, or else the folder that it lies in. It must exist."""
    if not source.exists():
        raise VlparseError(f"There is no file or folder {source}.")
    return source if source.is_dir() else source.parent


def files_in(source: Path, *patterns: str) -> list[Path]:
    """The files whose names, in lower case, fit a pattern: up to two folders down, or beside a source that is a file.

    They come in the patterns' order.
    """
    folder = folder_of(source)
    found = [
        path
        for depth in ("*", "*/*", "*/*/*")[: 3 if source.is_dir() else 1]
        for path in sorted(folder.glob(depth))
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    return [
        path
        for pattern in map(composed, patterns)
        for path in found
        if fnmatchcase(composed(path.name).lower(), pattern) and path.is_file()
    ]


def named_or_found(source: Path, what: str, *patterns: str) -> list[Path]:
    """The source itself if it is a file, whatever its name, or else the files in it that fit a pattern."""
    found = [source] if source.is_file() else files_in(source, *patterns)
    if not found:
        raise VlparseError(f"{source} has no {what}. If the file has another name, give it in place of the folder.")
    return found


def karpathy_files(source: Path, corpus: str = "") -> list[Path]:
    """Karpathy's files in a folder. He ships three together, so those named after `corpus` count if there are any."""
    found = list(filter(seems_karpathy, files_in(source, "*.json"))) if source.is_dir() else []
    return [path for path in found if corpus in path.name.lower()] or found


def one_for_each_split(tables: list[Path], source: Path, mend: str) -> list[Path]:
    """The files of captions, if there is one or each is named after its own split."""
    splits = set(map(split_of_file, tables))
    if len(tables) > 1 and (None in splits or len(splits) < len(tables)):
        shown = ", ".join(str(path.relative_to(source)) for path in tables[:5])
        raise VlparseError(f"Several files under {source} could hold captions: {shown}. {mend}")
    return tables


def note_passed_over(source: Path, read: Sequence[Path]) -> None:
    """Say that a file of Karpathy's lies in the source and was not read, since its splits may be what is wanted."""
    for path in [path for path in karpathy_files(source) if path not in read][:1]:
        console.print(f"Passed over {path.name}. For its captions and splits, give that file as the source.")


def photo_folders_of(source: Path, images: Path | None) -> PhotoFolders:
    """The photos under `images`, or else beside the source.

    Publishers put `annotations/` next to the photos' folders.
    """
    folder = folder_of(source).absolute()
    return PhotoFolders([images or (folder.parent if folder.name.lower() in _ANNOTATION_FOLDERS else folder)])


def find_photos(
    names: Iterable[str], photos: PhotoFolders, padded: bool = False
) -> tuple[dict[str, str], dict[str, str]]:
    """The path of each name that finds one photo, and a message under each of the other names."""
    found, faults = {}, {}
    for name in dict.fromkeys(names):
        try:
            if image := photos.find(name, padded):
                found[name] = image
            else:
                faults[name] = _not_found(name, photos)
        except VlparseError as error:
            faults[name] = str(error)
    for name, rival in list(_rivals(found)):
        faults[name] = (
            f"{name!r} and {rival!r} name two photos, and only {found.pop(name)} is here. "
            "Put each in a folder that is named as in its path."
        )
    return found, faults


def _not_found(name: str, photos: PhotoFolders) -> str:
    elsewhere = photos.namesakes(plain_file_name(name))
    hint = f" If it is {elsewhere[0]}, correct the folders in its path." if elsewhere else ""
    return f"The photo {name!r} is not under {photos}.{hint}"


def _rivals(found: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each foreign path whose photo may well be another path's, with that other.

    Two paths from one root, such as /data/train/1.jpg and /data/val/1.jpg, are two photos. If both found the same file,
    it belongs to the one that shares the most folders with it, and to neither if they share none.
    """
    claims = defaultdict(list)
    for name, image in found.items():
        if (path := path_readings(name)[0]).is_foreign:
            claims[image, path.folders[:1]].append((name, path))
    for (image, _), claimed in claims.items():
        if len(claimed) > 1:
            shared = {name: shared_folders(path.folders, Path(image).parent) for name, path in claimed}
            spelt = {name: folded("/".join((*path.folders, photo_stem(path.file)))) for name, path in claimed}
            for name in shared:
                others = (other for other in shared if spelt[other] != spelt[name])
                if rival := next((other for other in others if shared[other] > shared[name] or not shared[name]), ""):
                    yield name, rival


def no_photo_found(faults: Iterable[str]) -> VlparseError:
    """The error for a source none of whose photos was found, with the first fault."""
    return VlparseError(f"Found none of the photos. {next(iter(faults), '')} Name their folder with --images.")
