"""What training sees of a dataset: typed captions, and the keys of their photos in a feature cache."""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.vlgae import analyser_for
from vlparse_core.prefetch import ahead, chunked
from vlparse_core.progress import console, counted, track
from vlparse_core.structure import Pair
from vlparse_core.syntax.analyser import Analyser, checked_sentences
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import photo_key

_MOST_HELD_OUT, _LEAST_HELD_OUT = 100, 5
_BATCHES_A_POOL = 16  # Captions are sorted within a pool, so a batch still differs from epoch to epoch.
_Item = TypeVar("_Item")


class Example(NamedTuple):
    """A caption, with its photo's key in the feature cache."""

    photo: bytes | None
    caption: TypedCaption


Group = list[Example]  # The captions of one photo.


def read_groups(
    pairs: Sequence[Pair],
    cache: FeatureCache | None,
    config: ModelConfig,
    longest: int,
    problems: list[str],
    unseen: list[Group] | None = None,
) -> list[Group]:
    """The captions to train on, by photo: with a cache, only those of its photos. A bad one goes to `problems`.

    Each sentence of a longer text is a caption of its own. Captions with no cached photo go to any list `unseen`.
    """
    analyser = analyser_for(config)
    images = [image for image in {pair.image for pair in pairs} if image and cache]
    keys = dict(zip(images, ahead(_key_if_readable, images, depth=64, threads=4), strict=True))
    groups: dict[object, Group] = defaultdict(list)
    uncached, too_long = set(), 0
    for number, pair in enumerate(track(analyser.with_tags(pairs), "Reading captions", len(pairs))):
        key = keys.get(pair.image or "")
        is_unseen = cache is not None and (key is None or key not in cache)
        if is_unseen:
            uncached.add(pair.image)
        if pair.tokens and not (is_unseen and unseen is None):
            try:
                tokens, spans = checked_sentences(pair.tokens, pair.sentences)
                sentences = analyser.sentences(tokens, pair.tags, spans)
            except VlparseError as error:
                problems.append(f"Caption {pair.id}: {error}")
                continue
            kept = [Example(None if is_unseen else key, one) for one in sentences if len(one.tokens) <= longest]
            too_long += len(sentences) - len(kept)
            if kept and is_unseen and unseen is not None:
                unseen.append(kept)
            elif kept:
                groups[key or pair.image or number] += kept
    if problems and len(groups) < (2 if cache else 1):
        raise VlparseError(problems[0])
    if cache and len(groups) < 2:
        raise VlparseError(f"Training needs two or more photos in {cache.folder}. Run `vlparse features` first.")
    if not groups:
        raise VlparseError(f"The train split has no caption of up to {longest} tokens.")
    if uncached:
        also = "" if unseen is None else " Their captions still teach the word classes and the grammar."
        console.print(f"Left out {counted(len(uncached), 'photo')}, missing or without cached features.{also}")
    if too_long:
        console.print(f"Passed over {counted(too_long, 'caption')} of more than {longest} tokens.")
    return list(groups.values())


def _key_if_readable(image: str) -> bytes | None:
    with suppress(VlparseError):
        return photo_key(image)
    return None


def classified(groups: Sequence[Group], analyser: Analyser) -> list[Group]:
    """The groups once their words have induced classes."""
    return [[Example(photo, analyser.classified(caption)) for photo, caption in group] for group in groups]


def hold_out(groups: Sequence[Group], share: float) -> tuple[list[Group], list[Group]]:
    """The groups to train on, and those held out. Every seed holds out the same photos, or none if few."""
    count = min(round(share * len(groups)), len(groups) // 2, _MOST_HELD_OUT)
    held = set(random.Random(0).sample(range(len(groups)), count if count >= _LEAST_HELD_OUT else 0))
    return [group for row, group in enumerate(groups) if row not in held], [groups[row] for row in sorted(held)]


def deranged(items: Sequence[_Item], seed: int) -> dict[_Item, _Item]:
    """Another item for each, from one shuffled cycle."""
    cycle = random.Random(seed).sample(items, len(items))
    return dict(zip(cycle, [*cycle[1:], *cycle[:1]], strict=True))


def with_shuffled_photos(groups: Sequence[Group], seed: int) -> list[Group]:
    other = deranged([group[0].photo for group in groups], seed)
    return [[Example(other[photo], caption) for photo, caption in group] for group in groups]


def batches(
    groups: Sequence[Sequence[int]], size: int, generator: random.Random, lengths: Sequence[int] | None = None
) -> list[list[int]]:
    """One epoch's batches of captions' indices. No photo is twice in a batch, where it would be its own negative.

    With `lengths`, a batch holds captions of about one length.
    """
    rounds = defaultdict(list)
    for group in groups:
        for turn, caption in enumerate(generator.sample(group, len(group))):
            rounds[turn].append(caption)
    shuffled = [generator.sample(captions, len(captions)) for captions in rounds.values()]
    if lengths is None:
        return [batch for captions in shuffled for batch in chunked(captions, size)]
    pools = (pool for captions in shuffled for pool in chunked(captions, _BATCHES_A_POOL * size))
    by_pool = [list(chunked(sorted(pool, key=lengths.__getitem__), size)) for pool in pools]
    return [batch for own in by_pool for batch in generator.sample(own, len(own))]
