"""Taking work in batches, and loading it ahead."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")
_Loaded = TypeVar("_Loaded")


def chunked(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    """The items in lists of `size`, as from `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def weighed_chunks(items: Iterable[_Item], weight: Callable[[_Item], int], most: int) -> Iterator[list[_Item]]:
    """The items in lists, each of which ends as soon as its weights sum to `most`."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        if (total := total + weight(item)) >= most:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def alike(kinds: Iterable[Hashable], size: int) -> list[list[int]]:
    """The indices of items, in batches of one kind and of up to `size`."""
    places = defaultdict(list)
    for place, kind in enumerate(kinds):
        places[kind].append(place)
    return [batch for own in places.values() for batch in chunked(own, size)]


def ahead(
    load: Callable[[_Item], _Loaded], items: Iterable[_Item], depth: int = 2, threads: int = 1
) -> Iterator[_Loaded]:
    """`map`, on other threads and in order, with no more than `depth` results waiting."""
    waiting: deque[Future[_Loaded]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(load, item))
            if len(waiting) > depth:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
