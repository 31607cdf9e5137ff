"""Captions and photos as padded tensors. A word is a token that enters the chart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from vlparse_core.models.config import NO_VECTORS, ModelConfig, Rules
from vlparse_core.models.positions import Positions
from vlparse_core.models.priors.chunk_rules import rule_arcs
from vlparse_core.models.priors.context_rules import favoured_arcs
from vlparse_core.models.symbols import SYMBOLS, symbol
from vlparse_core.structure import NodeType
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.syntax.word_table import NO_ROW, word_table
from vlparse_core.vision.regions import Regions

UNKNOWN, NO_LINK = 0, -1
MARKS = ("", ",", ".", ":", "HYPH", "``", "''", "-LRB-", "-RRB-")  # Penn tags. Checkpoints go by this order.
NO_PART, OBJECT, ATTRIBUTE, RELATIONSHIP = range(4)
_PARTS = {NodeType.OBJECT: OBJECT, NodeType.ATTRIBUTE: ATTRIBUTE, NodeType.RELATIONSHIP: RELATIONSHIP}
_SYMBOL_NUMBERS = {name: number for number, name in enumerate(SYMBOLS)}


class CaptionRow(NamedTuple):
    """One caption as numbers, before it is padded into a batch."""

    words: Int[np.ndarray, "word column"]  # The integer fields of `Captions`, in order.
    favoured: tuple[tuple[int, int, float], ...]  # A head's position, its child's, and the rule's share.


class Captions(NamedTuple):
    """A batch of captions: the number of each word in the vocabulary, of its symbol and of its node type.

    `rows` are the words' rows in the shipped table of vectors, and `marks` the punctuation that follows each. A word
    whose head is a matter of meaning has the rows of its link and of that link's partner, as `chunk_rules` names them.
    """

    words: Int[Tensor, "caption word"]
    symbols: Int[Tensor, "caption word"]
    types: Int[Tensor, "caption word"]
    rows: Int[Tensor, "caption word"]
    marks: Int[Tensor, "caption word"]
    links: Int[Tensor, "caption word"]
    partners: Int[Tensor, "caption word"]
    mask: Bool[Tensor, "caption word"]
    favoured: Float[Tensor, "caption head child"]  # The rules' shares for arcs, with the root's on the diagonal.
    classes: Int[Tensor, "caption word"] = torch.empty(0)  # Each word's induced class, or 0 if the model has none.

    @property
    def lengths(self) -> Int[Tensor, "caption"]:
        return self.mask.sum(1)


class StoredPhotos(NamedTuple):
    """A batch of photos as a feature cache holds them: past a photo's `count` of regions, there are zeros."""

    count: Int[Tensor, "photo"]  # type: ignore[assignment]  # It hides the tuple's method, which nothing needs.
    size: Float[Tensor, "photo width_height"]
    boxes: Float[Tensor, "photo region 4"]
    features: Float[Tensor, "photo region feature"]
    shift: Float[Tensor, "photo region"]
    scale: Float[Tensor, "photo region"]
    confidence: Float[Tensor, "photo region"]


class Photos(NamedTuple):
    """A batch of photos as a model reads them. Region 0 is the whole photo."""

    features: Float[Tensor, "photo region feature"]
    shift: Float[Tensor, "photo region"]
    scale: Float[Tensor, "photo region"]
    confidence: Float[Tensor, "photo region"]
    boxes: Float[Tensor, "photo region 4"]  # In shares of the photo.
    log_area: Float[Tensor, "photo region"]
    mask: Bool[Tensor, "photo region"]


def matched_phrases(caption: TypedCaption) -> dict[int, str]:
    """The text that stands for each matched token: an object's whole phrase, and another's own word."""
    others = {token: word_of(caption.text(token)) for token, kind in caption.types.items() if kind != NodeType.OBJECT}
    return others | {mention.head: mention.phrase for mention in caption.mentions}


def texts_to_embed(caption: TypedCaption, config: ModelConfig) -> dict[int, str]:
    """The words or phrases whose pretrained vectors a model reads, by token."""
    if config.reads_words:
        return {token: word_of(caption.text(token)) for token in Positions(caption.tags).tokens}
    return {} if config.vectors == NO_VECTORS else matched_phrases(caption)


def caption_row(caption: TypedCaption, vocabulary: Mapping[str, int], config: ModelConfig) -> CaptionRow:
    parts = {token: _PARTS[caption.types[token]] for token in matched_phrases(caption)}
    position, classes = Positions(caption.tags).of, caption.classes or (0,) * len(caption.tokens)
    if not config.reads_tags:
        own = [
            (UNKNOWN, 0, parts.get(token, NO_PART), NO_ROW, 0, NO_LINK, NO_ROW, classes[token - 1])
            for token in position
        ]
        return CaptionRow(np.array(own, np.int32), ())
    table = word_table()
    rows = [NO_ROW, *map(table.row, caption.tokens)]
    favoured, links = rule_arcs(caption) if config.rules == Rules.CHUNKS else (favoured_arcs(caption), {})
    words = [
        (
            _number(caption.text(token), vocabulary),
            _SYMBOL_NUMBERS[symbol(caption, token)],
            parts.get(token, NO_PART),
            rows[token],
            MARKS.index(after) if (after := caption.tag(token + 1)) in MARKS else 0,
            *((rows[one] for one in links[token]) if token in links else (NO_LINK, NO_ROW)),
            classes[token - 1],
        )
        for token in position
    ]
    # Given tags may make punctuation of any word.
    ends = ((head or child, child, share) for head, child, share in favoured)
    arcs = [(position[head], position[child], share) for head, child, share in ends if {head, child} <= position.keys()]
    return CaptionRow(np.array(words, np.int32), tuple(arcs))


def _number(token: str, vocabulary: Mapping[str, int]) -> int:
    """A word's number in the vocabulary. An older checkpoint may know a word only with a curly apostrophe."""
    return vocabulary.get(word := word_of(token)) or vocabulary.get(word.replace("'", "’"), UNKNOWN)


def padded_captions(rows: Sequence[CaptionRow]) -> Captions:
    lengths = np.array([len(row.words) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    columns = np.zeros((rows[0].words.shape[1], *mask.shape), np.int64)
    favoured = np.zeros((*mask.shape, mask.shape[1]), np.float32)
    columns[Captions._fields.index("links")] = NO_LINK
    columns[:, mask] = np.concatenate([row.words for row in rows]).T
    for number, row in enumerate(rows):
        for head, child, share in row.favoured:
            favoured[number, head, child] = share
    return Captions(*map(torch.from_numpy, (*columns[:-1], mask, favoured, columns[-1])))


def batch_captions(
    captions: Sequence[TypedCaption], vocabulary: Mapping[str, int], config: ModelConfig, device: torch.device
) -> Captions:
    padded = padded_captions([caption_row(caption, vocabulary, config) for caption in captions])
    return Captions(*(column.to(device) for column in padded))


def batch_vectors(
    captions: Sequence[TypedCaption],
    config: ModelConfig,
    vectors: Mapping[str, np.ndarray],
    dimension: int,
    device: torch.device,
) -> Float[Tensor, "caption word feature"]:
    """The pretrained vector of each word or of the phrase that it heads, and zeros for a word that has none."""
    blank = np.zeros(dimension, np.float32)
    rows = []
    for caption in captions:
        own = {token: vectors[text] for token, text in texts_to_embed(caption, config).items()}
        rows.append(torch.from_numpy(np.stack([own.get(token, blank) for token in Positions(caption.tags).tokens])))
    return pad_sequence(rows, batch_first=True).to(device)


def batch_photos(photos: Sequence[Regions], device: torch.device) -> Photos:
    count = torch.tensor([len(photo.boxes) for photo in photos])
    columns = [
        pad_sequence([torch.from_numpy(getattr(photo, name)) for photo in photos], batch_first=True)
        for name in StoredPhotos._fields[1:]
    ]
    return with_whole_photo(StoredPhotos(*(column.to(device) for column in (count, *columns))))


def with_whole_photo(stored: StoredPhotos) -> Photos:
    """Add the whole-photo node, whose feature is the mean of the objects', as in the paper."""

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
