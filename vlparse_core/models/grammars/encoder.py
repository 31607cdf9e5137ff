"""The attention encoder of Lou et al. (2022), section 5.1."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from vlparse_core.models.batch import Captions, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.dropout import SharedDropout
from vlparse_core.models.symbols import SYMBOLS


class AttentionEncoder(nn.Module):
    """Each word attends to the photo's nodes, and the mean over words is the context vector s."""

    def __init__(self, config: ModelConfig, words: int, text_size: int) -> None:
        super().__init__()
        self.reads_words, half = config.reads_words, config.hidden // 2
        self.word = (
            nn.Sequential(nn.LayerNorm(text_size), nn.Linear(text_size, half))
            if self.reads_words
            else nn.Embedding(words, half)
        )
        self.tag = nn.Embedding(len(SYMBOLS), half)
        self.query = nn.Linear(config.hidden, config.hidden)
        self.summary = nn.Sequential(SharedDropout(), nn.Linear(config.hidden, config.context), nn.Tanh())

    def forward(
        self,
        captions: Captions,
        vectors: Float[Tensor, "caption word feature"] | None,
        photos: Photos | None,
        nodes: Float[Tensor, "caption region role hidden"] | None,
    ) -> Float[Tensor, "caption context"]:
        """Without nodes, the context comes from the words alone. Relationship nodes take part as their halves."""
        words = torch.cat([self.word(vectors if self.reads_words else captions.words), self.tag(captions.symbols)], -1)
        if photos is not None and nodes is not None:
            nodes, present = nodes.flatten(1, 2), photos.mask.repeat_interleave(nodes.shape[2], 1)
            words = words + scaled_dot_product_attention(self.query(words), nodes, nodes, present[:, None])
        mask = captions.mask[..., None]
        return self.summary((words * mask).sum(1) / mask.sum(1))
