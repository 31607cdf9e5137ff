"""A feature cache's shards: NumPy files of records, which are memory-mapped."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from vlparse_core.errors import VlparseError
from vlparse_core.vision.regions import ExtractorRecord


class RegionTable:
    """Photos by number, for reading at random. Their shards stay mapped, and the system keeps what it has room for."""

    def __init__(self, places: Sequence[tuple[Path, int]]) -> None:
        shards = {shard: mapped(shard) for shard in {shard for shard, _ in places}}
        self._dtype = shards[places[0][0]].dtype
        # As bytes, since numpy copies records a field at a time.
        as_bytes = {shard: rows.view(np.uint8).reshape(len(rows), -1) for shard, rows in shards.items()}
        self._places = [(as_bytes[shard], index) for shard, index in places]

    def rows(self, numbers: Iterable[int]) -> np.ndarray:
        """As a shard holds them."""
        places = (self._places[number] for number in numbers)
        return np.concatenate([shard[index] for shard, index in places]).view(self._dtype)


def region_layout(record: ExtractorRecord) -> np.dtype:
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


def damaged(shard: Path) -> VlparseError:
    return VlparseError(f"{shard} is damaged. Delete it and run `vlparse features` again.")


def mapped(shard: Path) -> np.ndarray:
    """Through Arrow, since numpy's maps each hold a file open, and a large cache has more than a process may open."""
    try:
        header = np.lib.format.open_memmap(shard, "r")
    except (ValueError, TypeError, SyntaxError, OverflowError, TokenError) as error:
        raise damaged(shard) from error
    with pa.memory_map(str(shard)) as file:
        return np.frombuffer(file.read_buffer(), header.dtype, header.size, header.offset)


lately_mapped = lru_cache(maxsize=8)(mapped)  # Few, since the pages that were read count as the process's memory.
