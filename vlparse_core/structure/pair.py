"""What goes into the parser, and what comes out when that fails."""

from dataclasses import dataclass

from vlparse_core.structure.box import Box


@dataclass(frozen=True)
class Pair:
    """A caption, as text or tokens, with its photo and whatever is given in advance."""

    id: str | int | None = None
    text: str | None = None
    tokens: tuple[str, ...] | None = None
    image: str | None = None
    tags: tuple[str, ...] | None = None
    heads: tuple[int, ...] | None = None
    boxes: tuple[Box, ...] | None = None
    relationships: tuple[tuple[int, int], ...] | None = None


@dataclass(frozen=True)
class Failure:
    """Stands in a batch for an input that could not be read or parsed."""

    id: str | int | None
    error: str
