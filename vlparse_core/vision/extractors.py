"""The extractors, by name."""

from pathlib import Path

import torch

from vlparse_core.errors import VlparseError
from vlparse_core.vision import dinov2, faster_rcnn, own_features
from vlparse_core.vision.owlvit import OWLVIT, OwlVit
from vlparse_core.vision.regions import Extractor, ExtractorRecord

NAMES = (OWLVIT.name, faster_rcnn.NAME, dinov2.NAME, own_features.NAME)


def open_extractor(name: str, source: Path | None, device: torch.device, exact: bool = False) -> Extractor:
    """`source` is Faster R-CNN's file of weights, or the folder of .npz files."""
    if name not in NAMES:
        raise VlparseError(f"There is no extractor {name!r}. Choose from {', '.join(NAMES)}.")
    if name == faster_rcnn.NAME:
        return faster_rcnn.FasterRcnn(device, source)
    if (name == own_features.NAME) != (source is not None):
        raise VlparseError("--from names the folder of the npz extractor, which needs it, or faster-rcnn's weights.")
    if source:
        return own_features.OwnFeatures(source)
    return OwlVit(device, exact) if name == OWLVIT.name else dinov2.SearchWithDino(device)


def reopen_extractor(record: ExtractorRecord, subject: str, device: torch.device, exact: bool = False) -> Extractor:
    """The extractor that made `subject`, a feature cache or a checkpoint."""
    source = Path(record.model) if record.name == own_features.NAME or record.sha256 else None
    extractor = open_extractor(record.name, source, device, exact) if record.name in NAMES else OwlVit(device, exact)
    record.check_same(extractor.record, subject, "the one at hand", "Make it again, or choose another.")
    return extractor
