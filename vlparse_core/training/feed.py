"""From a corpus to the tensors of each step. Whatever can be worked out a caption at a time is done once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from vlparse_core.models.batch import Captions, StoredPhotos, caption_row, padded_captions, texts_to_embed
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.training.corpus import Example
from vlparse_core.vision.cache import FeatureCache


class Batch(NamedTuple):
    """One rank's share of a batch of `size` captions, on the host. `words` counts them all."""

    ranks: Ranks
    size: int
    words: int
    captions: Captions
    texts: Int[Tensor, "caption word"]
    photos: StoredPhotos | None


class Feed:
    """The source of a training's batches. A caption is known by its index among the `examples`.

    Regions stay in the cache's files, memory-mapped.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        model: VLGAE,
        cache: FeatureCache | None,
        vectors: Mapping[str, np.ndarray],
        device: torch.device,
    ) -> None:
        self.device = device
        self._captions = [caption_row(example.caption, model.vocabulary, model.config) for example in examples]
        self.lengths = [len(row.words) for row in self._captions]
        table = np.stack([np.zeros(model.text_size, np.float32), *vectors.values()], dtype=np.float32)
        self.vectors: Float[Tensor, "text feature"] = torch.from_numpy(table).to(device)
        numbers = {text: number for number, text in enumerate(vectors, 1)}
        self._texts = [
            [numbers[own[token]] if token in own else 0 for token in Positions(caption.tags).tokens]
            for _, caption in examples
            for own in [texts_to_embed(caption, model.config)]
        ]
        self._regions = cache.table([photo for photo, _ in examples if photo]) if cache and model.matcher else None

    def load(self, rows: Sequence[int], ranks: Ranks = ALONE) -> Batch:
        """This rank's share of a batch. One too small to share is worked whole by every rank, to the same mean."""
        ranks = ranks if len(rows) >= ranks.count else ALONE
        own = rows[ranks.share(len(rows))]
        captions = padded_captions([self._captions[row] for row in own])
        numbers = np.zeros(captions.mask.shape, np.int64)
        numbers[captions.mask.numpy()] = [number for row in own for number in self._texts[row]]
        photos = None
        if self._regions:
            stored = self._regions.rows(own)
            photos = StoredPhotos(*(self._staged(stored[name]) for name in StoredPhotos._fields))
        captions = Captions(*(self._staged(column.numpy()) for column in captions))
        words = sum(self.lengths[row] for row in rows)
        return Batch(ranks, len(rows), words, captions, self._staged(numbers), photos)

    def _staged(self, array: np.ndarray) -> Tensor:
        """The array as a tensor. For a GPU it lies in pinned memory, from which it is copied while the step goes on."""
        if self.device.type != "cuda":
            return torch.from_numpy(np.ascontiguousarray(array))
        with torch.cuda.device(self.device):  # Or this thread would open a context on the first GPU.
            staged = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), pin_memory=True)
        staged.numpy()[:] = array
        return staged
