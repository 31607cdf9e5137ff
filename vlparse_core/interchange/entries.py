"""The entries of another system's file, before they are matched to their captions.

They lie in temporary files, so that memory does not grow with the file.
"""

import os
import pickle
import sqlite3
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Generic, NamedTuple, TypeVar

from vlparse_core.errors import SetupError
from vlparse_core.formats.box_conventions import BoxFrame, BoxNumbers, WidthHeight, WrittenBox
from vlparse_core.formats.paper_tsv import Picks
from vlparse_core.structure import Failure, JointParse

_Item = TypeVar("_Item")
_MOST_IN_MEMORY = 2**20  # Bytes.


class Spool(Generic[_Item]):
    """A list that takes eight bytes of memory an item. Its file has no name, and so goes even with a killed process."""

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._starts = array("q")
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[_Item]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> _Item:
        self._file.seek(self._starts[index])
        return pickle.load(self._file)

    def __setitem__(self, index: int, item: _Item) -> None:
        self._starts[index] = self._written(item)

    def append(self, item: _Item) -> None:
        self._starts.append(self._written(item))

    def _written(self, item: _Item) -> int:
        try:
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
            self._file.flush()
        except OSError as error:
            raise _unwritable(error) from error
        return start


class DistinctBoxes:
    """A set of boxes on disk, which gives them in the order in which they first came.

    SQLite sorts them in temporary files.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)  # Any thread may collect it.
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE boxes (a, b, c, d, frame)")
        self._frames: dict[BoxFrame, int] = {}

    def __bool__(self) -> bool:
        return bool(self._frames)

    def add(self, boxes: Iterable[WrittenBox]) -> None:
        rows = ((*numbers, self._frames.setdefault(frame, len(self._frames))) for numbers, frame in boxes)
        try:
            self._database.executemany("INSERT INTO boxes VALUES (?, ?, ?, ?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise _unwritable(error) from error

    def __iter__(self) -> Iterator[WrittenBox]:
        frames = list(self._frames)
        try:
            rows = self._database.execute("SELECT * FROM boxes GROUP BY a, b, c, d, frame ORDER BY min(rowid)")
            yield from (((a, b, c, d), frames[frame]) for a, b, c, d, frame in rows)
        except sqlite3.OperationalError as error:
            raise _unwritable(error) from error


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the last write again.
        file.close()


def _unwritable(error: Exception) -> SetupError:
    return SetupError(
        f"Cannot write a temporary file: {getattr(error, 'strerror', None) or error}. "
        "Free some space, or set TMPDIR to a folder with as much room as the predictions take."
    )


@dataclass(frozen=True)
class PlacedSpan:
    """Tokens, counted from 1, with their boxes as they were written and their scores, best first."""

    tokens: range
    ranking: tuple[tuple[BoxNumbers, float | None], ...]


@dataclass(frozen=True)
class Prediction:
    """What a system predicted for one caption, with its place in the file.

    `spans` and `picks` become alignments once the photo is known. `size` is that of the copy the system saw.
    """

    place: str
    parse: JointParse
    spans: tuple[PlacedSpan, ...] = ()
    picks: Picks = ()
    size: WidthHeight | None = None

    @property
    def has_boxes(self) -> bool:
        return bool(self.spans or any(self.picks) or self.parse.has_boxes)


class PredictionOutline(NamedTuple):
    """The small part of a prediction that matching reads."""

    place: str
    id: str | int | None
    image: str | None
    tokens: tuple[str, ...]
    has_boxes: bool


class SpooledEntries(Spool[Prediction | Failure]):
    """Predictions and failures in their file's order, on disk. `outlines` has an item for each."""

    def __init__(self, entries: Iterable[Prediction | Failure] = ()) -> None:
        self.outlines = Spool[PredictionOutline | Failure]()
        super().__init__(entries)

    def __setitem__(self, index: int, item: Prediction | Failure) -> None:
        super().__setitem__(index, item)
        self.outlines[index] = _outline(item)

    def append(self, item: Prediction | Failure) -> None:
        super().append(item)
        self.outlines.append(_outline(item))


def _outline(entry: Prediction | Failure) -> PredictionOutline | Failure:
    if isinstance(entry, Failure):
        return entry
    return PredictionOutline(entry.place, entry.parse.id, entry.parse.image, entry.parse.tokens, entry.has_boxes)
