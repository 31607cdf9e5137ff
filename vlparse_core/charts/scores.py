"""The layout of a DMV's log scores, shared by every back end."""

from typing import NamedTuple

from jaxtyping import Float
from torch import Tensor

LEFT, RIGHT = 0, 1
GO, STOP = 0, 1
NO_CHILD, HAS_CHILD = 0, 1


class Scores(NamedTuple):
    """Log scores, or anything laid out like them, such as expected counts."""

    root: Float[Tensor, "batch word"]
    attach: Float[Tensor, "batch head child valence"]
    decision: Float[Tensor, "batch word side valence choice"]

    def reweighted(self, arcs: Float[Tensor, "batch child head_or_root"]) -> "Scores":
        """These scores with a weight added to each arc, at either valence."""
        return Scores(self.root + arcs[..., 0], self.attach + arcs[..., 1:].mT[..., None], self.decision)
