"""The entries of another system's file, before they have found their captions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vlparse_core.formats.box_conventions import BoxNumbers, WidthHeight
from vlparse_core.formats.paper_tsv import IndexedCandidate
from vlparse_core.interchange.spool import Spool
from vlparse_core.structure import Failure, JointParse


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
    picks: tuple[tuple[IndexedCandidate, ...], ...] = ()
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


class SpooledEntries:
    """Predictions and failures in their file's order, on disk. `outlines` has an item for each."""

    def __init__(self, entries: Iterable[Prediction | Failure] = ()) -> None:
        self._whole, self.outlines = Spool[Prediction | Failure](), Spool[PredictionOutline | Failure]()
        for entry in entries:
            self.append(entry)

    def __len__(self) -> int:
        return len(self._whole)

    def __iter__(self) -> Iterator[Prediction | Failure]:
        return iter(self._whole)

    def __getitem__(self, index: int) -> Prediction | Failure:
        return self._whole[index]

    def __setitem__(self, index: int, entry: Prediction | Failure) -> None:
        self._whole[index], self.outlines[index] = entry, _outline(entry)

    def append(self, entry: Prediction | Failure) -> None:
        self._whole.append(entry)
        self.outlines.append(_outline(entry))


def _outline(entry: Prediction | Failure) -> PredictionOutline | Failure:
    if isinstance(entry, Failure):
        return entry
    return PredictionOutline(entry.place, entry.parse.id, entry.parse.image, entry.parse.tokens, entry.has_boxes)
