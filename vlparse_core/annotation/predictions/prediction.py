"""One entry of another system's file, before it has found its caption."""

from dataclasses import dataclass

from vlparse_core.formats.box_conventions import Numbers, Size
from vlparse_core.formats.paper_tsv import Pick
from vlparse_core.structure import JointParse


@dataclass(frozen=True)
class PlacedSpan:
    """Tokens, counted from 1, with their boxes as they were written and their scores, best first."""

    tokens: range
    ranking: tuple[tuple[Numbers, float | None], ...]


@dataclass(frozen=True)
class Prediction:
    """`spans` and `picks` become alignments once the photo is known. `size` is that of the copy the system saw."""

    place: str
    parse: JointParse
    spans: tuple[PlacedSpan, ...] = ()
    picks: tuple[tuple[Pick, ...], ...] = ()
    size: Size | None = None

    @property
    def has_boxes(self) -> bool:
        return bool(self.spans or any(self.picks) or self.parse.has_boxes)
