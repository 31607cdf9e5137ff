"""Dataset folders. Captions and gold lie in separate files, so that training never opens a tree or a box."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.raw import strict_parses
from vlparse_core.formats.text import composed
from vlparse_core.store.folder import UNREADABLE, Manifest
from vlparse_core.store.kinds import DATASET
from vlparse_core.store.photo_links import PHOTOS_KEY, PhotoLinks, PhotoRecorder, image_of, path_exists, with_image
from vlparse_core.structure import Failure, JointParse, Pair, Scene
from vlparse_core.structure.sentence import ENGLISH

_CAPTIONS = DATASET.files[0]
_NO_CAPTIONS = pa.schema(
    {"id": pa.string(), "split": pa.string(), "image": pa.string(), "tokens": pa.list_(pa.string())}
)


@dataclass(frozen=True)
class Contents:
    """The captions, parses and scenes that an importer found, by split.

    `note` says where the gold is from, and `left_out` has a message for what was not taken. `lost_photos`
    counts the photos that the files name, and that were not found.
    """

    pairs: Mapping[str, Sequence[Pair]]
    gold: Mapping[str, Sequence[JointParse]] = field(default_factory=dict)
    silver: Mapping[str, Sequence[JointParse]] = field(default_factory=dict)
    scenes: Mapping[str, Sequence[Scene]] = field(default_factory=dict)
    note: str = ""
    left_out: Sequence[str] = ()
    language: str = ENGLISH
    lost_photos: int = 0
    are_splits_drawn: bool = False


@dataclass(frozen=True)
class Dataset:
    """An open dataset folder.

    Its methods give each photo's present path, while its files keep the path that the photo had at the import.
    """

    folder: Path
    splits: tuple[str, ...]
    note: str
    language: str
    links: PhotoLinks = field(default_factory=PhotoLinks)

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        manifest = DATASET.read(folder, note=str | None, language=str | None)
        splits = tuple(map(str, manifest["splits"]))
        note, language = manifest.get("note") or "", manifest.get("language") or ENGLISH
        return cls(folder, splits, note, language, PhotoLinks.of(folder, manifest))

    @classmethod
    def holding(cls, file: Path) -> "Dataset | None":
        """The dataset in whose gold or silver a file lies, if any."""
        layer = file.resolve().parent
        return cls.open(layer.parent) if layer.name in ("gold", "silver") and DATASET.holds(layer.parent) else None

    @property
    def features(self) -> Path:
        """The folder of the feature cache, unless the user names another."""
        return self.folder / "features"

    def sizes(self) -> dict[str, int]:
        """The number of captions in each split."""
        try:
            counts = pq.read_table(self.folder / _CAPTIONS, columns=["split"])["split"].value_counts().to_pylist()
        except UNREADABLE as error:
            raise DATASET.damaged(self.folder / _CAPTIONS) from error
        return dict.fromkeys(self.splits, 0) | {one["values"]: one["counts"] for one in counts}

    def check_split(self, split: str) -> None:
        if self._stored_spelling(split) not in self.splits:
            raise VlparseError(f"{self.folder} has no split {split!r}. It has {', '.join(self.splits)}.")

    def pairs(self, split: str, photos: int | None = None) -> list[Pair]:
        return list(self.each_pair(split, photos))

    def each_pair(self, split: str, photos: int | None = None) -> Iterator[Pair]:
        """The captions of a split, or of its first `photos` photos."""
        self.check_split(split)
        kept: set[str | None] = set()
        for pair in self._captions(split):
            if photos and len(kept) < photos:
                kept.add(pair.image)
            if not photos or pair.image in kept:
                yield self.links.found(pair)

    def gold_file(self, split: str) -> Path | None:
        return self._existing_file("gold", split)

    def gold(self, split: str) -> list[JointParse]:
        return list(self.each_parse("gold", split))

    def silver(self, split: str) -> list[JointParse]:
        """The parses that no person has checked: an outside parser's trees, and their automatic alignments."""
        return list(self.each_parse("silver", split))

    def scenes(self, split: str) -> list[Scene]:
        return list(self.each_scene(split))

    def each_parse(self, layer: Literal["gold", "silver"], split: str) -> Iterator[JointParse]:
        """A split's gold or silver parses, read one at a time. There are none if it lacks that layer."""
        if path := self._existing_file(layer, split):
            parses = strict_parses(_jsonl().raw_parses(path))
            yield from (self.links.found(parse) for parse in parses if isinstance(parse, JointParse))

    def each_scene(self, split: str) -> Iterator[Scene]:
        if path := self._existing_file("scenes", split):
            yield from map(self.links.found, _jsonl().each_scene(path))

    def stored_photos(self) -> Iterator[str]:
        """The paths of the captions' and the scenes' photos as they were written, with repeats."""
        stored = replace(self, links=PhotoLinks())
        for split in self.splits:
            items: Iterable[Pair | Scene] = chain(stored.each_pair(split), stored.each_scene(split))
            yield from (item.image for item in items if item.image)

    def write_parses(self, layer: Literal["gold", "silver"], split: str, parses: Iterable[JointParse]) -> Path:
        """Replace one split's gold or silver, and leave the rest of the folder as it is."""
        stored = {self.links.path(pair.image): pair.image for pair in self._captions(split) if pair.image}
        with DATASET.writing_one(self.folder, name := _layer_file(layer, self._stored_spelling(split))) as draft:
            _write_layer(draft, (with_image(one, stored.get(one.image or "", one.image)) for one in parses))
        return self.folder / name

    def _stored_spelling(self, split: str) -> str:
        """The dataset's own spelling of a split, which may be typed in either Unicode form."""
        return next((own for own in self.splits if composed(own) == composed(split)), split)

    def _captions(self, split: str) -> Iterator[Pair]:
        try:
            with pq.ParquetFile(self.folder / _CAPTIONS) as file:
                for batch in file.iter_batches(1024, use_threads=False):
                    for row in batch.filter(pc.equal(batch["split"], self._stored_spelling(split))).to_pylist():
                        tags = tuple(row.get("tags") or ()) or None
                        sentences = tuple((first, last) for first, last in row.get("sentences") or ()) or None
                        yield Pair(row["id"], None, tuple(row["tokens"]), row["image"], tags, sentences=sentences)
        except UNREADABLE as error:
            raise DATASET.damaged(self.folder / _CAPTIONS) from error

    def _existing_file(self, layer: str, split: str) -> Path | None:
        path = self.folder / _layer_file(layer, self._stored_spelling(split))
        return path if path.exists() else None


def links_of(file: Path) -> PhotoLinks:
    """The photo links for a file of sentences: its dataset's if it is gold or silver, and otherwise none."""
    return dataset.links if (dataset := Dataset.holding(file)) else PhotoLinks()


def with_present_photos(parses: Iterable[JointParse | Failure], file: Path) -> Iterator[JointParse | Failure]:
    """A file's parses, with photo paths that hold from any folder.

    A name that leads to no file stays as it is, for joins.
    """
    for parse in map(links_of(file).found, parses):
        path = (image := image_of(parse)) and anchored(image, file.parent)
        yield with_image(parse, path) if path and path != image and path_exists(path) else parse


def write_dataset(folder: Path, contents: Contents) -> None:
    """Write a dataset folder. Photos stay where they are, and the dataset holds their paths."""
    with writing_dataset(folder, contents):
        pass


@contextmanager
def writing_dataset(folder: Path, contents: Contents, owned: Collection[str] = ()) -> Iterator[Path]:
    """Yield a draft of the dataset, for the caller to add files that replace those in `owned`."""
    recorder = PhotoRecorder(folder)
    rows = [
        {"id": pair.id, "split": split, "image": pair.image, "tokens": pair.tokens, "tags": pair.tags}
        | {"sentences": pair.sentences}
        for split, pairs in contents.pairs.items()
        for pair in map(recorder.as_stored, pairs)
    ]
    manifest: Manifest = {"splits": list(contents.pairs), "note": contents.note, "language": contents.language}
    with DATASET.writing(folder, manifest, owned) as draft:
        pq.write_table(pa.Table.from_pylist(rows, None if rows else _NO_CAPTIONS), draft / _CAPTIONS)
        layers: list[tuple[str, Mapping[str, Sequence[Any]], Callable[[Path, Iterable[Any]], None]]] = [
            ("gold", contents.gold, _write_layer),
            ("silver", contents.silver, _write_layer),
            ("scenes", contents.scenes, _jsonl().write_scenes),
        ]
        for layer, splits, write in layers:
            (draft / layer).mkdir()
            for split, items in splits.items():
                write(draft / _layer_file(layer, split), map(recorder.as_stored, items))
        yield draft
        manifest[PHOTOS_KEY] = recorder.record


def _write_layer(path: Path, parses: Iterable[JointParse]) -> None:
    _jsonl().write_parses(path, (parse.without_estimates() for parse in parses))


def _layer_file(layer: str, split: str) -> str:
    if PureWindowsPath(name := f"{split}.jsonl").name != name:  # Windows has every separator that others have.
        raise VlparseError(f"{split!r} cannot name a split, since it is a path. Use a word such as train or dev.")
    return f"{layer}/{name}"


def _jsonl() -> ModuleType:
    """The module for JSON Lines, imported on use so that training runs without pydantic."""
    from vlparse_core.formats import jsonl

    return jsonl
