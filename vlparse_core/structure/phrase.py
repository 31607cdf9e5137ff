"""Phrases with gold boxes, as grounding benchmarks give them."""

from dataclasses import dataclass

from vlparse_core.structure.box import Box


@dataclass(frozen=True)
class BoxedPhrase:
    """Each of `boxes` is one instance: "two dogs" has two. `categories` are the entity's, such as `people`."""

    tokens: tuple[int, ...]
    head: int
    boxes: tuple[Box, ...]
    categories: tuple[str, ...] = ()
