"""The feature cache: the regions of many photos, in memory-mapped shards."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import PhotoSource, photo_bytes, read_photo
from vlparse_core.progress import track
from vlparse_core.store.folder import FolderFormat, writing_file
from vlparse_core.structure import Box
from vlparse_core.vision.regions import BY_REGION, Extractor, ExtractorRecord, Regions, TextEncoder

FEATURES = FolderFormat("features", version=2, made_by="vlparse features")
_PHOTOS_A_SHARD = 32  # The most work that a kill can lose.
_PHRASES_A_STEP = 256


def photo_key(photo: PhotoSource, boxes: Sequence[Box] | None = None) -> bytes:
    """Photos go by their content, so one that moved is still found and one that changed is not."""
    return _key(photo_bytes(photo) + np.array(boxes or (), "<f8").tobytes())


def _key(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:32].encode()


def embed_all(phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
    """In steps of about one length, which spares padding."""
    ordered = sorted(set(phrases), key=lambda phrase: (len(phrase), phrase))
    steps = [ordered[start : start + _PHRASES_A_STEP] for start in range(0, len(ordered), _PHRASES_A_STEP)]
    vectors = [vector for step in track(steps, "Embedding phrases") for vector in encoder.embed_phrases(step)]
    return dict(zip(ordered, vectors, strict=True))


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
        return Regions(np.array(row["size"]), *(row[name][: row["count"]].astype(np.float32) for name in BY_REGION))

    def add_photos(
        self, images: Iterable[str], extractor: Extractor, given: Mapping[str, Sequence[Box]] | None = None
    ) -> list[str]:
        """Extract the photos that the cache lacks, with any `given` boxes. Returns a message for each that failed."""
        problems, rows = [], {}
        for image in track(list(dict.fromkeys(images)), "Finding regions"):
            try:
                key = photo_key(image, boxes := given.get(image) if given else None)
                if key in self or key in rows or len(boxes or ()) > self.record.regions:
                    continue
                rows[key] = self._region_row(key, extractor.regions(read_photo(image), boxes, image))
            except SetupError:
                raise
            except VlparseError as error:
                problems.append(str(error))
                continue
            if len(rows) == _PHOTOS_A_SHARD:
                self._add("regions", np.stack(list(rows.values())))
                rows = {}
        if rows:
            self._add("regions", np.stack(list(rows.values())))
        return problems

    def phrase_vectors(self, phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
        """The encoder's vectors, kept here so that later training needs no pretrained model."""
        keys = {phrase: _key(f"{encoder.source}{phrase}".encode()) for phrase in phrases}
        if missing := [phrase for phrase, key in keys.items() if key not in self._rows["phrases"]]:
            vectors = embed_all(missing, encoder)
            rows = np.zeros(len(missing), [("key", "S32"), ("vector", "<f2", len(vectors[missing[0]]))])
            rows["key"], rows["vector"] = [keys[phrase] for phrase in vectors], list(vectors.values())
            self._add("phrases", rows)
        return {phrase: self._row("phrases", key)["vector"].astype(np.float32) for phrase, key in keys.items()}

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
