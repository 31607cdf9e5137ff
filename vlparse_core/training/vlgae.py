"""Training of VLGAE from captions and cached regions. No tree and no gold box comes in."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.models.batch import batch_captions, batch_photos, batch_phrases, phrases
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.progress import console, track
from vlparse_core.structure import Pair
from vlparse_core.syntax.node_types import TypedCaption, type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.training.checkpoint import CHECKPOINT, save_checkpoint
from vlparse_core.training.loop import fit, state_path
from vlparse_core.training.losses import likelihood_loss, matching_loss
from vlparse_core.vision.cache import FeatureCache, photo_key
from vlparse_core.vision.regions import Extractor

Example = tuple[bytes, TypedCaption]  # A photo's key in the cache, and one of its captions.


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 4
    batch_size: int = 32
    learning_rate: float = 2e-3
    matching_weight: float = 0.5  # λ in equation 6.
    words_alone: float = 0.3  # The share of steps whose encoder sees no photo, so that captions parse without one.
    longest: int = 40
    seed: int = 0


def train_vlgae(
    pairs: Sequence[Pair],
    cache: FeatureCache,
    extractor: Extractor,
    output: Path,
    model_config: ModelConfig,
    config: TrainingConfig,
    device: torch.device,
) -> None:
    """Write a checkpoint to `output`. After an interruption, the same call goes on from the last whole epoch."""
    CHECKPOINT.check_writable(output)
    cache.record.check_same(extractor.record, f"The feature cache {cache.folder}", "this one", "Extract it again.")
    by_photo = _captions_by_photo(pairs, cache, config.longest)
    captions = [caption for group in by_photo.values() for caption in group]
    texts = sorted({text for caption in captions for text in phrases(caption).values()})
    vectors = dict(zip(texts, cache.phrase_vectors(texts, extractor), strict=True))
    counts = Counter(token.lower() for caption in captions for token in caption.tokens)
    torch.manual_seed(config.seed)
    model = VLGAE(model_config, sorted(word for word, count in counts.items() if count > 2), cache.record).to(device)

    def losses(batch: Sequence[Example]) -> dict[str, Tensor]:
        typed = [caption for _, caption in batch]
        words = batch_captions(typed, model.vocabulary, device)
        photos = batch_photos([cache.regions(key) for key, _ in batch], device)
        nodes = model.matcher.nodes(photos)
        trees = model.trees(words) if torch.rand(()) < config.words_alone else model.trees(words, photos, nodes)
        texts = batch_phrases(typed, vectors, cache.record.dimension, device)
        parts = model.matcher.parts(words.types, texts, trees.marginals)
        likelihood = likelihood_loss(trees.log_partition, words.mask.sum(1))
        matching = matching_loss(model.matcher(parts, photos, nodes), parts.posterior, parts.caption)
        total = (1 - config.matching_weight) * likelihood + config.matching_weight * matching  # Equation 6.
        return {"total": total, "likelihood": likelihood, "matching": matching}

    fit(
        model,
        lambda chance: _batches(by_photo, config.batch_size, chance),
        losses,
        epochs=config.epochs,
        learning_rate=config.learning_rate,
        seed=config.seed,
        state=state_path(output),
        recipe=(model_config, config, [(key, [c.tokens for c in group]) for key, group in by_photo.items()]),
    )
    save_checkpoint(model, output, {**asdict(config), "photos": len(by_photo), "captions": len(captions)})
    state_path(output).unlink(missing_ok=True)


def _captions_by_photo(pairs: Sequence[Pair], cache: FeatureCache, longest: int) -> dict[bytes, list[TypedCaption]]:
    tagger = Tagger.load()
    keys = {image: photo_key(image) for image in {pair.image for pair in pairs} if image and Path(image).is_file()}
    by_photo = defaultdict(list)
    uncached = set()
    for pair in track(pairs, "Tagging captions"):
        if (key := keys.get(pair.image or "")) is None or key not in cache:
            uncached.add(pair.image)
        elif pair.tokens and len(pair.tokens) <= longest:
            by_photo[key].append(type_caption(pair.tokens, tagger.tag(pair.tokens)))
    if len(by_photo) < 2:
        raise VlparseError(f"Training needs two or more photos in {cache.folder}. Run `vlparse features` first.")
    if uncached:
        console.print(f"Left out {len(uncached):,} photos that are missing or have no cached features.")
    console.print(f"Training on {sum(map(len, by_photo.values())):,} captions of {len(by_photo):,} photos.")
    return by_photo


def _batches(by_photo: dict[bytes, list[TypedCaption]], size: int, chance: random.Random) -> list[list[Example]]:
    """Every caption once, and no photo twice in a batch, where it would be its own negative."""
    rounds = defaultdict(list)
    for key in chance.sample(list(by_photo), len(by_photo)):
        for turn, caption in enumerate(chance.sample(by_photo[key], len(by_photo[key]))):
            rounds[turn].append((key, caption))
    shuffled = [chance.sample(examples, len(examples)) for examples in rounds.values()]
    return [examples[start : start + size] for examples in shuffled for start in range(0, len(examples), size)]
