"""Regions and phrase vectors from the OWL-ViT detector (Minderer et al., 2022)."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import elu, normalize

from vlparse_core.errors import SetupError
from vlparse_core.formats.photo import Pixels, resized
from vlparse_core.structure import Box
from vlparse_core.vision.download import model_folder
from vlparse_core.vision.regions import ExtractorRecord, Regions

NOUNS = (files("vlparse_core.vision") / "nouns.txt").read_text(encoding="utf-8").split()
OWLVIT = ExtractorRecord(
    name="owlvit",
    model="google/owlvit-base-patch32",
    image_size=768,
    regions=50,
    nms=0.6,
    nouns=hashlib.sha256(" ".join(NOUNS).encode()).hexdigest()[:12],
    dimension=512,
)
_MEAN, _DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_LONGEST_PHRASE = 16  # Word pieces that the text tower has positions for.


class OwlVit:
    """Loads, and if need be downloads, on first use.

    The image tower runs in bfloat16 on processors that have it, which halves its time and changes its numbers a
    little. `exact` keeps it in float32, so that results agree between machines.
    """

    record = OWLVIT
    source = ""

    def __init__(self, device: torch.device, exact: bool = False) -> None:
        self._device = device
        capabilities = torch.cpu.get_capabilities()
        has_bfloat16 = device.type == "cpu" and (capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
        self._dtype = torch.bfloat16 if has_bfloat16 and not exact else torch.float32

    @torch.no_grad()
    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """A region's confidence is its best logit over a fixed list of common caption nouns."""
        from torchvision.ops import box_convert, box_iou, nms

        patches, head = self._patches(pixels), self._model.class_head
        features = normalize(head.dense0(patches), dim=-1)
        shift, scale = head.logit_shift(patches)[:, 0], elu(head.logit_scale(patches))[:, 0] + 1
        confidence = ((features @ self._nouns.T).amax(-1) + shift) * scale
        size = patches.new_tensor([pixels.shape[1], pixels.shape[0]])
        centred = (self._model.box_head(patches) + self._model.box_bias.to(self._device)).sigmoid()
        corners = box_convert(centred, "cxcywh", "xyxy").clamp(0, 1) * size.repeat(2)
        if boxes is None:
            chosen = nms(corners, confidence, self.record.nms)[: self.record.regions]
            corners = corners[chosen]
        else:
            given = corners.new_tensor(boxes)
            chosen, corners = _closest_patches(box_iou(given, corners), confidence), given
        parts = (size, corners, features[chosen], shift[chosen], scale[chosen], confidence[chosen])
        return Regions(*(part.cpu().numpy() for part in parts))

    @torch.no_grad()
    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        pieces = self._tokeniser(
            list(phrases), padding=True, truncation=True, max_length=_LONGEST_PHRASE, return_tensors="pt"
        ).to(self._device)
        tower = self._model.owlvit
        vectors = tower.text_projection(tower.text_model(pieces.input_ids, pieces.attention_mask).pooler_output)
        return normalize(vectors, dim=-1).cpu().numpy()

    def _patches(self, pixels: Pixels) -> Float[Tensor, "patch hidden"]:
        square = torch.from_numpy(resized(pixels, self.record.image_size, self.record.image_size)) / 255
        standard = ((square - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)).permute(2, 0, 1)
        tower = self._model.owlvit.vision_model
        states = tower.post_layernorm(tower(standard[None].to(self._device, self._dtype))[0])[0].float()
        return self._model.layer_norm(states[1:] * states[:1])

    @cached_property
    def _nouns(self) -> Float[Tensor, "noun feature"]:
        return torch.from_numpy(self.embed_phrases([f"a {noun}" for noun in NOUNS])).to(self._device)

    @cached_property
    def _tokeniser(self) -> Any:
        from transformers import CLIPTokenizer

        return CLIPTokenizer.from_pretrained(model_folder(self.record.model))

    @cached_property
    def _model(self) -> Any:
        from transformers import OwlViTForObjectDetection, logging

        folder = model_folder(self.record.model)
        logging.disable_progress_bar()
        try:
            model: Any = OwlViTForObjectDetection.from_pretrained(folder, use_safetensors=True)
        except OSError as error:
            raise SetupError(f"The detector in {folder} is damaged. Delete that folder and try again.") from error
        model.owlvit.vision_model.to(self._dtype)
        return model.to(self._device).eval()


def _closest_patches(iou: Float[Tensor, "box patch"], confidence: Float[Tensor, "patch"]) -> Int[Tensor, "box"]:
    """OWL-ViT cannot pool over a box, so a given box borrows the most confident patch that predicts nearly that box."""
    near = iou >= 0.8 * iou.amax(-1, keepdim=True)
    return confidence.masked_fill(~near, -torch.inf).argmax(-1)
