"""One photo's regions as NumPy saves them, under our names or those of bottom-up attention's extractors."""

from pathlib import Path

import numpy as np

from vlparse_core.errors import VlparseError

_NAMES = (("boxes", "bbox", "bboxes"), ("features", "x", "feats"), ("confidence", "scores", "conf"))


def read_regions(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Boxes [N, 4], features [N, D] and log confidences [N]. Confidences that all lie in 0 to 1 are probabilities."""
    try:
        with path.open("rb") as opened, np.load(opened) as file:
            keys = {key.lower(): key for key in file.files}
            boxes, features, confidence = (
                next((file[keys[name]].astype(np.float32) for name in names if name in keys), None) for names in _NAMES
            )
    except Exception as error:  # A damaged archive fails in zipfile, zlib or NumPy, each with errors of its own.
        raise VlparseError(f"{path} is no .npz file of numbers. Save it with numpy.savez.") from error
    if boxes is None or features is None:
        raise VlparseError(f"{path} needs the arrays `boxes` and `features`, and has {', '.join(keys) or 'none'}.")
    count = len(features) if features.ndim == 2 and features.size else -1
    confidence = np.ones(max(count, 0), np.float32) if confidence is None else confidence
    if (boxes.shape, confidence.shape) != ((count, 4), (count,)):
        shapes = ", ".join(str(list(array.shape)) for array in (boxes, features, confidence))
        raise VlparseError(f"{path} needs boxes [N, 4], features [N, D] and confidence [N], and has {shapes}.")
    if not all(np.isfinite(array).all() for array in (boxes, features, confidence)):
        raise VlparseError(f"{path} holds a number that is not finite.")
    if (boxes[:, 2:] <= boxes[:, :2]).any() or boxes.max() <= 1:
        raise VlparseError(f"{path}: give boxes as [x1, y1, x2, y2] in the photo's pixels, with x1 < x2 and y1 < y2.")
    is_probability = confidence.min() >= 0 and confidence.max() <= 1
    return boxes, features, np.log(confidence.clip(1e-6)) if is_probability else confidence
