"""The shards of a feature cache, which are memory-mapped NumPy files, and the layouts of their records."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from vlparse_core.errors import SetupError
from vlparse_core.vision.colours import THUMBNAIL
from vlparse_core.vision.patches import dequantised, quantised
from vlparse_core.vision.regions import REGION_FIELDS, ExtractorRecord, Regions


class RegionTable:
    """The cached regions of some photos by number, for reading at random.

    Their shards stay mapped, and the system keeps in memory what it has room for.
    """

    def __init__(self, places: Sequence[tuple[Path, int]]) -> None:
        shards = {shard: map_shard(shard) for shard in {shard for shard, _ in places}}
        self._dtype = shards[places[0][0]].dtype
        # As bytes, since numpy copies records a field at a time.
        as_bytes = {shard: rows.view(np.uint8).reshape(len(rows), -1) for shard, rows in shards.items()}
        self._places = [(as_bytes[shard], index) for shard, index in places]

    def rows(self, numbers: Iterable[int]) -> np.ndarray:
        """The photos' records, laid out as in a shard."""
        places = (self._places[number] for number in numbers)
        return np.concatenate([shard[index] for shard, index in places]).view(self._dtype)


def region_layout(record: ExtractorRecord) -> np.dtype:
    """The type of one photo's record, padded to the most regions that the extractor gives."""
    return np.dtype(
        [
            ("key", "S32"),
            ("count", "<i4"),
            ("size", "<f4", 2),
            ("boxes", "<f4", (record.regions, 4)),
            ("features", "<f2", (record.regions, record.dimension)),
            *((name, "<f4", record.regions) for name in ("shift", "scale", "confidence")),
        ]
    )


def _patch_layout(count: int, dimension: int, has_thumbnail: bool) -> np.dtype:
    """The type of one photo's patches. A feature is its byte times its patch's `step`."""
    return np.dtype(
        [
            ("key", "S32"),
            ("size", "<f4", 2),
            ("boxes", "<f4", (count, 4)),
            ("features", "i1", (count, dimension)),
            *((name, "<f4", (count,)) for name in ("step", "shift", "scale", "confidence")),
            *([("thumbnail", "u1", (THUMBNAIL, THUMBNAIL, 3))] if has_thumbnail else []),
        ]
    )


def patch_row(key: bytes, patches: Regions) -> np.ndarray:
    codes, steps = quantised(patches.features)
    columns = (patches.size, patches.boxes, codes, steps, patches.shift, patches.scale, patches.confidence)
    thumbnail = () if patches.thumbnail is None else (patches.thumbnail,)
    return np.array((key, *columns, *thumbnail), _patch_layout(len(codes), codes.shape[1], bool(thumbnail)))


def region_row(key: bytes, regions: Regions, layout: np.dtype) -> np.ndarray:
    row = np.zeros((), layout)
    row["key"], row["count"], row["size"] = key, len(regions.boxes), regions.size
    for name in REGION_FIELDS:
        row[name][: len(regions.boxes)] = getattr(regions, name)
    return row


def regions_in(row: np.void) -> Regions:
    return Regions(np.array(row["size"]), *(row[name][: row["count"]].astype(np.float32) for name in REGION_FIELDS))


def patches_in(row: np.void) -> Regions:
    size, boxes, shift, scale, confidence = (
        np.array(row[name]) for name in ("size", "boxes", "shift", "scale", "confidence")
    )
    thumbnail = np.array(row["thumbnail"]) if "thumbnail" in (row.dtype.names or ()) else None
    features = dequantised(row["features"], row["step"])
    return Regions(size, boxes, features, shift, scale, confidence, thumbnail=thumbnail)


def vector_rows(rows: Sequence[tuple[bytes, np.ndarray]], number: str) -> np.ndarray:
    """The records of vectors with their keys, in a type of number such as "<f2"."""
    return np.array(rows, [("key", "S32"), ("vector", number, len(rows[0][1]))])


def is_layout(kind: str, found: np.dtype, record: ExtractorRecord) -> bool:
    """Whether a shard of this kind, from this extractor, may have records of the type that was found."""
    if kind == "patches":
        counts = found["step"].shape if "step" in (found.names or ()) else ()
        has_thumbnail = "thumbnail" in (found.names or ())
        return len(counts) == 1 and found == _patch_layout(counts[0], record.dimension, has_thumbnail)
    return found == region_layout(record) if kind == "regions" else found.names == ("key", "vector")


def is_same_row(row: np.ndarray, stored: np.void) -> bool:
    """Whether two records are equal but for rounding, which differs between machines."""
    return all(np.allclose(row[name], stored[name], rtol=2e-3, atol=1e-6) for name in REGION_FIELDS)


def damaged(shard: Path) -> SetupError:
    return SetupError(f"{shard} is damaged. Delete it and run `vlparse features` again.")


def map_shard(shard: Path) -> np.ndarray:
    """A shard's records, memory-mapped.

    It is mapped through Arrow, since numpy's maps each hold a file open, and a large cache has more shards than a
    process may open.
    """
    try:
        header = np.lib.format.open_memmap(shard, "r")
    except (ValueError, TypeError, SyntaxError, OverflowError, TokenError) as error:
        raise damaged(shard) from error
    with pa.memory_map(str(shard)) as file:
        return np.frombuffer(file.read_buffer(), header.dtype, header.size, header.offset)


map_shard_cached = lru_cache(maxsize=8)(map_shard)  # Few, since pages that were read count as our memory.
