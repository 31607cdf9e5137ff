"""The parser's access to SigLIP, which spares repeated work and tries a missing model only once."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache
from jaxtyping import Float

from vlparse_core.errors import SetupError
from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.prefetch import chunked
from vlparse_core.structure import JointParse, Pair
from vlparse_core.syntax.analyser import sentences_of
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import content_key, photo_key
from vlparse_core.vision.siglip import Siglip, spelled

_PHOTOS_PER_STEP, _SENTENCES_PER_STEP = 64, 512  # The most work that a kill can lose.
_Vectors = dict[bytes, Float[np.ndarray, "feature"]]


class ScoreWarning(UserWarning):
    """A pair was left without its score, since SigLIP cannot be had."""


class CosineProvider:
    """SigLIP's cosines: from the vectors of a feature cache or the latest ones where it can, and else from the model.

    It shares no lock with the regions and the phrases, so no parse waits for a score.
    """

    def __init__(self, model: Siglip) -> None:
        self.model = model
        self._cache: FeatureCache | None = None
        self._latest: LRUCache[bytes, np.ndarray] = LRUCache(4_000)
        self._failure: tuple[str, bool] | None = None  # Its message, and whether the model was on the machine then.
        self._lock, self._model_lock = threading.Lock(), threading.Lock()

    def keep_in(self, cache: FeatureCache | None) -> None:
        """Take vectors from this feature cache from now on, and add the new ones to it if it can be written."""
        self._cache = cache

    def of(self, photos: Sequence[PhotoSource], texts: Sequence[str | JointParse]) -> Float[np.ndarray, "photo text"]:
        """The cosine of every photo with every text. That of a text of several sentences is the mean of theirs.

        A `SetupError` says why SigLIP cannot be had, if it is needed.
        """
        if not (photos and texts):
            return np.zeros((len(photos), len(texts)), np.float32)
        photo_keys = {photo: self._key("photo", photo_key(photo).decode()) for photo in dict.fromkeys(photos)}
        sentences = list(map(_sentences, texts))
        sentence_keys = {one: self._key("sentence", one) for own in sentences for one in own}
        vectors = self._vectors({key: one for one, key in photo_keys.items()}, self._embed_photos, _PHOTOS_PER_STEP)
        wanted = {key: one for one, key in sentence_keys.items()}
        vectors |= self._vectors(wanted, self.model.embed_sentences, _SENTENCES_PER_STEP)
        means = [np.mean([vectors[sentence_keys[one]] for one in own], 0) for own in sentences]
        return np.stack([vectors[photo_keys[photo]] for photo in photos]) @ np.stack(means).T

    def _key(self, kind: str, content: str) -> bytes:
        return content_key(f"{self.model.source} {kind} {content}".encode())

    def _embed_photos(self, photos: Sequence[PhotoSource]) -> Float[np.ndarray, "photo feature"]:
        return self.model.embed_photos([self.model.prepared(read_photo(photo)) for photo in photos])

    def _vectors(self, wanted: Mapping[bytes, Any], embed: Callable[[list[Any]], np.ndarray], step: int) -> _Vectors:
        """The vectors of photos or of sentences, by their keys. Those that are kept nowhere are embedded."""
        vectors = self._known(wanted)
        for keys in chunked([key for key in wanted if key not in vectors], step):
            with self._model_lock:
                vectors |= self._known(keys)  # Another thread may have been at the same ones.
                if missing := [key for key in keys if key not in vectors]:
                    new = dict(zip(missing, self._run(embed, [wanted[key] for key in missing]), strict=True))
                    self._keep(new)
                    vectors |= new
        return vectors

    def _known(self, keys: Collection[bytes]) -> _Vectors:
        with self._lock:
            latest = {key: self._latest[key] for key in keys if key in self._latest}
            return latest | (self._cache.score_vectors(set(keys) - latest.keys()) if self._cache else {})

    def _keep(self, vectors: _Vectors) -> None:
        with self._lock:
            self._latest.update({key: vector.copy() for key, vector in vectors.items()})  # A row holds its whole batch.
            if self._cache and self._cache.is_writable:
                self._cache.add_score_vectors(vectors)

    def _run(self, embed: Callable[[list[Any]], np.ndarray], items: list[Any]) -> np.ndarray:
        """Run a tower. After a failure it is tried again only if the model has since come to the machine, or left."""
        if self._failure and self._failure[1] == self.model.is_downloaded:
            raise SetupError(self._failure[0])
        try:
            return embed(items)
        except SetupError as error:
            self._failure = str(error), self.model.is_downloaded
            raise


def _sentences(text: str | JointParse) -> list[str]:
    """A text's sentences as SigLIP reads them. One of marks alone counts only if there is no other."""
    tokens, spans = sentences_of(Pair(text=text)) if isinstance(text, str) else (text.tokens, text.sentences)
    each = (spelled(tokens[first - 1 : last]) for first, last in spans or [(1, len(tokens))])
    return list(filter(None, each)) or [""]
