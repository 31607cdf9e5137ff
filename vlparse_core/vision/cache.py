"""The feature cache: the regions of many photos, in memory-mapped shards."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.prefetch import chunked
from vlparse_core.progress import track
from vlparse_core.store.folder import FolderFormat, writing_file
from vlparse_core.structure import Box
from vlparse_core.vision.extraction import extract
from vlparse_core.vision.regions import BY_REGION, Extractor, ExtractorRecord, Regions, TextEncoder, content_key

FEATURES = FolderFormat("features", version=2, made_by="vlparse features")
_PHOTOS_A_SHARD = 32  # The most work that a kill can lose.
_PHRASES_A_STEP, _PHRASES_A_SHARD = 256, 8192


def embed_all(phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
    return dict(_embedded(phrases, encoder))


def _embedded(phrases: Iterable[str], encoder: TextEncoder) -> Iterator[tuple[str, Float[np.ndarray, "feature"]]]:
    """In steps of about one length, which spares padding."""
    ordered = sorted(set(phrases), key=lambda phrase: (len(phrase), phrase))
    for step in track(list(chunked(ordered, _PHRASES_A_STEP)), "Embedding phrases"):
        yield from zip(step, encoder.embed_phrases(step), strict=True)


def _phrase_key(phrase: str, encoder: TextEncoder) -> bytes:
    return content_key(f"{encoder.source}{phrase}".encode())


class FeatureCache:
    """Shards are written whole and never changed, so a cache is sound at every moment and filling it resumes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = ExtractorRecord(**FEATURES.read(folder)["extractor"])
        self._rows: dict[str, dict[bytes, tuple[Path, int]]] = {"regions": {}, "phrases": {}}
        self._shards: set[Path] = set()
        self.refresh()

    @classmethod
    def open_or_create(cls, folder: Path, record: ExtractorRecord) -> "FeatureCache":
        if not FEATURES.holds(folder):
            with FEATURES.writing(folder, {"extractor": asdict(record)}):
                pass
        cache = cls(folder)
        cache.record.check_same(record, f"The feature cache {folder}", "this one", "Use another folder.")
        return cache

    def refresh(self) -> None:
        """Take in the shards that other processes have added."""
        for kind in self._rows:
            for shard in sorted(set(self.folder.glob(f"{kind}-*.npy")) - self._shards):
                self._index(kind, shard)

    def __contains__(self, key: object) -> bool:
        return key in self._rows["regions"]

    def regions(self, key: bytes) -> Regions:
        row = self._row("regions", key)
        return Regions(np.array(row["size"]), *(row[name][: row["count"]].astype(np.float32) for name in BY_REGION))

    def table(self, keys: Iterable[bytes]) -> "RegionTable":
        return RegionTable([self._rows["regions"][key] for key in keys])

    def add_photos(
        self, images: Iterable[str], extractor: Extractor, given: Mapping[str, Sequence[Box]] | None = None
    ) -> list[str]:
        """Extract the photos that the cache lacks, with any `given` boxes. Returns a message for each that failed."""
        problems: list[str] = []
        found = extract(track(list(dict.fromkeys(images)), "Finding regions"), given or {}, extractor, self, problems)
        for shard in chunked((self._region_row(*photo) for photo in found), _PHOTOS_A_SHARD):
            self._add("regions", np.stack(shard))
        return problems

    def add_phrases(self, phrases: Iterable[str], encoder: TextEncoder) -> None:
        """The encoder's vectors are kept here, so that later training needs no pretrained model."""
        self.refresh()
        missing = [phrase for phrase in phrases if _phrase_key(phrase, encoder) not in self._rows["phrases"]]
        for shard in chunked(_embedded(missing, encoder) if missing else (), _PHRASES_A_SHARD):
            rows = [(_phrase_key(phrase, encoder), vector) for phrase, vector in shard]
            self._add("phrases", np.array(rows, [("key", "S32"), ("vector", "<f2", len(rows[0][1]))]))

    def known_vectors(self, phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
        """Of those phrases that the cache holds."""
        keys = {phrase: key for phrase in phrases if (key := _phrase_key(phrase, encoder)) in self._rows["phrases"]}
        by_shard = sorted(keys, key=lambda phrase: self._rows["phrases"][keys[phrase]][0].name)
        return {phrase: self._row("phrases", keys[phrase])["vector"].astype(np.float32) for phrase in by_shard}

    def phrase_vectors(self, phrases: Sequence[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
        self.add_phrases(phrases, encoder)
        return self.known_vectors(phrases, encoder)

    def _region_row(self, key: bytes, regions: Regions) -> np.ndarray:
        most = self.record.regions
        row = np.zeros(
            (),
            [
                ("key", "S32"),
                ("count", "<i4"),
                ("size", "<f4", 2),
                ("boxes", "<f4", (most, 4)),
                ("features", "<f2", (most, self.record.dimension)),
                *((name, "<f4", most) for name in ("shift", "scale", "confidence")),
            ],
        )
        row["key"], row["count"], row["size"] = key, len(regions.boxes), regions.size
        for name in BY_REGION:
            row[name][: len(regions.boxes)] = getattr(regions, name)
        return row

    def _row(self, kind: str, key: bytes) -> np.void:
        shard, index = self._rows[kind][key]
        return _lately_mapped(shard)[index]

    def _add(self, kind: str, rows: np.ndarray) -> None:
        shard = self.folder / f"{kind}-{uuid.uuid4().hex}.npy"
        with writing_file(shard) as draft, draft.open("wb") as file:
            np.save(file, rows)
        self._index(kind, shard)

    def _index(self, kind: str, shard: Path) -> None:
        self._shards.add(shard)
        self._rows[kind] |= {key: (shard, index) for index, key in enumerate(_mapped(shard)["key"].tolist())}


class RegionTable:
    """Photos by number, for reading at random. Their shards stay mapped, and the system keeps what it has room for."""

    def __init__(self, places: Sequence[tuple[Path, int]]) -> None:
        shards = {shard: _mapped(shard) for shard in {shard for shard, _ in places}}
        self._dtype = shards[places[0][0]].dtype
        # As bytes, since numpy copies records a field at a time.
        as_bytes = {shard: rows.view(np.uint8).reshape(len(rows), -1) for shard, rows in shards.items()}
        self._places = [(as_bytes[shard], index) for shard, index in places]

    def rows(self, numbers: Iterable[int]) -> np.ndarray:
        """As a shard holds them."""
        places = (self._places[number] for number in numbers)
        return np.concatenate([shard[index] for shard, index in places]).view(self._dtype)


def _mapped(shard: Path) -> np.ndarray:
    """Through Arrow, since numpy's maps each hold a file open, and a large cache has more than a process may open."""
    try:
        header = np.load(shard, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise VlparseError(f"{shard} is damaged. Delete it and run `vlparse features` again.") from error
    with pa.memory_map(str(shard)) as file:
        return np.frombuffer(file.read_buffer(), header.dtype, len(header), header.offset)


_lately_mapped = lru_cache(maxsize=8)(_mapped)  # Few, since the pages that were read count as the process's memory.
