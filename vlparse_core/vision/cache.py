"""The feature cache: the regions of many photos, in memory-mapped shards."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, photo_bytes, read_photo
from vlparse_core.progress import track
from vlparse_core.store.folder import FolderFormat, writing_file
from vlparse_core.vision.regions import Extractor, ExtractorRecord, Regions

FEATURES = FolderFormat("features", version=1, made_by="vlparse features")
_PHOTOS_A_SHARD = 32  # The most work that a kill can lose.
_PHRASES_A_STEP = 256
_BY_REGION = ("boxes", "features", "shift", "scale", "confidence")


def photo_key(photo: PhotoSource) -> bytes:
    """Photos go by their content, so one that moved is still found and one that changed is not."""
    return _key(photo_bytes(photo))


def _key(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:32].encode()


class FeatureCache:
    """Shards are written whole and never changed, so a cache is sound at every moment and filling it resumes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = ExtractorRecord(**FEATURES.read(folder)["extractor"])
        self._rows: dict[str, dict[bytes, tuple[Path, int]]] = {"regions": {}, "phrases": {}}
        for kind in self._rows:
            for shard in sorted(folder.glob(f"{kind}-*.npy")):
                self._index(kind, shard)

    @classmethod
    def open_or_create(cls, folder: Path, record: ExtractorRecord) -> "FeatureCache":
        if not FEATURES.holds(folder):
            with FEATURES.writing(folder, {"extractor": asdict(record)}):
                pass
        cache = cls(folder)
        cache.record.check_same(record, f"The feature cache {folder}", "this one", "Use another folder.")
        return cache

    def __contains__(self, key: bytes) -> bool:
        return key in self._rows["regions"]

    def regions(self, key: bytes) -> Regions:
        row = self._row("regions", key)
        return Regions(np.array(row["size"]), *(row[name][: row["count"]].astype(np.float32) for name in _BY_REGION))

    def add_photos(self, images: Iterable[str], extractor: Extractor) -> list[str]:
        """Extract the photos that the cache lacks. Returns a message for each that could not be read."""
        problems, rows = [], {}
        for image in track(list(dict.fromkeys(images)), "Finding regions"):
            try:
                key = photo_key(image)
                if key in self or key in rows:
                    continue
                pixels = read_photo(image)
            except VlparseError as error:
                problems.append(str(error))
                continue
            rows[key] = self._region_row(key, extractor.regions(pixels))
            if len(rows) == _PHOTOS_A_SHARD:
                self._add("regions", np.stack(list(rows.values())))
                rows = {}
        if rows:
            self._add("regions", np.stack(list(rows.values())))
        return problems

    def phrase_vectors(self, phrases: Sequence[str], extractor: Extractor) -> Float[np.ndarray, "phrase feature"]:
        """The extractor's vectors, kept here so that later training needs no detector."""
        missing = sorted({phrase for phrase in phrases if _key(phrase.encode()) not in self._rows["phrases"]}, key=len)
        if missing:
            rows = np.zeros(len(missing), [("key", "S32"), ("vector", "<f2", self.record.dimension)])
            rows["key"] = [_key(phrase.encode()) for phrase in missing]
            for start in track(range(0, len(missing), _PHRASES_A_STEP), "Embedding phrases"):
                step = slice(start, start + _PHRASES_A_STEP)
                rows["vector"][step] = extractor.embed_phrases(missing[step])
            self._add("phrases", rows)
        return np.array([self._row("phrases", _key(phrase.encode()))["vector"] for phrase in phrases], np.float32)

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
        for name in _BY_REGION:
            row[name][: len(regions.boxes)] = getattr(regions, name)
        return row

    def _row(self, kind: str, key: bytes) -> np.void:
        shard, index = self._rows[kind][key]
        return _mapped(shard)[index]

    def _add(self, kind: str, rows: np.ndarray) -> None:
        shard = self.folder / f"{kind}-{uuid.uuid4().hex}.npy"
        with writing_file(shard) as draft, draft.open("wb") as file:
            np.save(file, rows)
        self._index(kind, shard)

    def _index(self, kind: str, shard: Path) -> None:
        self._rows[kind] |= {key: (shard, index) for index, key in enumerate(_mapped(shard)["key"].tolist())}


@lru_cache(maxsize=128)  # Each map holds a file open, and a large cache has more shards than a process may open.
def _mapped(shard: Path) -> np.ndarray:
    try:
        return np.load(shard, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise VlparseError(f"{shard} is damaged. Delete it and run `vlparse features` again.") from error
