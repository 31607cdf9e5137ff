"""A glance at files, in which readers stop after their first records, so that a large source shows at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

_Item = TypeVar("_Item")


@dataclass
class Glance:
    """How many records are read of each file, and whether any had more."""

    records: int
    is_partial: bool = False

    def first(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for count, item in enumerate(items):
            if count == self.records:
                self.is_partial = True
                return
            yield item


_GLANCE: ContextVar[Glance | None] = ContextVar("glance", default=None)


@contextmanager
def glancing(records: int) -> Iterator[Glance]:
    """Have the readers in the block take only so many records of each file."""
    token = _GLANCE.set(glance := Glance(records))
    try:
        yield glance
    finally:
        _GLANCE.reset(token)


def in_view(records: Iterable[_Item]) -> Iterable[_Item]:
    """All the records or, at a glance, the first."""
    return glance.first(records) if (glance := _GLANCE.get()) else records
