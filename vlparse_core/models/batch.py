"""Captions and photos as padded tensors. A word is a token that enters the chart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from vlparse_core.models.config import NO_VECTORS, ModelConfig
from vlparse_core.models.context_rules import favoured_arcs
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
    favoured: Float[Tensor, "caption head child"]  # By `context_rules`.


class Photos(NamedTuple):
    """Region 0 is the whole photo."""

    features: Float[Tensor, "photo region feature"]
    shift: Float[Tensor, "photo region"]
    scale: Float[Tensor, "photo region"]
    confidence: Float[Tensor, "photo region"]
    boxes: Float[Tensor, "photo region 4"]  # In shares of the photo.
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


def texts(caption: TypedCaption, config: ModelConfig) -> dict[int, str]:
    """What a model needs pretrained vectors of, by index."""
    if config.reads_words:
        return {index: caption.tokens[index].lower() for index in word_positions(caption.tags)}
    return {} if config.vectors == NO_VECTORS else phrases(caption)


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
    favoured = np.zeros((*mask.shape, mask.shape[1]), np.float32)
    for row, caption in enumerate(captions):
        word = {index: place for place, index in enumerate(word_positions(caption.tags))}
        for head, child, share in favoured_arcs(caption):
            if head in word and child in word:  # Given tags may make punctuation of any word.
                favoured[row, word[head], word[child]] = share
    return Captions(numbers, symbols, types, mask.bool(), torch.from_numpy(favoured).to(device))


def batch_vectors(
    captions: Sequence[TypedCaption],
    config: ModelConfig,
    vectors: Mapping[str, np.ndarray],
    dimension: int,
    device: torch.device,
) -> Float[Tensor, "caption word feature"]:
    blank = np.zeros(dimension, np.float32)
    rows = []
    for caption in captions:
        own = {index: vectors[phrase] for index, phrase in texts(caption, config).items()}
        rows.append(torch.from_numpy(np.stack([own.get(index, blank) for index in word_positions(caption.tags)])))
    return pad_sequence(rows, batch_first=True).to(device)


def batch_photos(photos: Sequence[Regions], device: torch.device) -> Photos:
    """Adds the whole-photo node, whose feature is the mean of the objects', as in the paper."""
    rows = []
    for photo in photos:
        boxes = np.concatenate([[[0, 0, 1, 1]], photo.boxes / np.tile(photo.size, 2)], dtype=np.float32)
        columns = [
            np.concatenate([column.mean(0, keepdims=True), column])
            for column in (photo.features, photo.shift, photo.scale, photo.confidence)
        ]
        log_area = np.log(np.prod(boxes[:, 2:] - boxes[:, :2], -1).clip(1e-4, 1))
        rows.append([*columns, boxes, log_area, np.ones(len(log_area), bool)])
    padded = (pad_sequence(list(map(torch.from_numpy, column)), batch_first=True) for column in zip(*rows, strict=True))
    return Photos(*(column.to(device) for column in padded))
