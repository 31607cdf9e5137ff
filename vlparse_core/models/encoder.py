"""The attention encoder of Lou et al. (2022), section 5.1."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from vlparse_core.models.batch import Captions
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.symbols import SYMBOLS


class AttentionEncoder(nn.Module):
    """Each word attends to the photo's nodes, and the mean over words is the context vector s."""

    def __init__(self, config: ModelConfig, words: int) -> None:
        super().__init__()
        self.word = nn.Embedding(words, config.hidden // 2)
        self.tag = nn.Embedding(len(SYMBOLS), config.hidden // 2)
        self.query = nn.Linear(config.hidden, config.hidden)
        self.summary = nn.Sequential(nn.Dropout(0.3), nn.Linear(config.hidden, config.context), nn.Tanh())

    def forward(
        self,
        captions: Captions,
        nodes: Float[Tensor, "caption node hidden"] | None,
        node_mask: Bool[Tensor, "caption node"] | None,
    ) -> Float[Tensor, "caption context"]:
        """Without nodes, the context comes from the words alone."""
        words = torch.cat([self.word(captions.words), self.tag(captions.symbols)], -1)
        if nodes is not None and node_mask is not None:
            words = words + scaled_dot_product_attention(self.query(words), nodes, nodes, node_mask[:, None])
        mask = captions.mask[..., None]
        return self.summary((words * mask).sum(1) / mask.sum(1))
