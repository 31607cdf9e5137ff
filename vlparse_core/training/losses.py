"""The two losses of Lou et al. (2022), section 5.2."""

from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import cross_entropy

from vlparse_core.models.parts import Matches
from vlparse_core.ranks import ALONE, Ranks


def likelihood_loss(log_partition: Float[Tensor, "caption"], words: float) -> Float[Tensor, ""]:
    """Equation 3, a word. Its gradient is EM's expected counts."""
    return -log_partition.sum() / words


def matching_loss(matches: Matches, weighted: bool = True, ranks: Ranks = ALONE) -> Float[Tensor, ""]:
    """Equations 4 and 5, a part: each should prefer its own photo to the batch's others. Caption i has photo i."""
    weight = matches.posterior if weighted else matches.posterior.new_ones(len(matches.posterior))
    enhanced = matches.score * weight[:, None]  # sim⁺
    parts = ranks.mean(weight.sum()).clamp(min=1 / ranks.count)
    return (weight * cross_entropy(enhanced, matches.caption, reduction="none")).sum() / parts
