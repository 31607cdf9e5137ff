"""OWL-ViT's towers, heads and tokeniser, run straight from the published files.

Importing transformers and building its model take several times as long as a photo does. Tests hold the two equal.

References:
    Minderer et al. (2022), Simple Open-Vocabulary Object Detection with Vision Transformers.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from jaxtyping import Float
from safetensors.torch import load_file
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor
from torch.nn.functional import conv2d, elu, gelu, layer_norm, linear, normalize, scaled_dot_product_attention

_IMAGE, _TEXT = "owlvit.vision_model", "owlvit.text_model"
_START, _END, _PADDING = "<|startoftext|>", "<|endoftext|>", "!"
_WORD = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


class PatchOutputs(NamedTuple):
    """What the heads give for each patch. The corners are in shares of the photo, and the features are unit vectors."""

    corners: Float[Tensor, "photo patch 4"]
    features: Float[Tensor, "photo patch feature"]
    shift: Float[Tensor, "photo patch"]
    scale: Float[Tensor, "photo patch"]


class PieceTokeniser:
    """CLIP's byte-pair encoding, from the vocabulary and the merges in a model's folder."""

    def __init__(self, folder: Path) -> None:
        files = str(folder / "vocab.json"), str(folder / "merges.txt")
        self._encoder = encoder = Tokenizer(models.BPE.from_file(*files, unk_token=_END, end_of_word_suffix="</w>"))
        encoder.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
        words = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
        encoder.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(add_prefix_space=False)])
        encoder.add_special_tokens([_PADDING, *(AddedToken(mark, normalized=True) for mark in (_START, _END))])
        self._start, self._end = self.pieces(_START + _END)

    def pieces(self, text: str) -> list[int]:
        return self._encoder.encode(text).ids

    def marked(self, text: str, most: int) -> list[int]:
        """The text's last pieces, at `most` so many, between the marks of a start and an end."""
        return [self._start, *self.pieces(text)[-most:], self._end]


class OwlVitNetwork:
    """The weights in a model's folder, and the passes through them. On a CPU they stay in their mapped file.

    The image tower runs in `dtype`, and everything else in float32.
    """

    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._settings = {
            tower: (config[key]["num_hidden_layers"], config[key]["num_attention_heads"])
            for tower, key in ((_IMAGE, "vision_config"), (_TEXT, "text_config"))
        }
        self._device, self._dtype = device, dtype
        self._weights = {
            name: weight.to(device, dtype if name.startswith(_IMAGE) else torch.float32)
            for name, weight in load_file(folder / "model.safetensors").items()
        }

    def detect(self, photos: Float[Tensor, "photo rgb height width"]) -> PatchOutputs:
        """The box and the features of each patch of square photos, whose channels are standardised."""
        filters = self._weights[f"{_IMAGE}.embeddings.patch_embedding.weight"]
        grid = conv2d(photos.to(self._dtype, memory_format=torch.contiguous_format), filters, stride=filters.shape[-1])
        whole = self._weights[f"{_IMAGE}.embeddings.class_embedding"].expand(len(grid), 1, -1)
        states = torch.cat([whole, grid.flatten(2).mT], 1)
        states = states + self._weights[f"{_IMAGE}.embeddings.position_embedding.weight"]
        states = self._encoded(_IMAGE, self._norm(f"{_IMAGE}.pre_layernorm", states))
        states = self._norm(f"{_IMAGE}.post_layernorm", states).float()
        patches = self._norm("layer_norm", states[:, 1:] * states[:, :1])

        hidden = gelu(self._linear("box_head.dense1", gelu(self._linear("box_head.dense0", patches))))
        boxes = self._linear("box_head.dense2", hidden) + _box_bias(grid.shape[-1]).to(self._device)
        centre, size = boxes.sigmoid().chunk(2, -1)
        return PatchOutputs(
            torch.cat([centre - size / 2, centre + size / 2], -1).clamp(0, 1),
            normalize(self._linear("class_head.dense0", patches), dim=-1),
            self._linear("class_head.logit_shift", patches)[..., 0],
            elu(self._linear("class_head.logit_scale", patches))[..., 0] + 1,
        )

    def embed(self, texts: Sequence[Sequence[int]]) -> Float[Tensor, "text feature"]:
        """A unit vector for each text's marked pieces. No piece reads later ones, so padding needs no mask."""
        width = max(map(len, texts))
        pieces = torch.tensor([[*text, *[0] * (width - len(text))] for text in texts], device=self._device)
        states = self._weights[f"{_TEXT}.embeddings.token_embedding.weight"][pieces]
        states = self._encoded(_TEXT, states + self._weights[f"{_TEXT}.embeddings.position_embedding.weight"][:width])
        at_end = states[range(len(texts)), pieces.argmax(-1)]  # The end's mark is the vocabulary's last piece.
        vectors = self._linear("owlvit.text_projection", self._norm(f"{_TEXT}.final_layer_norm", at_end))
        return normalize(vectors, dim=-1)

    def _encoded(self, tower: str, states: Float[Tensor, "row place hidden"]) -> Float[Tensor, "row place hidden"]:
        """The states after a tower's transformer layers, which normalise first and use CLIP's quick GELU."""
        layers, heads = self._settings[tower]
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(layers)):
            normal = self._norm(f"{layer}.layer_norm1", states)
            query, key, value = (
                self._linear(f"{layer}.self_attn.{role}_proj", normal).unflatten(-1, (heads, -1)).transpose(1, 2)
                for role in "qkv"
            )
            attended = scaled_dot_product_attention(query, key, value, is_causal=tower == _TEXT)
            states = states + self._linear(f"{layer}.self_attn.out_proj", attended.transpose(1, 2).flatten(2))
            wide = self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.layer_norm2", states))
            states = states + self._linear(f"{layer}.mlp.fc2", (1.702 * wide).sigmoid_().mul_(wide))
        return states

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        return linear(inputs, self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias"))

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        return layer_norm(inputs, inputs.shape[-1:], self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])


def _box_bias(side: int) -> Float[Tensor, "patch 4"]:
    """The logits of each patch's own place and size, from which the box head predicts an offset."""
    across, down = torch.meshgrid(*[torch.arange(1, side + 1) / side] * 2, indexing="xy")
    own = torch.stack([across, down, *[torch.full_like(across, 1 / side)] * 2], -1).flatten(0, 1)
    return (own + 1e-4).log() - (1e-4 - own).log1p()
