"""The model trained and scored without each source of knowledge: `python benchmarks/ablations.py DATASET WORK`.

DATASET is an imported Flickr folder with cached features. WORK keeps the checkpoints, so a second call only scores.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import typer

from vlparse_core import Parser
from vlparse_core.evaluation.metrics import evaluate
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.sight import Sight
from vlparse_core.inference.source import dataset_source
from vlparse_core.models.batch import phrases
from vlparse_core.models.config import ModelConfig
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import JointParse, NodeType, Pair
from vlparse_core.structure.sentence import PENN_TAGS, PUNCTUATION_TAGS, looks_like_punctuation
from vlparse_core.syntax.node_types import Mention, TypedCaption, type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.training.checkpoint import CHECKPOINT, load_checkpoint
from vlparse_core.training.vlgae import TrainingConfig, train_vlgae
from vlparse_core.vision.cache import FeatureCache, photo_key
from vlparse_core.vision.owlvit import OwlVit
from vlparse_core.vision.regions import Extractor, Regions

CPU = torch.device("cpu")
FULL = ModelConfig()


class WithoutTextTower(FeatureCache):
    """A phrase is a random vector for its last word, and the detector gives it no score."""

    def regions(self, key: bytes) -> Regions:
        regions = super().regions(key)
        return replace(regions, scale=0 * regions.scale)

    def phrase_vectors(self, phrases: Sequence[str], extractor: Extractor) -> np.ndarray:
        chances = (np.random.default_rng(zlib.crc32(phrase.split()[-1].encode())) for phrase in phrases)
        size = self.record.dimension
        return np.array([chance.normal(0, size**-0.5, size) for chance in chances], np.float32)


class WithoutDetector(WithoutTextTower):
    """The one region is the whole photo, with blank features."""

    def regions(self, key: bytes) -> Regions:
        size, zero = super().regions(key).size, np.zeros(1, np.float32)
        whole = np.array([[0, 0, *size]], np.float32)
        return Regions(size, whole, np.zeros((1, self.record.dimension), np.float32), zero, zero, zero)


@dataclass(frozen=True)
class Variant:
    model: ModelConfig = FULL
    training: TrainingConfig = field(default_factory=TrainingConfig)
    cache: type[FeatureCache] = FeatureCache
    tags: bool = True


VARIANTS = {
    "full": Variant(),
    "seed-1": Variant(training=TrainingConfig(seed=1)),
    "seed-2": Variant(training=TrainingConfig(seed=2)),
    "no-training": Variant(replace(FULL, learned_weight=0), TrainingConfig(epochs=0)),
    "no-tree-prior": Variant(FULL.with_priors(tree=False, box=True)),
    "no-box-prior": Variant(FULL.with_priors(tree=True, box=False)),
    "no-dev-selection": Variant(replace(FULL.with_priors(tree=False, box=False), learned_weight=1)),
    "no-text-tower": Variant(replace(FULL, learned_weight=1), cache=WithoutTextTower),
    "no-detector": Variant(cache=WithoutDetector),
    "no-tags": Variant(replace(FULL, rule_bonus=0, leaf_penalty=0), tags=False),
}


class CachedSight(Sight):
    """Shows the parser what the variant's training saw."""

    def __init__(self, extractor: Extractor, cache: FeatureCache) -> None:
        super().__init__(extractor)
        self.cache = cache

    def regions(self, photo: PhotoSource, boxes: Sequence[Sequence[float]] | None = None) -> Regions:
        return self.cache.regions(photo_key(photo))

    def phrase_vectors(self, phrases: Iterable[str]) -> dict[str, np.ndarray]:
        wanted = sorted(set(phrases))
        return dict(zip(wanted, self.cache.phrase_vectors(wanted, self.extractor), strict=True))


def typing_without_tags(train: Sequence[Pair]) -> Callable[[Sequence[str], Sequence[str]], TypedCaption]:
    """The commonest words borrow a tag each as their symbol, and the rest share one. Every word is an object."""
    other, *symbols = sorted(PENN_TAGS - PUNCTUATION_TAGS)
    counts = Counter(token.lower() for pair in train for token in pair.tokens or ())
    own = dict(zip((word for word, _ in counts.most_common() if word.isalpha()), symbols, strict=False))

    def typed(tokens: Sequence[str], _: Sequence[str]) -> TypedCaption:
        tags = tuple("." if looks_like_punctuation(token) else own.get(token.lower(), other) for token in tokens)
        types = tuple(None if tag == "." else NodeType.OBJECT for tag in tags)
        words = [index for index, kind in enumerate(types) if kind]
        mentions = tuple(Mention(range(i, i + 1), range(0), f"a {tokens[i].lower()}") for i in words)
        return TypedCaption(tuple(tokens), tags, types, frozenset(), mentions)

    return typed


def main(dataset: Path, work: Path, split: str = "dev", photos: int = 1200, only: list[str] | None = None) -> None:
    train, extractor, tagger = Dataset.open(dataset).pairs("train", photos), OwlVit(CPU), Tagger.load()
    source = dataset_source(dataset, split, None, None, None)
    gold = [parse for parse in source.gold or () if isinstance(parse, JointParse)]
    for name in only or VARIANTS:
        variant = VARIANTS[name]
        cache = variant.cache(Dataset.open(dataset).features)
        typed = type_caption if variant.tags else typing_without_tags(train)
        with (
            patch("vlparse_core.training.vlgae.type_caption", typed),
            patch("vlparse_core.inference.parser.type_caption", typed),
        ):
            if not CHECKPOINT.holds(work / name):
                train_vlgae(train, cache, extractor, work / name, variant.model, variant.training, CPU)
            # One pass over all the phrases, where the parser would embed and store them a caption at a time.
            texts = {text for parse in gold for text in phrases(typed(parse.tokens, tagger.tag(parse.tokens))).values()}
            cache.phrase_vectors(sorted(texts), extractor)
            parser = Parser(load_checkpoint(work / name), CachedSight(extractor, cache), CPU, {})
            rates = evaluate([(parse, parser.parse(parse.image, parse.tokens)) for parse in gold])
        print(name, *(f"{metric} {rates[metric].percent:.1f}" for metric in ("dda", "uda", "object")), flush=True)


if __name__ == "__main__":
    typer.run(main)
