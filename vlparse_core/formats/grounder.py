"""A grounder's JSON Lines: spans with ranked boxes, and a photo's proposals. Boxes stay as they were written."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AliasChoices, Field, FiniteFloat

from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import Size
from vlparse_core.formats.jsonl import Record, adapter_of, as_record, validated

_Boxes = tuple[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat], ...]
_Side = Annotated[FiniteFloat, Field(gt=0)]


@dataclass(frozen=True)
class Span:
    """`token_range` counts from 1 and includes its end. `char_range` counts from 0 and does not."""

    boxes: _Boxes
    scores: tuple[FiniteFloat, ...] | None = None
    phrase: str | None = None
    token_range: tuple[int, int] | None = None
    char_range: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if not (self.phrase or self.token_range or self.char_range):
            raise VlparseError("A span needs its `phrase`, its `token_range` or its `char_range`.")
        if self.scores is not None and len(self.scores) != len(self.boxes):
            raise VlparseError(f"A span has {len(self.boxes)} boxes but {len(self.scores)} scores. Give one for each.")


@dataclass(frozen=True, kw_only=True)
class _OfPhoto:
    image: Annotated[str | int | None, Field(validation_alias=AliasChoices("image", "image_id"))] = None
    width: _Side | None = None
    height: _Side | None = None

    @property
    def size(self) -> Size | None:
        return (self.width, self.height) if self.width and self.height else None


@dataclass(frozen=True, kw_only=True)
class Proposals(_OfPhoto):
    boxes: _Boxes

    def __post_init__(self) -> None:
        if self.image is None:
            raise VlparseError("Name the photo of these boxes in `image`.")


@dataclass(frozen=True, kw_only=True)
class GroundedCaption(_OfPhoto):
    id: str | int | None = None
    text: Annotated[str | None, Field(validation_alias=AliasChoices("text", "caption"))] = None
    tokens: tuple[str, ...] | None = None
    heads: tuple[int | None, ...] | None = None
    spans: tuple[Span, ...]

    def __post_init__(self) -> None:
        if not (self.text or self.tokens):
            raise VlparseError("Give the whole caption, as `text` or `tokens`.")
        if self.heads and not self.tokens:
            raise VlparseError("`heads` need the `tokens` that they count. Give them.")
        if not self.tokens and any(span.token_range for span in self.spans):
            raise VlparseError("A `token_range` needs the `tokens` that it counts. Give them, or use `char_range`.")


_CAPTION, _PROPOSALS = adapter_of(GroundedCaption), adapter_of(Proposals)


def is_grounded_caption(record: Record) -> bool:
    return "spans" in record or ("boxes" in record and "heads" not in record)


def to_grounded_caption(record: Record) -> GroundedCaption:
    """A line without `spans` is itself one span of its caption."""
    spans = record.get("spans", [record])
    if isinstance(spans, list):
        spans = [as_record(span) if isinstance(span, dict) else span for span in spans]
    return validated(_CAPTION, record | {"spans": spans})


def to_proposals(record: Record) -> Proposals:
    return validated(_PROPOSALS, record)
