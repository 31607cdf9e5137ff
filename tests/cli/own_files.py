"""A user's own small corpus: six photos, their .npz features and word vectors. It needs no pretrained model."""

from pathlib import Path

import numpy as np
from PIL import Image

from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import Pair

NOUNS = ("dog", "cat", "horse", "bird", "ball", "chair")
FEATURES = ("features", "data", "--extractor", "npz", "--from", "npz", "--features", "out/features")
TRAIN = ("train", "data", "--model", "label-free", "--vectors", "glove.txt", "--epochs", 2)
TRAIN += ("--features", "out/features", "--output", "out/model")
PREDICT = ("predict", "data", "--split", "train", "--checkpoint", "out/model", "--features", "out/features")
PREDICT += ("--output", "out/run")


def write_regions(noun, right=8):
    np.savez(f"npz/{noun}", boxes=[[0, 0, right, 8]], features=np.eye(6)[[NOUNS.index(noun)]])


def write_corpus(*others):
    """In the working folder. `others` are further pairs."""
    Path("npz").mkdir(exist_ok=True)
    for shade, noun in enumerate(NOUNS):
        Image.new("L", (8, 8), shade).save(f"{noun}.png")
        write_regions(noun)
    rows = zip(NOUNS, np.eye(6), strict=True)
    Path("glove.txt").write_text("".join(f"{noun} {' '.join(map(str, row))}\n" for noun, row in rows))
    pairs = [Pair(noun, tokens=("A", noun), image=str(Path(f"{noun}.png").resolve())) for noun in NOUNS]
    write_dataset(Path("data"), Contents({"train": [*pairs, *others]}))
