"""The feature cache: a folder of shards with the regions of many photos, and the vectors of their phrases."""

import io
import json
import os
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.prefetch import chunked
from vlparse_core.progress import console, counted, track
from vlparse_core.store.checkpoint import likely_paths
from vlparse_core.store.drafts import writing_file
from vlparse_core.store.kinds import FEATURES
from vlparse_core.structure import Box
from vlparse_core.vision.download import Revision
from vlparse_core.vision.extraction import extract
from vlparse_core.vision.regions import (
    CuttingEncoder,
    Extractor,
    ExtractorRecord,
    FileExtractor,
    PatchExtractor,
    Regions,
    TextEncoder,
    content_key,
    photo_key,
)
from vlparse_core.vision.shards import (
    RegionTable,
    damaged,
    is_layout,
    is_same_row,
    map_shard,
    map_shard_cached,
    patch_row,
    patches_in,
    region_layout,
    region_row,
    regions_in,
    vector_rows,
)

_PHOTOS_PER_SHARD = 32  # The most work that a kill can lose.
_PHRASES_PER_BATCH, _PHRASES_PER_SHARD, _FEW_BATCHES = 256, 8192, 6
_REVISED = "revised"  # With the time after it, it sorts past every other name, and the last shard with a key counts.


def embed_all(phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
    """The vector of each distinct phrase, with no cache."""
    return dict(_embedded(phrases, encoder))


def _embedded(phrases: Iterable[str], encoder: TextEncoder) -> Iterator[tuple[str, Float[np.ndarray, "feature"]]]:
    """Each distinct phrase with its vector. They are embedded in batches of about one length, which spares padding."""
    ordered = sorted(set(phrases), key=lambda phrase: (len(phrase), phrase))
    steps = list(chunked(ordered, _PHRASES_PER_BATCH))
    # Parsing asks for a few for each chunk of captions, under a bar of its own.
    for step in track(steps, "Embedding phrases") if len(steps) > _FEW_BATCHES else steps:
        yield from zip(step, encoder.embed_phrases(step), strict=True)


def _phrase_key(phrase: str, encoder: TextEncoder) -> bytes:
    return content_key(f"{encoder.source}\0{phrase}".encode())


def _former_phrase_key(phrase: str, encoder: TextEncoder) -> bytes:
    """The key up to version 3, under which a long phrase has a vector that lacks its noun."""
    return content_key(f"{encoder.source}{phrase}".encode())


class FeatureCache:
    """A folder with one extractor's regions and patches by photo key, the vectors of phrases, and SigLIP's vectors.

    Shards are written whole and never changed, so a cache is sound at every moment and filling it resumes. Those of
    patches and of SigLIP are opened only when they are first asked for, which training never does.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.record = ExtractorRecord.from_manifest(FEATURES.read(folder)["extractor"])
            self._layout = region_layout(self.record)
        except VlparseError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise VlparseError(
                f"{FEATURES.manifest(folder)} is damaged. Delete its folder and run `vlparse features` again."
            ) from error
        self._rows: dict[str, dict[bytes, tuple[Path, int]]] = {"regions": {}, "phrases": {}}
        self._shards: set[Path] = set()
        self.refresh()

    @classmethod
    def open_or_create(cls, folder: Path, record: ExtractorRecord) -> "FeatureCache":
        """The cache in this folder, which is made if need be. One of another extractor is refused."""
        if not FEATURES.holds(folder):
            with FEATURES.writing(folder, {"extractor": asdict(record)}):
                pass
        cache = cls(folder)
        if Path(record.model) in map(Path.resolve, cache.sources):
            record = replace(record, model=cache.record.model)
        cache.record.check_same(record, f"The feature cache {folder}", "this one", "Use another folder.")
        return cache

    @property
    def sources(self) -> list[Path]:
        """Where the user's own weights or features that it was made from may be now, if it was made from such."""
        return likely_paths(self.folder, self.record.model) if self.record.is_from_files else []

    def refresh(self) -> None:
        """Take in the shards that other processes have added."""
        for kind, places in list(self._rows.items()):
            for shard in sorted(set(self.folder.glob(f"{kind}-*.npy")) - self._shards):
                places |= self._index(kind, shard)

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK)

    def __contains__(self, key: object) -> bool:
        return key in self._rows["regions"]

    def regions(self, key: bytes) -> Regions:
        return regions_in(self._row("regions", key))

    def patches(self, key: bytes) -> Regions | None:
        """The patches of a photo, by its key without boxes, if the cache has them."""
        return patches_in(self._row("patches", key)) if key in self._places("patches") else None

    def table(self, keys: Iterable[bytes]) -> RegionTable:
        return RegionTable([self._rows["regions"][key] for key in keys])

    def add_photos(
        self,
        images: Iterable[str],
        extractor: Extractor,
        given: Mapping[str, Sequence[Box]] | None = None,
        patches: bool = True,
    ) -> list[str]:
        """Extract the photos that the cache lacks, with any `given` boxes. Returns a message for each that failed.

        Without given boxes, any `patches` that come with the regions are kept too.
        """
        images = list(dict.fromkeys(images))
        problems = self.revise(images, extractor, given) if isinstance(extractor, FileExtractor) else []
        found = extract(track(images, "Finding regions"), given or {}, extractor, self, problems)
        self._keep(found, patches and not given)
        return problems

    def add_patches(self, images: Iterable[str], extractor: Extractor) -> SetupError | None:
        """Extract the photos whose patches the cache lacks, if the extractor gives any. Cached regions stay.

        Returns the error if the detector cannot be had, since those regions serve all the same.
        """
        if not isinstance(extractor, PatchExtractor):
            return None
        known, lacking = self._places("patches"), dict[bytes, str]()
        for image in images:
            with suppress(VlparseError):  # A photo that cannot be read is reported where its regions are needed.
                lacking |= {} if (key := photo_key(image)) in known else {key: image}
        if any(key in self for key in lacking):
            console.print(f"{self.folder} lacks the patches of photos that it holds, so the detector runs again, once.")
        try:
            if lacking:
                self._keep(extract(track(lacking.values(), "Finding patches"), {}, extractor, known, []), patches=True)
        except SetupError as error:
            return error
        return None

    def revise(
        self, images: Sequence[str], extractor: FileExtractor, given: Mapping[str, Sequence[Box]] | None = None
    ) -> list[str]:
        """Replace the regions of those photos whose files have changed. Returns a message for each that failed."""
        problems: list[str] = []
        changed = 0
        for shard in chunked(self._changed_rows(images, extractor, given or {}, problems), _PHOTOS_PER_SHARD):
            self._add("regions", np.stack(shard), f"{_REVISED}-{time.time_ns():020}-")
            changed += len(shard)
        if changed:
            console.print(f"The features of {counted(changed, 'photo')} had changed, and were read again.")
        return problems

    @property
    def revisions(self) -> list[str]:
        """The names of the shards that replaced earlier regions.

        What was made from the cache is stale once they differ.
        """
        return sorted(shard.name for shard in self._shards if _REVISED in shard.name)

    def add_phrases(self, phrases: Iterable[str], encoder: TextEncoder) -> None:
        """Embed and keep the phrases that the cache lacks, so that later training needs no pretrained model."""
        self.refresh()
        missing = (wanted := set(phrases)) - self._phrase_keys(wanted, encoder).keys()
        for shard in chunked(_embedded(missing, encoder) if missing else (), _PHRASES_PER_SHARD):
            rows = [(_phrase_key(phrase, encoder), vector) for phrase, vector in shard]
            self._add("phrases", vector_rows(rows, "<f2"))

    def known_vectors(self, phrases: Iterable[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
        """The vectors of those phrases that the cache holds."""
        keys = self._phrase_keys(phrases, encoder)
        by_shard = sorted(keys, key=lambda phrase: self._rows["phrases"][keys[phrase]][0].name)
        return {phrase: self._row("phrases", keys[phrase])["vector"].astype(np.float32) for phrase in by_shard}

    def phrase_vectors(self, phrases: Sequence[str], encoder: TextEncoder) -> dict[str, Float[np.ndarray, "feature"]]:
        """The vectors of all the phrases. Those that the cache lacks are added first."""
        self.add_phrases(phrases, encoder)
        return self.known_vectors(phrases, encoder)

    def score_vectors(self, keys: Iterable[bytes]) -> dict[bytes, Float[np.ndarray, "feature"]]:
        """SigLIP's vectors of those photos and sentences that the cache holds."""
        places = self._places("siglip")
        by_shard = sorted((key for key in keys if key in places), key=places.__getitem__)
        return {key: np.array(self._row("siglip", key)["vector"]) for key in by_shard}

    def add_score_vectors(self, vectors: Mapping[bytes, Float[np.ndarray, "feature"]]) -> None:
        self._add("siglip", vector_rows(list(vectors.items()), "<f4"))

    def note_revision(self, model: str, revision: Revision) -> None:
        """Remember which revision of a hub's encoder gave its latest vectors, for machines that lack the encoder."""
        if self.noted_revision(model) != revision:
            with writing_file(self._revision_file(model)) as draft:
                draft.write_text(json.dumps({"model": model, **revision._asdict()}) + "\n", encoding="utf-8")

    def noted_revision(self, model: str) -> Revision | None:
        """The revision that `note_revision` kept. None if no note can be read, and then the vectors are made again."""
        try:
            note = json.loads(self._revision_file(model).read_bytes())
            return Revision(str(note["commit"]), str(note["sha256"]))
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _phrase_keys(self, phrases: Iterable[str], encoder: TextEncoder) -> dict[str, bytes]:
        """The keys of those phrases whose right vectors the cache holds."""
        rows, keys = self._rows["phrases"], {}
        was_cut = encoder.was_cut if isinstance(encoder, CuttingEncoder) else lambda _: False
        for phrase in phrases:
            if (key := _phrase_key(phrase, encoder)) in rows:
                keys[phrase] = key
            elif (former := _former_phrase_key(phrase, encoder)) in rows and not was_cut(phrase):
                keys[phrase] = former
        return keys

    def _revision_file(self, model: str) -> Path:
        return self.folder / f"encoder-{content_key(model.encode()).decode()}.json"

    def _changed_rows(
        self, images: Sequence[str], extractor: FileExtractor, given: Mapping[str, Sequence[Box]], problems: list[str]
    ) -> Iterator[np.ndarray]:
        """The new records of cached photos whose files now give other regions.

        Copies of one photo share a record, which stands if any of their files still gives it.
        """
        copies = defaultdict(list)
        for image in images:
            with suppress(VlparseError):  # Extraction reports a photo that cannot be read.
                copies[photo_key(image, given.get(image))].append(image)
        for key in filter(self.__contains__, copies):
            stored, rows = self._row("regions", key), []
            for image in copies[key]:
                try:
                    if regions := extractor.reread(image, np.array(stored["size"]), given.get(image)):
                        rows.append(region_row(key, regions, self._layout))
                except VlparseError as error:
                    problems.append(str(error))
            if rows and not any(is_same_row(row, stored) for row in rows):
                yield rows[-1]

    def _keep(self, found: Iterable[tuple[bytes, Regions]], patches: bool) -> None:
        """Write what the cache lacks of each photo, a shard at a time."""
        for photos in chunked(found, _PHOTOS_PER_SHARD):
            if rows := [region_row(key, regions, self._layout) for key, regions in photos if key not in self]:
                self._add("regions", np.stack(rows))
            if rows := [patch_row(key, regions.patches) for key, regions in photos if patches and regions.patches]:
                self._add("patches", np.stack(rows))

    def _places(self, kind: str) -> dict[bytes, tuple[Path, int]]:
        """The shard and the index of each record of a kind, by its key."""
        if kind not in self._rows:  # It is filled apart, so that other threads and later calls never find half of it.
            shards = sorted(self.folder.glob(f"{kind}-*.npy"))
            self._rows[kind] = {key: place for shard in shards for key, place in self._index(kind, shard).items()}
        return self._rows[kind]

    def _row(self, kind: str, key: bytes) -> np.void:
        shard, index = self._rows[kind][key]
        return map_shard_cached(shard)[index]

    def _add(self, kind: str, rows: np.ndarray, mark: str = "") -> None:
        shard = self.folder / f"{kind}-{mark}{uuid.uuid4().hex}.npy"
        np.save(data := io.BytesIO(), rows)  # Writing to a file itself, NumPy would not say that the disk is full.
        with writing_file(shard) as draft:
            draft.write_bytes(data.getbuffer())
        self._places(kind).update(self._index(kind, shard))

    def _index(self, kind: str, shard: Path) -> dict[bytes, tuple[Path, int]]:
        rows = map_shard(shard)
        if not is_layout(kind, rows.dtype, self.record):
            raise damaged(shard)
        self._shards.add(shard)
        return {key: (shard, index) for index, key in enumerate(rows["key"].tolist())}
