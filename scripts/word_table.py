"""Makes the shipped word vectors: `python -m scripts.word_table DATA checkpoints/vectors`."""

from collections import Counter
from pathlib import Path

import numpy as np
import typer
from sklearn.decomposition import PCA
from transformers import AutoTokenizer

from scripts.training_text import coco_captions, flickr_captions
from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.prefetch import chunked
from vlparse_core.store.checkpoint import write_weights
from vlparse_core.store.kinds import WORD_TABLE
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.syntax.word_table import DIMENSION
from vlparse_core.vision.download import MINILM, PINS, pretrained_tokeniser

_WORDS = 24_000


def main(data: Path, output: Path) -> None:
    counts = Counter(word_of(token) for caption in flickr_captions(data) + coco_captions(data) for token in caption)
    pieces = pretrained_tokeniser(AutoTokenizer, MINILM, PINS[MINILM]).get_vocab()
    general = [word for word in sorted(pieces, key=pieces.get) if word.isascii() and word.isalpha()]
    words = list(dict.fromkeys([*(word for word, count in counts.most_common() if count > 1), *general]))[:_WORDS]
    encoder = HubEncoder(MINILM)
    vectors = np.concatenate([encoder.embed_phrases(chunk) for chunk in chunked(words, 64)])
    reduced = PCA(DIMENSION, random_state=0).fit(vectors[: _WORDS // 3]).transform(vectors)
    reduced *= DIMENSION**0.5 / np.linalg.norm(reduced, axis=1, keepdims=True)
    write_weights(WORD_TABLE, output, {"words": " ".join(words)}, {"vectors": np.pad(reduced, ((1, 0), (0, 0)))})


if __name__ == "__main__":
    typer.run(main)
