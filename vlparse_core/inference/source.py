"""What a run is predicted from: pairs, their gold and feature cache, and any gold boxes that replace the detector's."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.join import match_to_gold, matching_rows
from vlparse_core.formats.by_suffix import (
    GRAPH_TABLE,
    TREES,
    VC_PCFG,
    each_pair,
    each_parse,
    each_usable_parse,
    format_of,
)
from vlparse_core.formats.parse_table import id_table
from vlparse_core.store.dataset import Dataset, links_of, with_present_photos
from vlparse_core.store.predictions import dataset_note
from vlparse_core.structure import Box, Failure, JointParse, NodeType, Pair, Scene
from vlparse_core.structure.box import union

_Item = TypeVar("_Item")
_Gold = Iterable[JointParse | Failure]


class _Survey(NamedTuple):
    size: int
    images: list[str]
    has_boxes: bool
    digest: str


@dataclass(frozen=True)
class Source:
    """Pairs to parse, with their gold. Both can be gone through many times, and files are never held whole."""

    pairs: Iterable[Pair | Failure]
    gold: _Gold | None
    features: Path | None
    note: str = ""
    language: str | None = None  # A file declares none.
    gold_boxes: Mapping[str, Sequence[Box]] | None = None  # By photo, where the pairs were given them.
    bad_gold: list[str] = field(default_factory=list)  # Each reading of the gold adds its bad sentences.

    @property
    def size(self) -> int:
        return self._survey.size

    @property
    def images(self) -> list[str]:
        """The photos that need the detector, each once."""
        return self._survey.images

    @property
    def record(self) -> dict[str, Any]:
        """What a run keeps of its source. The digest tells whether two runs were given the same."""
        return {
            "features": self.features and str(self.features.resolve()),
            "given_boxes": self._survey.has_boxes,
            "inputs": self._survey.digest,
        }

    def check_gold(self) -> None:
        """Refuse gold that does not fit the pairs."""
        if self.gold is not None:
            matching_rows(id_table(self.gold), id_table(self.pairs))

    @cached_property
    def _survey(self) -> _Survey:
        size, has_boxes = 0, False
        images: dict[str, None] = {}
        digest = hashlib.sha256(b"[")  # Of the `repr` of the pairs as a list, as stored runs have it.
        for size, pair in enumerate(self.pairs, 1):
            digest.update(f"{', ' * (size > 1)}{pair!r}".encode())
            if isinstance(pair, Pair):
                digest.update(repr(pair.sentences).encode() if pair.sentences else b"")
                has_boxes |= bool(pair.boxes)
                images |= {pair.image: None} if pair.image and not pair.boxes else {}
        digest.update(b"]")
        return _Survey(size, list(images), has_boxes, digest.hexdigest())


@dataclass(frozen=True)
class _Reread(Generic[_Item]):
    read: Callable[[], Iterator[_Item]]

    def __iter__(self) -> Iterator[_Item]:
        return self.read()


def _from_file(read: Callable[[Path], Iterator[_Item]], path: Path) -> Iterable[_Item]:
    """A file's items, read anew on each pass. A pipe can be read only once, so its items are kept."""
    return _Reread(lambda: read(path)) if path.is_file() else list(read(path))


def _gold_in(path: Path, read: Callable[[Path], Iterator[JointParse | Failure]]) -> _Gold:
    return _from_file(lambda file: with_present_photos(read(file), file), path)


def _each_pair(path: Path) -> Iterator[Pair | Failure]:
    return map(links_of(path).found, each_pair(path))


def dataset_source(folder: Path, split: str, photos: int | None, gold: Path | None, features: Path | None) -> Source:
    dataset = Dataset.open(folder)
    dataset.check_split(split)
    pairs, path = _Reread(lambda: dataset.each_pair(split, photos)), gold or dataset.gold_file(split)
    bad: list[str] = []
    parses = _gold_in(path, partial(each_usable_parse, problems=bad) if gold else each_parse) if path else None
    if parses is not None and photos and any(parses):  # Sentences that were not asked for must not count as missed.
        parses = _gold_of(pairs, parses, dataset.each_pair(split))
    # A split's own gold may pass these photos by, but gold that the user named is never dropped.
    kept = parses if gold or any(parses or ()) else None
    return Source(pairs, kept, features or dataset.features, dataset.note, dataset.language, bad_gold=bad)


def _gold_of(pairs: Iterable[Pair], gold: _Gold, split: Iterable[Pair]) -> _Gold:
    """The gold of `pairs` alone. Gold without ids follows their order if it is as long, and else the whole split's."""
    of_gold, asked = id_table(gold), id_table(pairs)
    by_order = len(of_gold) == len(asked) and of_gold["id"].null_count
    captions = asked if by_order else id_table(split)
    is_asked = pc.is_in(captions["id"], asked["id"].combine_chunks()).to_numpy()
    is_kept = np.isin(matching_rows(of_gold, captions), np.flatnonzero(is_asked))
    return _Reread(lambda: compress(gold, is_kept))


def own_gold(path: Path) -> Path | None:
    """The file itself, if it holds bracketed trees or scene graphs that can be the gold of its own sentences."""
    if path.is_file() and format_of(path) in (TREES, GRAPH_TABLE, VC_PCFG):
        with suppress(VlparseError):  # As where an id stands twice. Its sentences can still be parsed.
            file_source(path, path).check_gold()
            return path
    return None


def file_source(path: Path, gold: Path | None = None, features: Path | None = None) -> Source:
    if not any(pairs := _from_file(_each_pair, path)):
        raise VlparseError(f"{path} holds no captions.")
    bad: list[str] = []
    parses = _gold_in(gold, partial(each_usable_parse, problems=bad)) if gold else None
    return Source(pairs, parses, features, dataset_note(gold or path), bad_gold=bad)


@dataclass
class _Graph:
    boxes: set[Box] = field(default_factory=set)
    relationships: set[tuple[Box, Box]] = field(default_factory=set)


def with_gold_regions(source: Source, relationships: bool, scenes: Sequence[Scene] = ()) -> Source:
    """The source with each photo's boxes given, from its scene and all its captions' gold, where it has any."""
    graphs: dict[str | None, _Graph] = defaultdict(_Graph)
    for scene in scenes:
        boxes = {thing.id: thing.box for thing in scene.objects}
        graphs[scene.image].boxes |= set(boxes.values())
        graphs[scene.image].relationships |= {(boxes[one.subject], boxes[one.object]) for one in scene.relationships}
    golds = list(source.gold or ())
    for gold, pair in zip(golds, match_to_gold(golds, list(source.pairs)) if golds else [], strict=True):
        if isinstance(gold, JointParse) and isinstance(pair, Pair) and pair.image:
            for truth in (one for one in gold.alignments or () if one and one.type and one.boxes):
                is_pair = truth.type == NodeType.RELATIONSHIP
                graphs[pair.image].boxes |= set(truth.boxes) if is_pair else {union(truth.boxes)}
                graphs[pair.image].relationships |= {(truth.boxes[0], truth.boxes[1])} if is_pair else set()
    if not graphs:
        raise VlparseError("The gold has no boxes for these photos. Leave out --gold-boxes and --gold-scenes.")

    def given(pair: Pair | Failure) -> Pair | Failure:
        if not isinstance(pair, Pair) or pair.image not in graphs:
            return pair
        # Sorted by place, as the order of mention would give the answer away.
        boxes = sorted(box for box in graphs[pair.image].boxes if box.is_proper)
        stated = [pair for pair in sorted(graphs[pair.image].relationships) if all(box.is_proper for box in pair)]
        indices = tuple((boxes.index(subject), boxes.index(target)) for subject, target in stated)
        return replace(pair, boxes=tuple(boxes), relationships=indices if relationships and boxes else None)

    pairs = list(map(given, source.pairs))
    by_photo = {
        str(one.image): one.boxes for one in pairs if isinstance(one, Pair) and one.image in graphs and one.boxes
    }
    note = f"Given the gold {'scene graphs' if relationships else 'boxes'}. {source.note}".strip()
    return replace(source, pairs=pairs, note=note, gold_boxes=by_photo)
