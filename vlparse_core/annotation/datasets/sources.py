"""Finding annotation files, and their photos, in what the user names as the source."""

from collections.abc import Iterable
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo_names import PhotoFolders

_ANNOTATION_FOLDERS = ("annotations", "scenegraphs")


def files_in(source: Path, *patterns: str) -> list[Path]:
    """The files whose names, in lower case, fit a pattern: up to two folders down, or beside a source that is a file.

    They come in the patterns' order.
    """
    if not source.exists():
        raise VlparseError(f"There is no file or folder {source}.")
    folder = source if source.is_dir() else source.parent
    found = [
        path
        for depth in ("*", "*/*", "*/*/*")[: 3 if source.is_dir() else 1]
        for path in sorted(folder.glob(depth))
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    return [path for pattern in patterns for path in found if Path(path.name.lower()).match(pattern) and path.is_file()]


def named_or_found(source: Path, what: str, *patterns: str) -> list[Path]:
    """The source itself if it is a file, whatever its name."""
    found = [source] if source.is_file() else files_in(source, *patterns)
    if not found:
        raise VlparseError(f"{source} has no {what}. If the file has another name, give it in place of the folder.")
    return found


def photos_for(source: Path, images: Path | None) -> PhotoFolders:
    """Under `images`, or else beside the source. Publishers put `annotations/` next to the photos' folders."""
    folder = (source if source.is_dir() else source.parent).absolute()
    return PhotoFolders([images or (folder.parent if folder.name.lower() in _ANNOTATION_FOLDERS else folder)])


def find_photos(names: Iterable[str], photos: PhotoFolders, padded: bool = False) -> tuple[dict[str, str], list[str]]:
    """The path of each name that finds one photo, and a message for each of the others."""
    found, faults = {}, []
    for name in dict.fromkeys(names):
        try:
            if image := photos.find(name, padded):
                found[name] = image
            else:
                faults.append(f"The photo {name!r} is not under {photos}.")
        except VlparseError as error:
            faults.append(str(error))
    return found, faults


def none_found(faults: Iterable[str]) -> VlparseError:
    return VlparseError(f"Found none of the photos. {next(iter(faults), '')} Name their folder with --images.")
