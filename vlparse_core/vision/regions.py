"""What an extractor gives for a photo, the key that it goes by, and the record of which extractor that was."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, Pixels, photo_bytes
from vlparse_core.structure import Box
from vlparse_core.vision.download import FASTER_RCNN, PINS

REGION_FIELDS = ("boxes", "features", "shift", "scale", "confidence")  # The fields of `Regions` with a row a region.
OWN_FEATURES = "npz"  # The name of the extractor that reads the user's own features.
DEFAULT_EPS = 1e-5  # What torchvision's batch norms have unless they are told otherwise.


def photo_key(photo: PhotoSource, boxes: Sequence[Box] | None = None) -> bytes:
    """The key of a photo's regions: a hash of its bytes and of any given boxes.

    So a photo that moved is still found, and one that changed is not.
    """
    return content_key(photo_bytes(photo) + np.array(boxes or (), "<f8").tobytes())


def content_key(data: bytes) -> bytes:
    """A hash of the bytes, as 32 hexadecimal digits."""
    return hashlib.sha256(data).hexdigest()[:32].encode()


@dataclass(frozen=True)
class ExtractorRecord:
    """Everything that shapes the features. Caches and checkpoints carry it, and only equal ones go together."""

    name: str
    model: str  # A published model's name, the path of the user's own files, or an outside extractor's version.
    image_size: int
    regions: int  # The most that a photo gets.
    nms: float  # The IoU from which the less confident of two boxes is suppressed.
    nouns: str  # A hash of the nouns that set OWL-ViT's confidences.
    dimension: int
    sha256: str = ""  # The hash of weights that the user gave as a file.
    # A training's stamp is made from the repr. These stay out of it, so that stamps from before them still match.
    hub_sha256: str = field(default="", repr=False)  # The hash of weights from the Hugging Face hub.
    norm_eps: float | None = field(default=None, repr=False)  # The batch norms' eps, for weights given as a file.

    @classmethod
    def from_manifest(cls, stored: Mapping[str, Any]) -> "ExtractorRecord":
        """The record that a cache or a checkpoint holds. One from before version 3 gets what it was made with."""
        record = cls(**stored)
        if "hub_sha256" in stored:
            return record
        pin = PINS.get(record.model)
        return replace(record, hub_sha256=pin.sha256 if pin else "", norm_eps=DEFAULT_EPS if record.sha256 else None)

    @property
    def is_from_files(self) -> bool:
        """Whether `model` is the path of the user's own weights or features."""
        return bool(self.sha256) or self.name == OWN_FEATURES

    @property
    def is_published(self) -> bool:
        """Whether `model` names weights that vlparse downloads. An outside extractor fetches its own."""
        return self.model in (*PINS, FASTER_RCNN)

    def check_same(self, other: "ExtractorRecord", subject: str, other_subject: str, mend: str) -> None:
        """Raise an error that lists the differences, unless the two records are equal."""
        theirs = asdict(other)
        differences = [
            f"{key} {value}, not {theirs[key]}" for key, value in asdict(self).items() if value != theirs[key]
        ]
        if differences:
            raise VlparseError(
                f"{subject} was made with another extractor than {other_subject}: {'; '.join(differences)}. {mend}"
            )


@dataclass(frozen=True)
class Regions:
    """The candidate boxes of one photo, with their features.

    A unit text vector t has the logit `(features @ t + shift) * scale`. A detector with a text tower also gives its
    `patches`: every box that it predicts, of which the regions are the most confident few. The patches have a
    `thumbnail` of the photo, for its colours.
    """

    size: Float[np.ndarray, "width_height"]
    boxes: Float[np.ndarray, "region 4"]
    features: Float[np.ndarray, "region feature"]
    shift: Float[np.ndarray, "region"]
    scale: Float[np.ndarray, "region"]
    confidence: Float[np.ndarray, "region"]
    patches: "Regions | None" = None
    thumbnail: Pixels | None = None

    @classmethod
    def without_text(
        cls, size: np.ndarray, boxes: np.ndarray, features: np.ndarray, confidence: np.ndarray
    ) -> "Regions":
        """The regions of an extractor with no text tower. Its features become unit vectors, and every logit is 0."""
        units = features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-9)
        return cls(size, boxes, units, np.zeros_like(confidence), np.zeros_like(confidence), confidence)

    def followed_by(self, others: "Regions") -> "Regions":
        """These regions, and then others of the same photo."""
        columns = {name: np.concatenate([getattr(self, name), getattr(others, name)]) for name in REGION_FIELDS}
        return Regions(self.size, **columns, patches=self.patches)

    def chosen(self, rows: Int[np.ndarray, "region"]) -> "Regions":
        """The regions at these indices."""
        return Regions(self.size, *(getattr(self, name)[rows] for name in REGION_FIELDS))

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take, with those of its patches."""
        parts = (*(getattr(self, name) for name in REGION_FIELDS), self.patches, self.thumbnail)
        return sum(part.nbytes for part in parts if part is not None)

    @cached_property
    def proposals(self) -> tuple[Box, ...]:
        """The boxes as a parse reports them, rounded to a hundredth of a pixel."""
        return rounded_boxes(self.boxes)


def rounded_boxes(corners: Float[np.ndarray, "box 4"]) -> tuple[Box, ...]:
    """The boxes, rounded to a hundredth of a pixel."""
    return tuple(map(Box._make, corners.astype(np.float64).round(2).tolist()))


class Extractor(Protocol):
    """What the feature cache and the parser ask of an extractor. The registered ones get it from `BaseExtractor`."""

    @property
    def record(self) -> ExtractorRecord: ...

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """Propose regions, or describe the given boxes. `path` is the photo's, if it has one."""


@runtime_checkable
class BatchExtractor(Protocol):
    """An extractor that takes `batch_size` photos at once."""

    batch_size: int

    def prepared(self, pixels: Pixels) -> Any:
        """What `regions_of` needs of a photo, at a small and fixed size. It is called on other threads."""

    def regions_of(self, photos: Sequence[Any], boxes: Sequence[Sequence[Box] | None]) -> list[Regions]: ...


@runtime_checkable
class PatchExtractor(Protocol):
    """An extractor whose regions come with `patches`, so many for every photo."""

    patch_count: int


@runtime_checkable
class FileExtractor(Protocol):
    """An extractor that reads a photo's regions from a file, which may change while the photo stays the same."""

    def reread(self, path: str, size: np.ndarray, boxes: Sequence[Box] | None) -> Regions | None:
        """The regions of a photo whose size is known. None if it has no file."""


@runtime_checkable
class TextEncoder(Protocol):
    """Embeds phrases. An extractor is one too if it has a text tower, whose vectors match its regions' features."""

    @property
    def source(self) -> str:
        """The name that sets its vectors apart from others' in a feature cache.

        It is empty for the cache's own extractor.
        """

    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        """A unit vector for each phrase."""


@runtime_checkable
class CuttingEncoder(Protocol):
    """A text encoder that cut long phrases at their end, noun and all, for feature caches of version 3 or older."""

    def was_cut(self, phrase: str) -> bool:
        """Whether it cut this phrase. Nothing is downloaded: without the tokeniser, only sure cases count."""
