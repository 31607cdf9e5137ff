"""The text that the shipped grammars, the caption tagger and the word vectors learn from."""

import random
from pathlib import Path

import pandas as pd

from vlparse_core.formats.brackets import read_tagged
from vlparse_core.formats.coco import read_coco
from vlparse_core.formats.flickr import read_token_file
from vlparse_core.formats.text import read_text
from vlparse_core.syntax.tokeniser import tokenise

Tokens = tuple[str, ...]


def flickr_captions(data: Path) -> list[Tokens]:
    return [tokenise(text) for _, _, text in read_token_file(data / "flickr" / "train.token.txt")]


def coco_captions(data: Path) -> list[Tokens]:
    coco = read_coco(data / "coco_captions" / "captions_val2017.json", [])
    return [tokenise(str(caption.words)) for captions in coco.captions.values() for caption in captions]


def written_text() -> list[Tokens]:
    """Model-written captions, questions and sentences of long descriptions, in the shapes that the corpora lack."""
    return [tokenise(line) for line in read_text(Path(__file__).with_name("written_text.txt")).splitlines()]


def region_captions(data: Path) -> list[Tokens]:
    """FACTUAL's training captions, without those that its dev split has too."""
    train, dev = (map(tokenise, pd.read_csv(data / "factual" / f"{name}.csv").caption) for name in ("train", "dev"))
    held = {tuple(map(str.lower, caption)) for caption in dev}
    return [caption for caption in train if tuple(map(str.lower, caption)) not in held]


def prose(data: Path) -> list[Tokens]:
    """MASC's sentences of 4 to 40 tokens, split as our tokeniser would."""
    sentences = (sentence for path in sorted((data / "masc").glob("*.mrg")) for sentence in read_tagged(path))
    texts = (" ".join(word for word, _ in sentence) for sentence in sentences if 4 <= len(sentence) <= 40)
    return [tokenise(text.replace(" - ", "-")) for text in texts]


def text_to_label(data: Path) -> list[Tokens]:
    """The sentences that an outside parser labels: all of Flickr's and the written ones, and samples of the rest."""
    general = prose(data)
    questions, statements = ([one for one in general if (one[-1] == "?") == asks] for asks in (True, False))
    sizes = ((coco_captions(data), 11_500), (region_captions(data), 8_000), (questions, 1_500), (statements, 3_500))
    samples = [one for source, size in sizes for one in random.Random(0).sample(list(dict.fromkeys(source)), size)]
    return [one for one in dict.fromkeys([*flickr_captions(data), *written_text(), *samples]) if one]


def unlabelled_captions(data: Path) -> list[Tokens]:
    """The captions that the unsupervised grammar learns from."""
    return [caption for caption in flickr_captions(data) + coco_captions(data) if caption]
