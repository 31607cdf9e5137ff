"""Vectors of whole photos and sentences from SigLIP (Zhai et al., 2023), whose cosine says how well the two fit."""

import logging
import string
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import regex
import torch
from jaxtyping import Float
from PIL import Image
from torch.nn.functional import normalize

from vlparse_core.device import has_bfloat16, precision
from vlparse_core.formats.photo import Pixels
from vlparse_core.vision.download import SIGLIP, is_downloaded, loading, pretrained

_SIDE = 224
_PIECES = 64  # It was trained on texts of exactly this length, and reads their vector at the last place.
_END = 1  # The piece that ends a text, and pads it.
_WORD_START = "▁"
_CLITIC = regex.compile(r" (?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?: |$))")
_MARK = regex.compile(rf"-[lr][rsc]b-|[\p{{P}}{regex.escape(string.punctuation)}]")

# transformers gives the text tower CLIP's special pieces, which it never reads, and then warns that they do not fit.
logging.getLogger("transformers.configuration_utils").addFilter(
    lambda record: not regex.search(r"_token_id must be .* 31999\), got 4940[67]", record.getMessage())
)


def spelled(tokens: Sequence[str]) -> str:
    """A sentence as SigLIP was trained to read it: in lower case and without punctuation, so "dog 's" is "dogs"."""
    return " ".join(_MARK.sub("", _CLITIC.sub("", " ".join(tokens).lower())).split())


class Siglip:
    """SigLIP's two towers. It loads, and if need be downloads, on first use.

    As in the detector, the image tower runs in bfloat16 where the device has it, unless it is `exact`.
    """

    source = SIGLIP

    def __init__(self, device: torch.device, exact: bool = False) -> None:
        self._device, self._exact = device, exact
        self._dtype = torch.bfloat16 if has_bfloat16(device) and not exact else torch.float32
        self._batch_size = 64 if device.type == "cuda" else 8

    @property
    def is_downloaded(self) -> bool:
        return is_downloaded(SIGLIP)

    def prepared(self, pixels: Pixels) -> Pixels:
        """A photo at the size that `embed_photos` takes."""
        return np.asarray(Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))

    @torch.no_grad()
    def embed_photos(self, photos: Sequence[Pixels]) -> Float[np.ndarray, "photo feature"]:
        """A unit vector for each prepared photo."""
        squares = (torch.from_numpy(np.stack(photos)).to(self._device) / 127.5 - 1).permute(0, 3, 1, 2)
        return self._units(self._model.vision_model, squares.to(self._dtype, memory_format=torch.contiguous_format))

    @torch.no_grad()
    def embed_sentences(self, sentences: Sequence[str]) -> Float[np.ndarray, "sentence feature"]:
        """A unit vector for each `spelled` sentence. One that is too long has the mean of its windows' vectors."""
        windows = [_windows(self._tokeniser.tokenize(sentence)) for sentence in sentences]
        rows = [self._tokeniser.convert_tokens_to_ids(window) for own in windows for window in own]
        padded = torch.tensor([row + [_END] * (_PIECES - len(row)) for row in rows], device=self._device)
        ends = np.cumsum([len(own) for own in windows])
        return np.stack([own.mean(0) for own in np.split(self._units(self._model.text_model, padded), ends[:-1])])

    def _units(self, tower: Any, inputs: torch.Tensor) -> Float[np.ndarray, "row feature"]:
        with precision(self._exact):
            vectors = [tower(batch).pooler_output.float() for batch in inputs.split(self._batch_size)]
        return normalize(torch.cat(vectors), dim=-1).cpu().numpy()

    @cached_property
    def _tokeniser(self) -> Any:
        """The library's own class needs sentencepiece, and cuts `spelled` text into the same pieces."""
        from transformers import PreTrainedTokenizerFast

        with loading(SIGLIP) as folder:
            return PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))

    @cached_property
    def _model(self) -> Any:
        from transformers import SiglipModel

        model = pretrained(SiglipModel, SIGLIP)
        model.vision_model.to(self._dtype)
        return model.to(self._device).eval()


def _windows(pieces: list[str]) -> list[list[str]]:
    """The pieces, halved until each part fits the text tower. A cut falls between two words where it can."""
    if len(pieces) < _PIECES:
        return [pieces]
    middle = len(pieces) // 2
    starts = (place for place in range(middle // 2, middle + middle // 2) if pieces[place].startswith(_WORD_START))
    cut = min(starts, key=lambda place: abs(place - middle), default=middle)
    return _windows(pieces[:cut]) + _windows(pieces[cut:])
