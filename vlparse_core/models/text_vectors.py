"""Pretrained vectors of words and phrases: from an encoder on the Hugging Face hub, or from a GloVe text file."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch.nn.functional import normalize

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.glove import read_glove
from vlparse_core.models.config import DETECTOR, NO_VECTORS, is_file_name
from vlparse_core.progress import console
from vlparse_core.store.checkpoint import CHECKPOINT, VECTORS_HASH, needed_file
from vlparse_core.store.folder import file_hash
from vlparse_core.vision.download import PINS, Revision, is_downloaded, pretrained, pretrained_tokeniser
from vlparse_core.vision.phrases import fewest_pieces
from vlparse_core.vision.regions import Extractor, TextEncoder

_VECTORS_COMMIT = "vectors_commit"  # Under a checkpoint's `training`, beside the hash, for vectors from the hub.
_MAX_PIECES = 512
_FORMER_PIECES = 30  # What older feature caches' vectors hold of a phrase.


def open_vectors(source: str, extractor: Extractor | None, checkpoint: Path | None = None) -> TextEncoder | None:
    """The text encoder that the setting `vectors` names. Nothing is read or downloaded before the first phrase."""
    if source == NO_VECTORS:
        return None
    if source == DETECTOR:
        if not isinstance(extractor, TextEncoder):
            raise VlparseError("Only OWL-ViT has a text tower. Use --model label-free, or give --vectors.")
        return extractor
    if is_file_name(source):
        return GloVe(Path(source), checkpoint)
    return HubEncoder(source, trained_revision(checkpoint) if checkpoint else None)


def vectors_record(encoder: TextEncoder | None) -> dict[str, str]:
    """What a checkpoint keeps under `training`, to know these vectors again."""
    if isinstance(encoder, HubEncoder) and encoder.revision:
        return {_VECTORS_COMMIT: encoder.revision.commit, VECTORS_HASH: encoder.revision.sha256}
    return {VECTORS_HASH: encoder.source} if isinstance(encoder, GloVe) else {}


def trained_revision(checkpoint: Path) -> Revision | None:
    """The revision of the hub's encoder that a checkpoint was trained with, if it records one."""
    training = CHECKPOINT.read(checkpoint).get("training")
    if isinstance(training, dict) and _VECTORS_COMMIT in training:
        return Revision(str(training[_VECTORS_COMMIT]), str(training.get(VECTORS_HASH)))
    return None


class HubEncoder:
    """A text encoder from the hub, by whose last states a phrase is the mean of its pieces.

    With no `revision` and no pin, the main branch is taken.
    """

    def __init__(self, model: str, revision: Revision | None = None) -> None:
        self.model, self.revision = model, revision or PINS.get(model)

    @property
    def source(self) -> str:
        """Its name in a feature cache, with its weights' hash unless pinned, so other weights' vectors never serve."""
        if self.revision is None or self.revision == PINS.get(self.model):
            return self.model
        return f"{self.model}@{self.revision.sha256}"

    @torch.no_grad()
    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        positions = getattr(self._model.config, "max_position_embeddings", _MAX_PIECES) - 2  # Some reserve two.
        most = min(self._tokeniser.model_max_length, positions, _MAX_PIECES)
        pieces = self._tokeniser(list(phrases), padding=True, truncation=True, max_length=most, return_tensors="pt")
        return normalize((self._model(**pieces).last_hidden_state * pieces.attention_mask[..., None]).sum(1)).numpy()

    def was_cut(self, phrase: str) -> bool:
        if len(phrase.encode()) <= _FORMER_PIECES or not self._is_downloaded:
            return fewest_pieces(phrase) > _FORMER_PIECES
        return len(self._tokeniser.tokenize(phrase, verbose=False)) > _FORMER_PIECES

    @cached_property
    def _is_downloaded(self) -> bool:
        return is_downloaded(self.model, self.revision)

    @cached_property
    def _tokeniser(self) -> Any:
        from transformers import AutoTokenizer

        return pretrained_tokeniser(AutoTokenizer, self.model, self.revision)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        return pretrained(AutoModel, self.model, self.revision).eval()


class GloVe:
    """Word vectors from a text file. A phrase is the mean of its known words, and zero if it has none."""

    def __init__(self, path: Path, checkpoint: Path | None = None) -> None:
        self._path, self._checkpoint = path, checkpoint

    @cached_property
    def source(self) -> str:
        """Its name in a feature cache: the file's hash, so the vectors of a file that has changed never serve."""
        return file_hash(self._existing)

    def embed_phrases(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrase feature"]:
        rows, table = self._table
        sums = [table[[rows[word] for word in phrase.split() if word in rows]].sum(0) for phrase in phrases]
        return normalize(torch.from_numpy(np.stack(sums))).numpy()

    @property
    def _existing(self) -> Path:
        if self._checkpoint:
            return needed_file(self._checkpoint, str(self._path), "word vectors")
        if not self._path.is_file():
            raise SetupError(f"The word vectors {self._path} are neither a file nor a name such as owner/model.")
        return self._path

    @cached_property
    def _table(self) -> tuple[dict[str, int], np.ndarray]:
        trained_on = self._checkpoint and CHECKPOINT.read(self._checkpoint).get("training", {}).get(VECTORS_HASH)
        if trained_on and trained_on != self.source:
            warning = f"Warning: {self._existing} has changed since {self._checkpoint} was trained."
            console.print(f"{warning} Unless it only gained words, restore it or train again.", style="yellow")
        return read_glove(self._existing)
