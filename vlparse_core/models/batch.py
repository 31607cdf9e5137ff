"""Captions and photos as padded tensors. A word is a token that enters the chart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from vlparse_core.models.config import NO_VECTORS, ModelConfig
from vlparse_core.models.priors.context_rules import favoured_arcs
from vlparse_core.models.symbols import SYMBOLS, symbol
from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import word_positions
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.vision.regions import Regions

UNKNOWN = 0
NO_PART, OBJECT, ATTRIBUTE, RELATIONSHIP = range(4)
_PARTS = {NodeType.OBJECT: OBJECT, NodeType.ATTRIBUTE: ATTRIBUTE, NodeType.RELATIONSHIP: RELATIONSHIP}
_SYMBOL_NUMBERS = {name: number for number, name in enumerate(SYMBOLS)}


class CaptionRow(NamedTuple):
    words: Int[np.ndarray, "word number_symbol_type"]
    favoured: tuple[tuple[int, int, float], ...]  # A head's place, its child's, and the rule's share.


class Captions(NamedTuple):
    words: Int[Tensor, "caption word"]
    symbols: Int[Tensor, "caption word"]
    types: Int[Tensor, "caption word"]
    mask: Bool[Tensor, "caption word"]
    favoured: Float[Tensor, "caption head child"]  # By `context_rules`.


class StoredPhotos(NamedTuple):
    """As in a feature cache: past a photo's `count` of regions, there are zeros."""

    count: Int[Tensor, "photo"]  # type: ignore[assignment]  # It hides the tuple's method, which nothing needs.
    size: Float[Tensor, "photo width_height"]
    boxes: Float[Tensor, "photo region 4"]
    features: Float[Tensor, "photo region feature"]
    shift: Float[Tensor, "photo region"]
    scale: Float[Tensor, "photo region"]
    confidence: Float[Tensor, "photo region"]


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
        index: word_of(token)
        for index, token in enumerate(caption.tokens)
        if caption.types[index] in (NodeType.ATTRIBUTE, NodeType.RELATIONSHIP)
    }
    return others | {mention.head: mention.phrase for mention in caption.mentions}


def texts(caption: TypedCaption, config: ModelConfig) -> dict[int, str]:
    """What a model needs pretrained vectors of, by index."""
    if config.reads_words:
        return {index: word_of(caption.tokens[index]) for index in word_positions(caption.tags)}
    return {} if config.vectors == NO_VECTORS else phrases(caption)


def caption_row(caption: TypedCaption, vocabulary: Mapping[str, int]) -> CaptionRow:
    parts = {index: _PARTS[kind] for index in phrases(caption) if (kind := caption.types[index])}
    place = {index: place for place, index in enumerate(word_positions(caption.tags))}
    words = [
        (_number(caption.tokens[i], vocabulary), _SYMBOL_NUMBERS[symbol(caption, i)], parts.get(i, NO_PART))
        for i in place
    ]
    # Given tags may make punctuation of any word.
    arcs = [(place[h], place[c], share) for h, c, share in favoured_arcs(caption) if h in place and c in place]
    return CaptionRow(np.array(words, np.int32), tuple(arcs))


def _number(token: str, vocabulary: Mapping[str, int]) -> int:
    """An older checkpoint may know a word only with a curly apostrophe."""
    return vocabulary.get(word := word_of(token)) or vocabulary.get(word.replace("'", "’"), UNKNOWN)


def padded_captions(rows: Sequence[CaptionRow]) -> Captions:
    lengths = np.array([len(row.words) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    columns, favoured = np.zeros((3, *mask.shape), np.int64), np.zeros((*mask.shape, mask.shape[1]), np.float32)
    columns[:, mask] = np.concatenate([row.words for row in rows]).T
    for number, row in enumerate(rows):
        for head, child, share in row.favoured:
            favoured[number, head, child] = share
    return Captions(*map(torch.from_numpy, (*columns, mask, favoured)))


def batch_captions(captions: Sequence[TypedCaption], vocabulary: Mapping[str, int], device: torch.device) -> Captions:
    padded = padded_captions([caption_row(caption, vocabulary) for caption in captions])
    return Captions(*(column.to(device) for column in padded))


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
    count = torch.tensor([len(photo.boxes) for photo in photos])
    columns = [
        pad_sequence([torch.from_numpy(getattr(photo, name)) for photo in photos], batch_first=True)
        for name in StoredPhotos._fields[1:]
    ]
    return with_whole_photo(StoredPhotos(*(column.to(device) for column in (count, *columns))))


def with_whole_photo(stored: StoredPhotos) -> Photos:
    """Adds the whole-photo node, whose feature is the mean of the objects', as in the paper."""

    def with_mean(column: Tensor) -> Tensor:
        both = column.new_empty(len(column), column.shape[1] + 1, *column.shape[2:], dtype=torch.float32)
        both[:, 1:] = column
        both[:, 0] = both[:, 1:].sum(1) / stored.count.view(-1, *[1] * (column.ndim - 2))
        return both

    boxes = pad((stored.boxes / stored.size.repeat(1, 2)[:, None]).float(), (0, 0, 1, 0))
    boxes[:, 0, 2:] = 1
    log_area = (boxes[..., 2:] - boxes[..., :2]).prod(-1).clamp(1e-4, 1).log()
    mask = torch.arange(boxes.shape[1], device=boxes.device) <= stored.count[:, None]
    features, shift, scale, confidence = map(with_mean, stored[3:])
    return Photos(features, shift, scale, confidence, boxes, log_area, mask)
