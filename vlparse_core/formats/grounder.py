"""A grounder's JSON: spans with ranked boxes, and a photo's proposals. Boxes stay as they were written."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, Field, FiniteFloat

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.box_conventions import WidthHeight
from vlparse_core.formats.json_stream import member_texts
from vlparse_core.formats.jsonl import Record, adapter_of, as_record, numbered_records, parse_record, validated

_Boxes = tuple[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat], ...]
# A line of parses.jsonl has one of these keys.
PREDICTED = frozenset(
    {"heads", "alignments", "candidates", "error", "brackets", "triples", "scene_graph", "arc_scores"}
)
NOTHING_PREDICTED = (
    "Nothing is predicted here. Give `heads`, `alignments`, or `spans` with `boxes`. "
    "`arc_scores`, `brackets` and `triples` serve too."
)
_BESIDE_SPANS = ("heads", "head_posteriors", "brackets", "triples")
_KEYS_SEEN = 20  # To tell the layout of a file of proposals.
_FARTHEST = 10**9
_BOX_KEYS = ("boxes", "box", "bbox")
_Side = Annotated[FiniteFloat, Field(gt=0)]


@dataclass(frozen=True)
class GroundedSpan:
    """A phrase of a caption, with its ranked boxes.

    `token_range` counts from 1 and includes its end. `char_range` counts from 0 and does not.
    """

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
        if any(max(map(abs, box)) > _FARTHEST for box in self.boxes):
            raise VlparseError(f"A box has a number past {_FARTHEST:,}, which no photo reaches. Leave it out.")


@dataclass(frozen=True, kw_only=True)
class _PhotoRecord:
    """A record about one photo, with the size of the copy that the system saw."""

    image: Annotated[str | int | None, Field(validation_alias=AliasChoices("image", "image_id"))] = None
    width: _Side | None = None
    height: _Side | None = None

    @property
    def size(self) -> WidthHeight | None:
        return (self.width, self.height) if self.width and self.height else None


@dataclass(frozen=True, kw_only=True)
class Proposals(_PhotoRecord):
    """The boxes that a system chose from in one photo."""

    boxes: _Boxes

    def __post_init__(self) -> None:
        if self.image is None:
            raise VlparseError("Name the photo of these boxes in `image`.")


@dataclass(frozen=True, kw_only=True)
class GroundedCaption(_PhotoRecord):
    """A grounder's line without its spans, which are read one by one so that a bad one costs no other."""

    id: str | int | None = None
    text: Annotated[str | None, Field(validation_alias=AliasChoices("text", "caption"))] = None
    tokens: tuple[str, ...] | None = None
    heads: tuple[int | None, ...] | None = None

    def __post_init__(self) -> None:
        if not (self.text or self.tokens):
            raise VlparseError("Give the whole caption, as `text` or `tokens`.")
        if self.heads and not self.tokens:
            raise VlparseError("`heads` need the `tokens` that they count. Give them.")


_CAPTION, _SPAN, _PROPOSALS = adapter_of(GroundedCaption), adapter_of(GroundedSpan), adapter_of(Proposals)


def is_grounded_caption(record: Record) -> bool:
    """Whether a record is a grounder's line, rather than one of `parses.jsonl`."""
    if "spans" in record or "boxes" in record:
        return "spans" in record or record.keys().isdisjoint(_BESIDE_SPANS)
    return any(key in record for key in _BOX_KEYS) and PREDICTED.isdisjoint(record)


def to_grounded_caption(record: Record) -> GroundedCaption:
    return validated(_CAPTION, record)


def structure_of(record: Record) -> Record:
    """The keys of a grounder's line that state a tree or a graph beside its spans."""
    keys = (*_BESIDE_SPANS, *["sentences"] * bool(record.get("head_posteriors")))
    return {key: record[key] for key in keys if record.get(key) or (key, record.get(key)) == ("brackets", [])}


def raw_spans(record: Record) -> list[object]:
    """A line's spans, each for `to_span`. A line without `spans` is itself one span of its caption."""
    if not isinstance(spans := record.get("spans", [record]), list):
        raise VlparseError("`spans`: Input should be a valid list.")
    return spans


def to_span(stated: object) -> GroundedSpan:
    """The span in a JSON object.

    A single detection may have a `box` or a `bbox`, and a `score`, in place of the two lists.
    """
    if isinstance(stated, VlparseError):  # One that could not be taken from a model's output.
        raise stated
    if not isinstance(stated, dict):
        raise VlparseError("A span is an object, {…}, with a `phrase` and its `boxes`.")
    record = as_record(stated)
    if (key := next((key for key in _BOX_KEYS if key in record), None)) and isinstance(boxes := record[key], list):
        record["boxes"] = boxes = [boxes] if boxes and not any(isinstance(box, list) for box in boxes) else boxes
        score = record.get("score") if record.get("scores") is None else record["scores"]
        if isinstance(score, int | float):
            record["scores"] = [score] * len(boxes)
    return validated(_SPAN, record)


def each_proposals(path: Path, faults: list[str]) -> Iterator[tuple[str, Proposals]]:
    """Each photo's proposals, with their place in the file. A bad photo goes into `faults`.

    The file has a record for each photo or, as that of Lou et al. (2022), is one object `{coco_id: [boxes]}`.
    """
    if _is_by_photo(path):
        records = (
            (f"{path}, photo {key!r}", f'{{"image": {json.dumps(key)}, "boxes": {boxes}}}')
            for key, boxes in member_texts(path)
        )
    else:
        records = ((f"{path}, line {number}", text) for number, text in numbered_records(path))
    for place, text in records:
        with noted(faults), located(place):
            yield place, validated(_PROPOSALS, parse_record(text))


def _is_by_photo(path: Path) -> bool:
    """Whether the file's first object has mostly lists, under other keys than a record's. A pipe cannot be tried."""
    is_list = {}
    with suppress(VlparseError):
        for key, value in islice(member_texts(path), _KEYS_SEEN) if path.is_file() else ():
            is_list[key.strip().lower()] = value.startswith("[")
    return 2 * sum(is_list.values()) >= len(is_list) > 0 and is_list.keys().isdisjoint(("image", "image_id", "boxes"))
