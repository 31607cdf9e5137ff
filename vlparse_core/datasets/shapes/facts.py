"""What is true of a picture: the relationships between its shapes, and the words that pick each one out."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import permutations
from typing import NamedTuple

from vlparse_core.datasets.shapes.picture import Shape
from vlparse_core.structure import Box

_NEAR = 130  # The widest gap, in pixels, between shapes that are beside each other.


class Position(StrEnum):
    """Where one shape lies with respect to another."""

    ABOVE = "above"
    BELOW = "below"
    LEFT = "to the left of"
    RIGHT = "to the right of"
    BESIDE = "beside"
    IN_FRONT = "in front of"
    BEHIND = "behind"
    INSIDE = "inside"
    AROUND = "around"


class Fact(NamedTuple):
    """A true relationship between two shapes."""

    subject: Shape
    position: Position
    object: Shape


def facts(shapes: Sequence[Shape]) -> list[Fact]:
    """The relationships that are plain to see.

    A shape is above another if it is in the same column, and clear of it.
    """
    return [
        Fact(one, position, other)
        for (depth, one), (other_depth, other) in permutations(enumerate(shapes), 2)
        for position in _positions(one.box, other.box, is_nearer=depth > other_depth)
    ]


def descriptions(shape: Shape, shapes: Sequence[Shape]) -> list[tuple[str, ...]]:
    """Each choice of adjectives with which the shape's noun fits no other."""
    twins = _twins(shape, shapes)
    choices = [(), (shape.size,), (shape.colour,), (shape.size, shape.colour)]
    return [words for words in choices if not any({twin.size, twin.colour}.issuperset(words) for twin in twins)]


def singles_out(fact: Fact, shapes: Sequence[Shape]) -> bool:
    """Whether "the circle that is above the star" fits one circle alone, however loosely "above" is read."""
    return not any(_might_hold(twin.box, fact.position, fact.object.box) for twin in _twins(fact.subject, shapes))


def _twins(shape: Shape, shapes: Sequence[Shape]) -> list[Shape]:
    """The other shapes of the same kind."""
    return [other for other in shapes if other.kind == shape.kind and other != shape]


def _positions(one: Box, other: Box, is_nearer: bool) -> list[Position]:
    if (shared := one.overlap(other)) == min(one.area, other.area):
        return [Position.INSIDE if is_nearer else Position.AROUND]
    if shared:
        return [Position.IN_FRONT if is_nearer else Position.BEHIND]
    across, down = max(one.x1, other.x1) - min(one.x2, other.x2), max(one.y1, other.y1) - min(one.y2, other.y2)
    if across < 0:
        return [Position.ABOVE if one.y1 < other.y1 else Position.BELOW]
    if down < 0:
        return [Position.LEFT if one.x1 < other.x1 else Position.RIGHT, *[Position.BESIDE] * (across <= _NEAR)]
    return []


def _might_hold(one: Box, position: Position, other: Box) -> bool:
    """Whether a position holds between two boxes on its loosest reading."""
    right, down = one.x1 + one.x2 - other.x1 - other.x2, one.y1 + one.y2 - other.y1 - other.y2
    loosely = {
        Position.ABOVE: down <= 0,
        Position.BELOW: down >= 0,
        Position.LEFT: right <= 0,
        Position.RIGHT: right >= 0,
        Position.BESIDE: True,
    }
    return loosely.get(position, one.overlap(other) > 0)
