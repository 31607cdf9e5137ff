"""The two losses of Lou et al. (2022), section 5.2."""

from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import cross_entropy


def likelihood_loss(log_partition: Float[Tensor, "caption"], lengths: Int[Tensor, "caption"]) -> Float[Tensor, ""]:
    """Equation 3, a word. Its gradient is EM's expected counts."""
    return -log_partition.sum() / lengths.sum()


def matching_loss(
    score: Float[Tensor, "part photo region"], posterior: Float[Tensor, "part"], own_photo: Int[Tensor, "part"]
) -> Float[Tensor, ""]:
    """Equations 2, 4 and 5, a part: each should prefer its own photo to the batch's others.

    Log-sum-exp stands for the maximum of equation 2, so that every likely region learns.
    """
    enhanced = score.logsumexp(-1) * posterior[:, None]
    return (posterior * cross_entropy(enhanced, own_photo, reduction="none")).sum() / posterior.sum().clamp(min=1)
