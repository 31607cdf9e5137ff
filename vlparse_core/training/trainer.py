"""Training of any model from captions and cached regions. No tree and no gold box comes in."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from itertools import count
from pathlib import Path

import torch
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.fitting import Curve, best_epoch, fit, state_path
from vlparse_core.models.batch import texts_to_embed
from vlparse_core.models.checkpoint import save_checkpoint
from vlparse_core.models.config import DETECTOR, ModelConfig
from vlparse_core.models.text_vectors import HubEncoder, open_vectors, vectors_record
from vlparse_core.models.vlgae import VLGAE, analyser_for
from vlparse_core.progress import console, counted
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.training import TrainingLog
from vlparse_core.structure import Pair
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.training import corpus
from vlparse_core.training.feed import Batch, Feed
from vlparse_core.training.induction.classes import induce_classes
from vlparse_core.training.induction.grammar import induce_grammar
from vlparse_core.training.objective import ExpectationMaximisation, Objective
from vlparse_core.training.recipe import PhotoUse, Recipe
from vlparse_core.vision.cache import FeatureCache, embed_all
from vlparse_core.vision.download import is_downloaded, revision_of
from vlparse_core.vision.extractors import reopen_extractor
from vlparse_core.vision.regions import OWN_FEATURES, FileExtractor, TextEncoder

_Groups = Sequence[Sequence[int]]
_Step = tuple[list[int], float, bool]  # Captions, their loss's weight, and whether the epoch is the first.
_EM_BATCH = 256


def train_on_dataset(
    dataset: Dataset,
    recipe: Recipe,
    output: Path,
    device: torch.device,
    photos: int | None = None,
    features: Path | None = None,
    reuse: bool = False,
    ranks: Ranks = ALONE,
) -> list[str]:
    """Train on a dataset's train split and its cached photos, and return a message for each input that failed."""
    pairs, model = dataset.pairs("train", photos), recipe.model
    if model.learns_from_photos and not any(pair.image for pair in pairs):
        others = "--model induced-words" if model.induces_classes else "--model dmv or --model d-ndmv"
        raise VlparseError(f"{dataset.folder} has no photos to train on. Use {others}.")
    cache = FeatureCache(features or dataset.features) if model.learns_from_photos else None
    extractor = None
    problems: list[str] = []
    # A cache of the user's own features is enough to train on once they are gone.
    source = next(iter(cache.sources), None) if cache else None
    if cache and (model.vectors == DETECTOR or _are_own_features(cache, source)):
        extractor = reopen_extractor(cache.record, f"The feature cache {cache.folder}", device, source=source)
    encoder = open_vectors(model.vectors, extractor)
    if cache and isinstance(extractor, FileExtractor):
        with ranks.first_alone():
            cache.refresh()
            problems = cache.revise(list(dict.fromkeys(pair.image for pair in pairs if pair.image)), extractor)
    return problems + train_vlgae(pairs, recipe, cache, encoder, output, device, reuse, ranks)


def _are_own_features(cache: FeatureCache, source: Path | None) -> bool:
    return cache.record.name == OWN_FEATURES and source is not None and any(source.rglob("*.[nN][pP][zZ]"))


def train_vlgae(
    pairs: Sequence[Pair],
    recipe: Recipe,
    cache: FeatureCache | None,
    encoder: TextEncoder | None,
    output: Path,
    device: torch.device,
    reuse: bool = False,
    ranks: Ranks = ALONE,
) -> list[str]:
    """Write a checkpoint to `output`. After an interruption, the same call goes on from the last whole epoch.

    A model that learns from no photos takes no cache. With `reuse`, a checkpoint of the same settings and data stays.
    Returns a message for each caption that failed.
    """
    CHECKPOINT.check_writable(output)
    config = recipe.training
    problems: list[str] = []
    unseen: list[corpus.Group] | None = [] if recipe.model.induces_classes else None
    groups = corpus.read_groups(pairs, cache, recipe.model, config.longest, problems, unseen)
    digest = hashlib.sha256(repr([(key, one.tokens) for group in groups for key, one in group]).encode()).hexdigest()
    if config.photo_use == PhotoUse.SHUFFLED and cache:
        groups = corpus.with_shuffled_photos(groups, config.seed)
    classes = None
    if unseen is not None:
        classes = induce_classes(corpus.hold_out(groups, config.held_out)[0] + unseen, cache, recipe.model, config.seed)
        groups, unseen = (corpus.classified(own, analyser_for(recipe.model, classes)) for own in (groups, unseen))
    wanted = {
        text for group in groups for _, caption in group for text in texts_to_embed(caption, recipe.model).values()
    }
    if isinstance(encoder, HubEncoder) and encoder.revision is None:
        with ranks.first_alone():
            encoder = _at_a_revision(encoder.model, cache, wanted)
    data = [[(key, one.tokens, one.tags) for key, one in group] for group in (*groups, *(unseen or ()))]
    # `by_length` is named only where it is set, so that stored stamps and settings without it still match.
    settings = {name: value for name, value in asdict(config).items() if value or name != "by_length"}
    made_from = recipe, cache and cache.record, encoder and encoder.source, data, *settings.keys() & {"by_length"}
    stamp = hashlib.sha256(repr((*made_from, *(cache.revisions if cache else ()))).encode()).hexdigest()
    if reuse and _is_trained(output, stamp, recipe):
        return problems
    with ranks.first_alone():
        vectors = (cache.phrase_vectors if cache else embed_all)(sorted(wanted), encoder) if encoder else {}
    if encoder and not any(vector.any() for vector in vectors.values()):
        raise VlparseError("The captions have no word that can be matched, or the vectors know none of them.")
    groups, held = corpus.hold_out(groups, config.held_out)
    captions = [example.caption for group in groups for example in group]
    photos = f" of {counted(len(groups), 'photo')}" if cache else ""
    console.print(f"Training on {counted(len(captions), 'caption')}{photos}, with {sum(map(len, held)):,} held out.")

    counts = Counter(word_of(token) for caption in captions for token in caption.tokens)
    words = sorted(word for word, times in counts.items() if times > 2)
    torch.manual_seed(config.seed)
    text_size = len(next(iter(vectors.values()), ()))
    model = VLGAE(recipe.model, words, cache.record if cache and recipe.model.sees else None, text_size, classes)
    if unseen is not None and config.epochs:
        induce_grammar(model, captions + [caption for group in unseen for _, caption in group], config.seed)
    model.to(device)
    sizes = {"photos": len(groups) if cache else 0, "captions": len(captions), "held_out_groups": len(held)}
    record = {"config": asdict(recipe.model), "training": settings | sizes}
    log = TrainingLog(output, config.epochs, record, cache.folder if cache else None)
    curve, state = [], state_path(output)
    if config.epochs and any(one.requires_grad for one in model.parameters()):
        feed = Feed([example for group in (*groups, *held) for example in group], model, cache, vectors, device)
        numbers = count()
        own, others = ([[next(numbers) for _ in group] for group in part] for part in (groups, held))
        with log if ranks.is_first else nullcontext() as own_log:
            curve = fit_model(Objective(model, config, feed), own, others, state, stamp, ranks, own_log)
    if ranks.is_first:
        outcome = {"chosen_epoch": best_epoch(curve), "stamp": stamp, "data": digest}
        save_checkpoint(model, output, settings | sizes | outcome | vectors_record(encoder), curve)
        state.unlink(missing_ok=True)
        log.delete()
    return problems


def _at_a_revision(model: str, cache: FeatureCache | None, phrases: set[str]) -> HubEncoder:
    """The encoder as this machine has it. Where it has none, a cache with all the vectors spares the download."""
    if cache and not is_downloaded(model):
        cache.refresh()
        cached = HubEncoder(model, cache.noted_revision(model))
        if len(cache.known_vectors(phrases, cached)) == len(phrases):
            return cached
    revision = revision_of(model)
    if cache:
        cache.note_revision(model, revision)
    return HubEncoder(model, revision)


def fit_model(
    objective: Objective,
    groups: _Groups,
    held: _Groups,
    state: Path,
    stamp: str,
    ranks: Ranks = ALONE,
    log: TrainingLog | None = None,
) -> Curve:
    """Fit the model, and return its curve. A group holds the indices of one photo's captions in the feed."""
    model, config, feed = objective.model, objective.config, objective.feed
    by_em = model.decoder.learns_by_em
    size = _EM_BATCH if by_em else config.batch_size
    lengths = feed.lengths if by_em or config.by_length else None

    def steps(generator: random.Random, epoch: int) -> list[_Step]:
        """An epoch's batches. Those by length weigh as their words do, or a short caption's words would count more."""
        batches = corpus.batches(groups, size, generator, lengths)
        words = [sum(lengths[row] for row in rows) if lengths else 1 for rows in batches]
        mean = sum(words) / len(words)
        return [(rows, own / mean, epoch == 0) for rows, own in zip(batches, words, strict=True)]

    def losses(loaded: tuple[Batch, float, bool]) -> dict[str, Tensor]:
        batch, weight, is_first_epoch = loaded
        return {name: weight * loss for name, loss in objective.losses(batch, is_first_epoch).items()}

    held_batches = corpus.batches(held, len(held), random.Random(0))
    return fit(
        model,
        steps,
        losses,
        epochs=config.epochs,
        learning_rate=config.learning_rate,
        seed=config.seed,
        state=state,
        recipe=stamp,
        held_out=lambda: objective.held_out(held_batches),
        optimiser=ExpectationMaximisation(model.parameters()) if by_em else None,
        load=lambda step: (feed.load(step[0], ranks), *step[1:]),
        one_update_an_epoch=by_em,
        ranks=ranks,
        log=log,
    )


def _is_trained(output: Path, stamp: str, recipe: Recipe) -> bool:
    """Whether the folder holds this very model. The stamp leaves out some settings that act in parsing alone."""
    if not CHECKPOINT.holds(output) or (manifest := CHECKPOINT.read(output))["training"].get("stamp") != stamp:
        return False
    stored = asdict(ModelConfig()) | manifest["config"]
    return (stored["evidence"], stored["evidence_weight"]) == (recipe.model.evidence, recipe.model.evidence_weight)
