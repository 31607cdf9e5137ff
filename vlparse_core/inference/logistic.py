"""The logistic function. SciPy's is slow to import, and takes several times as long on a table of boxes."""

from typing import Any

import numpy as np

_LEAST_LOGIT = -80.0  # Its exponential still fits a float32.


def expit(logits: Any) -> Any:
    """The probability for each log odds, of a number or of an array, in the type that it has."""
    return 1 / (1 + np.exp(-np.maximum(logits, _LEAST_LOGIT)))
