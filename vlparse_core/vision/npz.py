"""Features that the user already has: a folder with a `PHOTO.npz` for each photo."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.npz import read_regions
from vlparse_core.formats.photo import Pixels
from vlparse_core.formats.text import folded
from vlparse_core.structure import Box
from vlparse_core.vision.extraction import SOURCE_USAGE, BaseExtractor
from vlparse_core.vision.regions import Regions


class NpzExtractor(BaseExtractor):
    """Reads each photo's regions from the .npz file of its name, anywhere below `folder`."""

    def __init__(self, device: torch.device, folder: Path | None = None, exact: bool = False) -> None:
        if folder is None:
            raise VlparseError(SOURCE_USAGE)
        super().__init__(device, exact=exact)
        self._folder = folder
        self._files = {folded(path.stem): path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".npz"}
        if not self._files:
            raise SetupError(f"{folder} holds no .npz file. Give a folder with a PHOTO.npz for each photo.")
        self.dimension, self.version = _feature_dimension(self._files.values()), str(folder.resolve())

    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        if path is None:
            raise VlparseError("This model's features are found by the photo's name. Give its path.")
        if not (regions := self.reread(path, np.array(pixels.shape[1::-1], np.float32), boxes)):
            raise VlparseError(f"{self._folder} has no {Path(path).stem}.npz.")
        return regions

    def reread(self, path: str, size: np.ndarray, boxes: Sequence[Box] | None) -> Regions | None:
        """The regions in the photo's file as it is now, or None if it has no file."""
        if not (file := self._files.get(folded(Path(path).stem)) or self._files.get(folded(Path(path).name))):
            return None
        return self._select(str(file), size, boxes, *read_regions(file))


def _feature_dimension(files: Iterable[Path]) -> int:
    """The length of the features in the first file that can be read. Bad files are reported with their photos."""
    errors = []
    for file in files:
        try:
            return read_regions(file)[1].shape[1]
        except VlparseError as error:
            errors.append(str(error))
    raise VlparseError(errors[0])
