"""How alike two labels are, by the cosine of their embeddings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.vision.download import model_folder

MODEL = "sentence-transformers/all-mpnet-base-v2"
_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json")
_PROMPT = "a photo of a {}"  # It draws out a word's visible sense: alone, "rider" is far from "man".
_UNRELATED = 0.39  # The mean cosine between the labels of GQA's scene graphs.


class WordVectors:
    """Each label is embedded once, as the mean of its pieces. The model loads with the first."""

    def __init__(self) -> None:
        self._vectors: dict[str, np.ndarray] = {}

    def similarity(self, one: Sequence[str], other: Sequence[str]) -> Float[np.ndarray, "one other"]:
        """1 for the same label, and about 0 for unrelated ones."""
        if missing := sorted({*one, *other} - self._vectors.keys()):
            self._vectors |= zip(missing, self._embed(missing), strict=True)
        left, right = (np.array([self._vectors[label] for label in labels]) for labels in (one, other))
        return (left @ right.T - _UNRELATED) / (1 - _UNRELATED)

    def _embed(self, labels: list[str]) -> Float[np.ndarray, "label feature"]:
        tokenizer, model = self._encoder
        prompts = [_PROMPT.format(label) for label in labels]
        pieces = tokenizer(prompts, padding=True, truncation=True, max_length=32, return_tensors="pt")
        with torch.no_grad():
            summed = (model(**pieces).last_hidden_state * pieces.attention_mask[..., None]).sum(1)
        return torch.nn.functional.normalize(summed).numpy()

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        folder = model_folder(MODEL, files=_FILES)
        return AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()
