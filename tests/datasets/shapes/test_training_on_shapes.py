import cv2
import numpy as np
import pytest

from vlparse_core import Parser
from vlparse_core.datasets.shapes.corpus import write_corpus
from vlparse_core.datasets.shapes.picture import COLOURS
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.training.recipe import Recipe
from vlparse_core.training.trainer import train_vlgae
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import ExtractorRecord, Regions

WORDS = (*COLOURS, "small", "large", "circle", "square", "triangle", "diamond", "star", "cross")


class PatchExtractor:
    """Stands in for the detector. A region is a patch of one colour, and its feature that colour, size and outline.

    Its phrase vectors lie in other dimensions than its features, so only training can link a word to a region.
    """

    record = ExtractorRecord("patches", "none", image_size=480, regions=5, nms=1.0, nouns="", dimension=48)
    source = ""

    def regions(self, pixels, boxes=None, path=None):
        corners, features = [], []
        for number, colour in enumerate(COLOURS.values()):
            if (mask := cv2.inRange(pixels, colour, colour) > 0).any():
                rows, columns = np.nonzero(mask)
                corners.append([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
                patch = np.float32(mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])
                outline = cv2.resize(patch, (4, 4), interpolation=cv2.INTER_AREA).ravel() - 0.5
                features.append([*np.eye(7)[number], *np.eye(2)[int(len(patch) > 80)], *outline, *np.zeros(23)])
        neutral = np.float32([[0], [1], [0]]).repeat(len(corners), 1)
        return Regions(np.float32(pixels.shape[1::-1]), np.float32(corners), unit(features), *neutral)

    def embed_phrases(self, phrases):
        return unit([[*np.zeros(32), 0.1, *(word in phrase.split() for word in WORDS)] for phrase in phrases])


def unit(vectors):
    return np.float32(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@pytest.mark.slow
def test_training_on_captions_alone_learns_to_ground_unseen_pictures(tmp_path, cpu):
    corpus, extractor = write_corpus(tmp_path / "shapes", photos=150, seed=0), PatchExtractor()
    cache = FeatureCache.open_or_create(tmp_path / "features", extractor.record)
    cache.add_photos([pair.image for pair in corpus.pairs["train"]], extractor)

    def scores(epochs):
        recipe = Recipe().changed(epochs=epochs, batch_size=15)
        train_vlgae(corpus.pairs["train"], recipe, cache, extractor, tmp_path / "model", cpu)
        parser = Parser(load_checkpoint(tmp_path / "model"), FeatureProvider(extractor, extractor), cpu, {})
        rates = evaluate(corpus.gold["dev"], [parser.parse(gold.image, gold.tokens) for gold in corpus.gold["dev"]])
        return {name: rate.percent for name, rate in rates.items()}

    before, after = scores(epochs=0), scores(epochs=15)
    assert before["object"] < 35  # A picture has four or five shapes.
    assert after["object"] > 60
