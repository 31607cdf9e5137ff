"""How well a whole caption fits its photo."""

import math
from dataclasses import replace
from typing import TypeVar

from vlparse_core.structure import JointParse

_Parse = TypeVar("_Parse", bound=JointParse)
_MIDDLE, _SLOPE = 0.06, 40.0  # The cosine that scores a half, and the log odds that a unit of cosine adds.


def with_score(parse: _Parse, cosine: float) -> _Parse:
    """The parse with its `score`, given SigLIP's cosine of the caption and the photo."""
    return replace(parse, score=1 / (1 + math.exp(-_SLOPE * (cosine - _MIDDLE))))
