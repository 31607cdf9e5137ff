"""Captions and photos as padded tensors. A word is a token that enters the chart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from vlparse_core.models.symbols import SYMBOLS, symbol
from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import word_positions
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions

UNKNOWN = 0
NO_PART, OBJECT, ATTRIBUTE, RELATIONSHIP = range(4)
_PARTS = {NodeType.OBJECT: OBJECT, NodeType.ATTRIBUTE: ATTRIBUTE, NodeType.RELATIONSHIP: RELATIONSHIP}
_SYMBOL_NUMBERS = {name: number for number, name in enumerate(SYMBOLS)}


class Captions(NamedTuple):
    words: Int[Tensor, "caption word"]
    symbols: Int[Tensor, "caption word"]
    types: Int[Tensor, "caption word"]
    mask: Bool[Tensor, "caption word"]


class Photos(NamedTuple):
    """Region 0 is the whole photo."""

    features: Float[Tensor, "photo region feature"]
    shift: Float[Tensor, "photo region"]
    scale: Float[Tensor, "photo region"]
    confidence: Float[Tensor, "photo region"]
    log_area: Float[Tensor, "photo region"]
    mask: Bool[Tensor, "photo region"]


def phrases(caption: TypedCaption) -> dict[int, str]:
    """What the text tower reads for each token that is matched, by index: an object's phrase, or another's own word."""
    others = {
        index: token.lower()
        for index, token in enumerate(caption.tokens)
        if caption.types[index] in (NodeType.ATTRIBUTE, NodeType.RELATIONSHIP)
    }
    return others | {mention.head: mention.phrase for mention in caption.mentions}


def batch_captions(captions: Sequence[TypedCaption], vocabulary: Mapping[str, int], device: torch.device) -> Captions:
    rows = []
    for caption in captions:
        parts = {index: _PARTS[kind] for index in phrases(caption) if (kind := caption.types[index])}
        words = [
            (
                vocabulary.get(caption.tokens[i].lower(), UNKNOWN),
                _SYMBOL_NUMBERS[symbol(caption, i)],
                parts.get(i, NO_PART),
                1,
            )
            for i in word_positions(caption.tags)
        ]
        rows.append(torch.tensor(words))
    numbers, symbols, types, mask = pad_sequence(rows, batch_first=True).to(device).unbind(-1)
    return Captions(numbers, symbols, types, mask.bool())


def batch_phrases(
    captions: Sequence[TypedCaption], vectors: Mapping[str, np.ndarray], dimension: int, device: torch.device
) -> Float[Tensor, "caption word feature"]:
    blank = np.zeros(dimension, np.float32)
    rows = []
    for caption in captions:
        own = {index: vectors[phrase] for index, phrase in phrases(caption).items()}
        rows.append(torch.from_numpy(np.stack([own.get(index, blank) for index in word_positions(caption.tags)])))
    return pad_sequence(rows, batch_first=True).to(device)


def batch_photos(photos: Sequence[Regions], device: torch.device) -> Photos:
    """Adds the whole-photo node, whose feature is the mean of the objects', as in the paper."""
    rows = []
    for photo in photos:
        share = np.prod(photo.boxes[:, 2:] - photo.boxes[:, :2], -1) / np.prod(photo.size)
        columns = [
            np.concatenate([column.mean(0, keepdims=True), column])
            for column in (photo.features, photo.shift, photo.scale, photo.confidence)
        ]
        log_area = np.log(np.append(1, share).clip(1e-4, 1), dtype=np.float32)
        rows.append([*columns, log_area, np.ones(len(log_area), bool)])
    padded = (pad_sequence(list(map(torch.from_numpy, column)), batch_first=True) for column in zip(*rows, strict=True))
    return Photos(*(column.to(device) for column in padded))
