"""`Parser.parse_many`: from a caller's photos and captions to the pairs of a batch, and back to parses that draw."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, encoded_photo
from vlparse_core.prefetch import chunked
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.vision.regions import content_key

_BATCH = 256
_MEND = "Give a list of (photo, caption), with None for no photo."


def parsed_in_batches(
    parse_all: Callable[[Sequence[Pair | Failure]], Sequence[JointParse | Failure]], given: Iterable[Any]
) -> list[DrawnParse | Failure]:
    """One result for each (photo, caption). A batch names its photos by path, so bytes lie in files meanwhile."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise VlparseError(_MEND)
    results: list[DrawnParse | Failure] = []
    for chunk in chunked(given, _BATCH):
        batch = list(map(_encoded, chunk))
        with TemporaryDirectory(prefix="vlparse-") as folder:
            pairs = [_pair(one, Path(folder)) for one in batch]
            for one, pair, result in zip(batch, pairs, parse_all(pairs), strict=True):
                results.append(pair if isinstance(pair, Failure) else _as_given(result, one[0], str(pair.image)))
    return results


def _encoded(given: Any) -> Any:
    """The pair with a file's bytes in place of a PIL image, or a failure if that cannot be read."""
    if not (isinstance(given, tuple | list) and given and isinstance(given[0], Image.Image)):
        return given
    try:
        return encoded_photo(given[0]), *given[1:]
    except VlparseError as error:
        return Failure(None, str(error))


def _pair(given: Any, folder: Path) -> Pair | Failure:
    if isinstance(given, Failure):
        return given
    if not (isinstance(given, tuple | list) and len(given) == 2):
        return Failure(None, f"This is no pair. {_MEND}")
    photo, caption = given
    if not isinstance(photo, PhotoSource | None):
        return Failure(None, f"Give the photo as a path, a file's bytes or a PIL image, not as {type(photo).__name__}.")
    if not (isinstance(caption, Collection) and all(isinstance(token, str) for token in caption)):
        return Failure(None, "Give the caption as a text or as a list of strings.")
    if isinstance(photo, bytes):
        (file := folder / content_key(photo).decode()).write_bytes(photo)
        photo = file
    image = None if photo is None else str(photo)
    return Pair(text=caption, image=image) if isinstance(caption, str) else Pair(tokens=tuple(caption), image=image)


def _as_given(result: JointParse | Failure, photo: PhotoSource | None, image: str) -> DrawnParse | Failure:
    """The result with the caller's photo, and with no trace of a temporary file."""
    if not isinstance(photo, bytes):
        return result if isinstance(result, Failure) else DrawnParse.of(result, photo)
    if isinstance(result, Failure):
        return replace(result, error=result.error.removeprefix(f"{image}: ").replace(image, "The photo"))
    return DrawnParse.of(replace(result, image=None), photo)
