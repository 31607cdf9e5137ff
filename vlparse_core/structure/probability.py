"""Probabilities that rounding has put just outside the range from 0 to 1."""

import numpy as np
from jaxtyping import Float

ROUNDING = 2**-7  # One step above 1 in bfloat16, the coarsest type that a model computes in.


def clipped_if_near(values: Float[np.ndarray, "*shape"] | float) -> Float[np.ndarray, "*shape"]:
    """The values, with those within `ROUNDING` of the range from 0 to 1 moved into it. Any others are left alone."""
    inside = np.clip(values, 0, 1)
    return np.where(abs(inside - values) <= ROUNDING, inside, values)
