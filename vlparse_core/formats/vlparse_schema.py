"""The published schema of `vlparse.json` (Lou et al., 2022). No real file could be checked, so it is held strictly."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from vlparse_core.formats.json_file import JsonRow
from vlparse_core.formats.photo_size import Size
from vlparse_core.structure import Box

PIXEL_DECIMALS = 6

# A list, or one string with spaces between the items.
_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else str(value).split())
_Ids = Annotated[
    list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value] * (value != ""))
]


class _Strict(JsonRow):
    model_config = ConfigDict(extra="forbid")


class ImageRow(_Strict):
    """A photo's ids and its size in pixels."""

    coco_id: str | None = None
    vg_id: str | None = None
    height: PositiveFloat
    width: PositiveFloat


class PercentBox(_Strict):
    """An object's box in per cent of the photo's sides, with its label and its attributes between semicolons."""

    x: float
    y: float
    width: NonNegativeFloat
    height: NonNegativeFloat
    label: str
    attribute: str = ""

    @property
    def corners(self) -> Box:
        return Box(self.x, self.y, self.x + self.width, self.y + self.height)

    def in_pixels(self, size: Size) -> Box:
        sides = zip(self.corners, (*size, *size), strict=True)
        return Box(*(round(percent * side / 100, PIXEL_DECIMALS) for percent, side in sides))


class RelationshipRow(_Strict):
    """A relationship between two boxes, which are named by their ids."""

    subject: str = Field(alias="from")
    object: str = Field(alias="to")
    label: str


class SpanRow(_Strict):
    """The words of an object or a relationship, with the ids of what they are aligned to."""

    label: Annotated[Literal["object", "relationship"], BeforeValidator(lambda label: str(label).strip().lower())]
    start: NonNegativeInt
    end: NonNegativeInt
    text: str
    attribute_start: int = 0
    attribute_end: int = 0
    attribute_text: str = ""
    of: _Ids = Field(default_factory=list)
    alignment: _Ids = Field(default_factory=list)


class SentenceRow(_Strict):
    """A caption with its tags, heads and spans."""

    text: str
    pos: Annotated[list[str | None], _LISTED]
    dephead: Annotated[list[int | None], _LISTED]
    span: dict[str, SpanRow] = Field(default_factory=dict)


class PhotoRow(_Strict):
    """One photo with its scene graph and its sentences.

    Sentences are checked one at a time, so that a bad one costs no other.
    """

    image: ImageRow
    box: dict[str, PercentBox] = Field(default_factory=dict)
    relationship: dict[str, RelationshipRow] = Field(default_factory=dict)
    sentence: dict[str, Any]

    @property
    def size(self) -> Size:
        return Size(self.image.width, self.image.height)
