"""Lists of lists, held as one flat array with each list's length."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Bool, Int

Indices = Int[np.ndarray, "_"]
Mask = Bool[np.ndarray, "_"]
NONE = -1  # In place of an index, a head or a length.


def starts_of(counts: Indices) -> Indices:
    """The index of each list's first member."""
    return np.cumsum(counts, dtype=np.int64) - counts


def owners_of(counts: Indices) -> Indices:
    """The index of the list that each member is in."""
    return np.repeat(np.arange(len(counts)), counts)


def spans(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Lay ranges end to end. Returns which range each member is in, and the member's index."""
    owners = owners_of(counts)
    return owners, np.arange(len(owners)) + (starts - starts_of(counts))[owners]


def members_of(counts: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    """The members of the chosen lists: each one's place in `chosen`, and its index in the flat array."""
    return spans(starts_of(counts)[chosen], counts[chosen])


def mask_of(indices: Indices, size: int) -> Mask:
    """A mask of this size that is true at the indices."""
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask


def first_of(owners: Indices, values: Indices, size: int) -> Indices:
    """The first value of each of `size` lists, or NONE for an empty one."""
    firsts = np.full(size, NONE)
    found, places = np.unique(owners, return_index=True)
    firsts[found] = values[places]
    return firsts


def at(values: np.ndarray, indices: Indices, missing: object) -> np.ndarray:
    """The values at these indices, with `missing` where the index is NONE."""
    return np.append(values, np.array(missing, values.dtype))[indices]


def lengths(lists: pa.Array) -> Indices:
    """The length of each Arrow list, with 0 for a null."""
    return filled(pc.list_value_length(lists), 0).astype(np.int64)


def filled(values: pa.Array, missing: object) -> np.ndarray:
    """An Arrow array as a NumPy one, with `missing` for each null."""
    return values.fill_null(missing).to_numpy(zero_copy_only=False)


def take_or_null(values: pa.Array | pa.Table, indices: Indices) -> pa.Array | pa.Table:
    """The values or rows at these indices, with null where the index is NONE."""
    is_whole = len(indices) == len(values) and (indices == np.arange(len(indices))).all()
    return values if is_whole else values.take(pa.array(indices, mask=indices == NONE))


def passing(texts: pa.Array, test: Callable[[str], object]) -> Mask:
    """Whether each text passes the test. Each distinct text is tested once, and a null fails."""
    coded = texts.dictionary_encode()
    return at(np.array([bool(test(text)) for text in coded.dictionary.to_pylist()], bool), codes_of(coded), False)


def codes_of(coded: pa.DictionaryArray) -> Indices:
    """Each value's index in the array's dictionary, or NONE for a null."""
    return filled(coded.indices, NONE)
