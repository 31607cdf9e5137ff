"""The registry of extractors, which find a photo's regions. Every command imports it, so it imports no library."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vlparse_core.errors import SetupError
from vlparse_core.registry import Registry

if TYPE_CHECKING:
    import torch

    from vlparse_core.vision.extraction import BaseExtractor
    from vlparse_core.vision.regions import ExtractorRecord

EXTRACTORS: "Registry[type[BaseExtractor]]" = Registry(
    "extractor",
    "vlparse.extractors",
    {
        "owlvit": "vlparse_core.vision.owlvit:OwlVit",
        "faster-rcnn": "vlparse_core.vision.faster_rcnn:FasterRcnn",
        "selective-search": "vlparse_core.vision.selective_search:SelectiveSearchWithDino",
        "npz": "vlparse_core.vision.npz:NpzExtractor",
    },
    "vlparse_core.vision.extraction:BaseExtractor",
)


def open_extractor(name: str, source: Path | None, device: "torch.device", exact: bool = False) -> "BaseExtractor":
    """The extractor of this name. `source` is Faster R-CNN's file of weights, or the folder of .npz files."""
    extractor = EXTRACTORS[name](device, source, exact)
    extractor.record = replace(extractor.record, name=name.lower())  # It is opened again by its registered name.
    return extractor


def reopen_extractor(
    record: "ExtractorRecord", subject: str, device: "torch.device", exact: bool = False, source: Path | None = None
) -> "BaseExtractor":
    """The extractor that made `subject`, a feature cache or a checkpoint. `source` is where its files are now."""
    if record.name not in EXTRACTORS:
        raise SetupError(
            f"{subject} was made with the extractor {record.name!r}, which is not installed. "
            f"Install the package that has it. The installed extractors are {', '.join(EXTRACTORS)}."
        )
    source = source or (Path(record.model) if record.is_from_files else None)
    extractor = open_extractor(record.name, source, device, exact)
    if source:  # The files may have moved, and the same weights must run with the eps that they had then.
        extractor.record = replace(extractor.record, model=record.model, norm_eps=record.norm_eps)
    record.check_same(extractor.record, subject, "the one at hand", "Make it again, or choose another.")
    return extractor
