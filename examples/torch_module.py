"""A PyTorch module as a model: a small biaffine scorer of arcs. Until it is trained, it prefers near heads.

vlparse parse sample:cat "A cat with green eyes." --checkpoint examples/torch_module.py:Biaffine
"""

import zlib

import torch
from PIL.Image import Image
from torch import Tensor, nn

WORDS, SIZE = 4096, 32


class Biaffine(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(WORDS, SIZE)
        self.root = nn.Parameter(torch.zeros(1, SIZE))
        self.pair = nn.Parameter(torch.zeros(SIZE, SIZE))
        self.eval()  # Load your own weights here, with `self.load_state_dict`.

    def forward(self, words: Tensor) -> Tensor:
        """The log scores of arcs: a row a token, with the root in column 0 and token j in column j."""
        children = self.embed(words)
        heads = torch.cat([self.root, children])
        places = torch.arange(len(heads))
        return children @ self.pair @ heads.T - (places[1:, None] - places).abs()

    def parse(self, tokens: list[str], photo: Image | None) -> dict[str, Tensor]:
        words = torch.tensor([zlib.crc32(token.lower().encode()) % WORDS for token in tokens])
        return {"arc_scores": self(words)}
