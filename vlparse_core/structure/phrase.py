"""Phrases with gold boxes, as grounding benchmarks give them."""

from dataclasses import dataclass

from vlparse_core.structure.box import Box


@dataclass(frozen=True)
class BoxedPhrase:
    """A phrase with a box for each instance: "two dogs" has two. `categories` are the entity's, such as `people`."""

    tokens: tuple[int, ...]
    head: int
    boxes: tuple[Box, ...]
    categories: tuple[str, ...] = ()
