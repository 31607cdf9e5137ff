"""The caption of a model's output that does not repeat it, which is found by its id, its photo or its turn."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

from vlparse_core.errors import VlparseError
from vlparse_core.interchange.entries import Spool
from vlparse_core.interchange.spelling import id_key, photo_keys, photo_of
from vlparse_core.structure import Pair


class CaptionLender:
    """Hands out the captions of a dataset or a gold. A photo's go in order, as do all if no photo is named."""

    def __init__(self, captions: Spool[Pair]) -> None:
        self._captions, self._turns = captions, Counter[str | None]()

    def keys_for(self, record: Mapping[str, object]) -> dict[str, object]:
        """The `id` and the `tokens` of the caption that a line without one is for."""
        if not len(self._captions):
            raise VlparseError("The output names no caption. Add its `text` to the line, or give --dataset or --gold.")
        name, image = record.get("id"), record.get("image", record.get("image_id"))
        if name is None or (row := self._rows_by_id.get(id_key(str(name)))) is None:
            if name is not None and image is None:
                raise VlparseError(f"No caption has the id {name!r}. Add the caption to the line, as `text`.")
            photo = None if image is None else photo_keys(str(image))[1]
            rows = range(len(self._captions)) if photo is None else self._rows_by_photo.get(photo, [])
            if (turn := self._turns[photo]) >= len(rows):
                raise VlparseError("No caption is left for this output. Add the caption to the line, as `text`.")
            row, self._turns[photo] = rows[turn], turn + 1
        return {"id": self._captions[row].id, "tokens": self._captions[row].tokens}

    @cached_property
    def _rows_by_id(self) -> dict[str | None, int]:
        return {id_key(caption.id): row for row, caption in enumerate(self._captions)}

    @cached_property
    def _rows_by_photo(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, caption in enumerate(self._captions):
            rows[photo_keys(photo_of(caption.image, caption.id))[1]].append(row)
        return rows
