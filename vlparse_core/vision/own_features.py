"""Features that the user already has: a folder with a `PHOTO.npz` for each photo."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.names import folded
from vlparse_core.formats.npz import read_regions
from vlparse_core.formats.photo import Pixels
from vlparse_core.structure import Box
from vlparse_core.vision.regions import OWN_FEATURES, ExtractorRecord, Regions

_OVERHANG = 1.1


class OwnFeatures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = {folded(path.stem): path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".npz"}
        if not self._files:
            raise SetupError(f"{folder} holds no .npz file. Give a folder with a PHOTO.npz for each photo.")
        dimension = _dimension(self._files.values())
        self.record = ExtractorRecord(
            OWN_FEATURES, str(folder.resolve()), 0, regions=50, nms=1.0, nouns="", dimension=dimension
        )

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        if path is None:
            raise VlparseError("This model's features are found by the photo's name. Give its path.")
        if not (regions := self.reread(path, np.array(pixels.shape[1::-1], np.float32), boxes)):
            raise VlparseError(f"{self._folder} has no {Path(path).stem}.npz.")
        return regions

    def reread(self, path: str, size: np.ndarray, boxes: Sequence[Box] | None) -> Regions | None:
        """The most confident are kept. A given box borrows the features of the one that overlaps it most."""
        if not (file := self._files.get(folded(Path(path).stem)) or self._files.get(folded(Path(path).name))):
            return None
        corners, features, confidence = read_regions(file)
        if features.shape[1] != self.record.dimension:
            raise VlparseError(f"{file} has features of size {features.shape[1]}, not {self.record.dimension}.")
        if (corners[:, 2:] > _OVERHANG * size + 1).any():
            raise VlparseError(
                f"{file} has boxes outside the {size[0]:.0f} × {size[1]:.0f} photo. Give its own pixels."
            )
        if boxes is None:
            chosen = np.argsort(-confidence, kind="stable")[: self.record.regions]
            return Regions.unlabelled(size, corners[chosen], features[chosen], confidence[chosen])
        chosen = np.argmax([[box.iou(Box(*own)) for own in corners.tolist()] for box in boxes], 1)
        return Regions.unlabelled(size, np.array(boxes, np.float32), features[chosen], confidence[chosen])


def _dimension(files: Iterable[Path]) -> int:
    """That of the first file that can be read. The others are reported with their photos."""
    errors = []
    for file in files:
        try:
            return read_regions(file)[1].shape[1]
        except VlparseError as error:
            errors.append(str(error))
    raise VlparseError(errors[0])
