"""Running an extractor over many photos, which are read and decoded ahead of it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import read_photo
from vlparse_core.prefetch import ahead, chunked
from vlparse_core.structure import Box
from vlparse_core.vision.regions import BatchExtractor, Extractor, Regions, photo_key

_MOST_THREADS = 8  # Each may hold a whole photo.


class _Photo(NamedTuple):
    key: bytes
    image: str
    boxes: Sequence[Box] | None
    content: Any  # Its pixels, or what a `BatchExtractor` prepared from them.


def extract(
    images: Iterable[str],
    given: Mapping[str, Sequence[Box]],
    extractor: Extractor,
    known: Container[bytes],
    problems: list[str],
) -> Iterator[tuple[bytes, Regions]]:
    """The regions of each photo whose key is not `known`, with any `given` boxes. One that fails goes to `problems`."""
    batched = extractor if isinstance(extractor, BatchExtractor) else None
    size = batched.batch_size if batched else 1

    def load(image: str) -> _Photo | VlparseError | None:
        try:
            key = photo_key(image, boxes := given.get(image))
            if key in known or len(boxes or ()) > extractor.record.regions:
                return None
            pixels = read_photo(image)
        except VlparseError as error:
            return error
        return _Photo(key, image, boxes, batched.prepared(pixels) if batched else pixels)

    def readable() -> Iterator[_Photo]:
        threads = min(torch.get_num_threads(), size, _MOST_THREADS)
        for photo in ahead(load, images, size, threads):
            if isinstance(photo, VlparseError):
                problems.append(str(photo))
            elif photo and photo.key not in known:
                yield photo

    for batch in chunked(readable(), size):
        if batched:
            found = batched.regions_of([photo.content for photo in batch], [photo.boxes for photo in batch])
            yield from zip((photo.key for photo in batch), found, strict=True)
            continue
        try:
            yield batch[0].key, extractor.regions(batch[0].content, batch[0].boxes, batch[0].image)
        except SetupError:
            raise
        except VlparseError as error:
            problems.append(str(error))
