"""An invented language with known trees, and photos as features that show its nouns, adjectives and verbs."""

import random

import numpy as np

from vlparse_core.structure import JointParse, Pair
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import ExtractorRecord, Regions, photo_key

WORDS = {
    "article": ("ko", "ki"),
    "adposition": ("ma", "mu", "mi"),
    "adjective": tuple(f"{stem}ish" for stem in "bdfg"),
    "verb": tuple(f"{stem}ant" for stem in "hjklm"),
    "noun": tuple(f"{stem}or" for stem in "npqrstvwxz"),
}
SHOWN = [word for kind in ("noun", "adjective", "verb") for word in WORDS[kind]]
KINDS = {word: kind for kind, words in WORDS.items() for word in words}


def caption(generator, is_mirrored=False):
    """A tree such as that of "a red dog with a ball runs on grass". A mirrored one has postpositions."""
    tokens, heads = [], []

    def add(kind, head):
        tokens.append(generator.choice(WORDS[kind]))
        heads.append(head)
        return len(tokens)

    def phrase(head):
        before = [
            add(kind, 0) for kind, chance in (("article", 0.8), ("adjective", 0.5)) if generator.random() < chance
        ]
        noun = add("noun", head)
        for token in before:
            heads[token - 1] = noun
        return noun

    subject = phrase(0)
    if generator.random() < 0.4:
        phrase(add("adposition", subject))
    heads[subject - 1] = verb = add("verb", 0)
    if generator.random() < 0.5:
        phrase(verb)
    else:
        phrase(add("adposition", verb))
    if is_mirrored:
        tokens, heads = tokens[::-1], [head and len(heads) + 1 - head for head in heads[::-1]]
    return JointParse(tokens=tuple(tokens), heads=tuple(heads))


def trees(count, seed=0, is_mirrored=False):
    generator = random.Random(seed)
    return [caption(generator, is_mirrored) for _ in range(count)]


class WordPhotos:
    """Photos of captions. Each noun is a region, which shows the other words faintly."""

    record = ExtractorRecord("words", "none", image_size=8, regions=3, nms=1.0, nouns="", dimension=len(SHOWN))

    @staticmethod
    def of(tokens):
        faint = 0.6 * np.isin(SHOWN, [word for word in tokens if KINDS[word] != "noun"])
        features = np.float32([faint + np.equal(SHOWN, word) for word in tokens if KINDS[word] == "noun"])
        boxes = np.float32([[4 * place, 0, 4 * place + 4, 8] for place in range(len(features))])
        return Regions(np.float32([12, 8]), boxes, features, *np.float32([[0], [1], [0]]).repeat(len(boxes), 1))


def with_photos(folder, golds):
    """The captions as pairs, and a cache of their photos."""
    cache, pairs = FeatureCache.open_or_create(folder / "features", WordPhotos.record), []
    for number, gold in enumerate(golds):
        (photo := folder / f"{number}.png").write_text(str(number))
        pairs.append(Pair(number, tokens=gold.tokens, image=str(photo)))
    cache._keep(((photo_key(pair.image), WordPhotos.of(pair.tokens)) for pair in pairs), False)
    return pairs, cache
