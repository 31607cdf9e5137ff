"""What an extractor gives for a photo, the key that it goes by, and the record of which extractor that was."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, Pixels, photo_bytes
from vlparse_core.structure import Box
from vlparse_core.vision.download import FASTER_RCNN, PINS

BY_REGION = ("boxes", "features", "shift", "scale", "confidence")  # The fields of `Regions` with a row a region.
OWN_FEATURES = "npz"  # That extractor's name.
USUAL_EPS = 1e-5  # Of torchvision's batch norms.


def photo_key(photo: PhotoSource, boxes: Sequence[Box] | None = None) -> bytes:
    """Photos go by their content, so one that moved is still found and one that changed is not."""
    return content_key(photo_bytes(photo) + np.array(boxes or (), "<f8").tobytes())


def content_key(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:32].encode()


@dataclass(frozen=True)
class ExtractorRecord:
    """Everything that shapes the features. Caches and checkpoints carry it, and only equal ones go together."""

    name: str
    model: str
    image_size: int
    regions: int
    nms: float
    nouns: str
    dimension: int
    sha256: str = ""  # Of weights that the user gave as a file.
    # A training's stamp is made from the repr. These stay out of it, so that stamps from before them still match.
    hub_sha256: str = field(default="", repr=False)  # Of weights from the Hugging Face hub.
    norm_eps: float | None = field(default=None, repr=False)  # Of the batch norms, for weights given as a file.

    @classmethod
    def from_manifest(cls, stored: Mapping[str, Any]) -> "ExtractorRecord":
        """The record that a cache or a checkpoint holds. One from before version 3 gets what it was made with."""
        record = cls(**stored)
        if "hub_sha256" in stored:
            return record
        pin = PINS.get(record.model)
        return replace(record, hub_sha256=pin.sha256 if pin else "", norm_eps=USUAL_EPS if record.sha256 else None)

    @property
    def is_from_files(self) -> bool:
        """Whether `model` is the path of the user's own weights or features."""
        return bool(self.sha256) or self.name == OWN_FEATURES

    @property
    def is_published(self) -> bool:
        """Whether `model` names weights that vlparse downloads. An outside extractor fetches its own."""
        return self.model in (*PINS, FASTER_RCNN)

    def check_same(self, other: "ExtractorRecord", subject: str, other_subject: str, mend: str) -> None:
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
    """The boxes on offer in one photo. A unit text vector t has the logit `(features @ t + shift) * scale`."""

    size: Float[np.ndarray, "width_height"]
    boxes: Float[np.ndarray, "region 4"]
    features: Float[np.ndarray, "region feature"]
    shift: Float[np.ndarray, "region"]
    scale: Float[np.ndarray, "region"]
    confidence: Float[np.ndarray, "region"]

    @classmethod
    def unlabelled(cls, size: np.ndarray, boxes: np.ndarray, features: np.ndarray, confidence: np.ndarray) -> "Regions":
        """From an extractor with no text tower. Its features become unit vectors, and every logit is 0."""
        units = features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-9)
        return cls(size, boxes, units, np.zeros_like(confidence), np.zeros_like(confidence), confidence)

    def followed_by(self, others: "Regions") -> "Regions":
        """Of the same photo."""
        columns = (np.concatenate([getattr(self, name), getattr(others, name)]) for name in BY_REGION)
        return Regions(self.size, *columns)

    @cached_property
    def proposals(self) -> tuple[Box, ...]:
        return tuple(Box(*(round(edge, 2) for edge in box)) for box in self.boxes.tolist())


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
        """What it needs of a photo, at a small and fixed size. It is called on other threads."""

    def regions_of(self, photos: Sequence[Any], boxes: Sequence[Sequence[Box] | None]) -> list[Regions]: ...


@runtime_checkable
class FileExtractor(Protocol):
    """An extractor that reads a photo's regions from a file, which may change while the photo stays the same."""

    def reread(self, path: str, size: np.ndarray, boxes: Sequence[Box] | None) -> Regions | None:
        """The regions of a photo whose size is known. None if it has no file."""


@runtime_checkable
class TextEncoder(Protocol):
    """An extractor is one too if it has a text tower, whose vectors lie in the space of its regions' features."""

    @property
    def source(self) -> str:
        """Sets its vectors apart from others' in a feature cache. Empty for the cache's own extractor."""

    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        """Unit vectors."""
