"""The extractors, by name."""

from dataclasses import replace
from pathlib import Path

import torch

from vlparse_core.errors import VlparseError
from vlparse_core.vision import dinov2, faster_rcnn, own_features
from vlparse_core.vision.owlvit import OWLVIT, OwlVit
from vlparse_core.vision.regions import OWN_FEATURES, Extractor, ExtractorRecord

NAMES = (OWLVIT.name, faster_rcnn.NAME, dinov2.NAME, OWN_FEATURES)


def open_extractor(name: str, source: Path | None, device: torch.device, exact: bool = False) -> Extractor:
    """`source` is Faster R-CNN's file of weights, or the folder of .npz files."""
    if name not in NAMES:
        raise VlparseError(f"There is no extractor {name!r}. Choose from {', '.join(NAMES)}.")
    if name == faster_rcnn.NAME:
        return faster_rcnn.FasterRcnn(device, source, exact)
    if (name == OWN_FEATURES) != (source is not None):
        raise VlparseError("--from names the folder of the npz extractor, which needs it, or faster-rcnn's weights.")
    if source:
        return own_features.OwnFeatures(source)
    return OwlVit(device, exact) if name == OWLVIT.name else dinov2.SearchWithDino(device, exact)


def reopen_extractor(
    record: ExtractorRecord, subject: str, device: torch.device, exact: bool = False, source: Path | None = None
) -> Extractor:
    """The extractor that made `subject`, a feature cache or a checkpoint. `source` is where its files are now."""
    source = source or (Path(record.model) if record.is_from_files else None)
    extractor = open_extractor(record.name, source, device, exact) if record.name in NAMES else OwlVit(device, exact)
    if source:  # The same weights run with the eps that they had then.
        extractor.record = replace(extractor.record, model=record.model, norm_eps=record.norm_eps)
    record.check_same(extractor.record, subject, "the one at hand", "Make it again, or choose another.")
    return extractor
