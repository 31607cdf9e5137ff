"""Pictures of coloured shapes: where each one lies, the pixels, and what can truly be said of them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import permutations
from typing import NamedTuple

from PIL import Image, ImageDraw

from vlparse_core.structure import Box

WIDTH, HEIGHT = 480, 360
BACKGROUND = (240, 240, 236)
COLOURS = {
    "red": (215, 35, 35),
    "orange": (250, 140, 20),
    "yellow": (245, 215, 20),
    "green": (35, 155, 60),
    "blue": (35, 90, 220),
    "purple": (135, 55, 175),
    "black": (25, 25, 25),
}
RADII = {"small": (22, 28), "large": (56, 68)}
_CELLS = ((120, 90), (360, 90), (120, 270), (360, 270))
_JITTER = (20, 16)  # Under a small radius, so that the shapes of a row or a column stay in line.
HOSTS = ("circle", "square")  # Roomy enough to hold a small shape, and still plain to see behind one.


def _ring(corners: int, dent: float = 1.0) -> list[tuple[float, float]]:
    """Corners round a circle from the top, with every second one drawn in to `dent` of the radius."""
    turns = [(2 * math.pi * corner / corners, dent if corner % 2 else 1.0) for corner in range(corners)]
    return [(reach * math.sin(turn), -reach * math.cos(turn)) for turn, reach in turns]


_OUTLINES: dict[str, list[tuple[float, float]]] = {
    "circle": _ring(96),
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "triangle": _ring(3),
    "diamond": _ring(4),
    "star": _ring(10, dent=0.45),
    "cross": list(zip((1, 2, 2, 3, 3, 2, 2, 1, 1, 0, 0, 1), (0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 1, 1), strict=True)),
}
KINDS = tuple(_OUTLINES)


@dataclass(frozen=True)
class Shape:
    """One shape of a picture. `box` holds the whole shape, with any part that another hides."""

    kind: str
    colour: str
    size: str
    box: Box


def arrange(rng: random.Random) -> tuple[Shape, ...]:
    """Four or five shapes from back to front, each of its own colour, and just two of them of one kind.

    They stand in the cells of a two-by-two grid, but for the last, which lies inside the first or across its edge.
    """
    cells = rng.sample(_CELLS, rng.choice((3, 4)))
    centres = [(x + _random_offset(_JITTER[0], rng), y + _random_offset(_JITTER[1], rng)) for x, y in cells]
    sizes = ["large", *(rng.choice(list(RADII)) for _ in cells[1:]), "small"]
    radii = [rng.randint(*RADII[size]) for size in sizes]
    side = rng.choice((-1, 0, 1))
    (x, y), reach = centres[0], radii[0]
    centres.append((x + round(0.9 * side * reach), y + side * _random_offset(reach // 3, rng)))

    host = rng.choice(HOSTS)
    kinds = [host, *rng.sample([kind for kind in KINDS if kind != host], len(cells) - 1)]
    kinds.insert(rng.randint(1, len(kinds)), rng.choice(kinds))
    colours = rng.sample(list(COLOURS), len(kinds))
    return tuple(
        Shape(kind, colour, size, Box(*map(float, (x - radius, y - radius, x + radius, y + radius))))
        for kind, colour, size, (x, y), radius in zip(kinds, colours, sizes, centres, radii, strict=True)
    )


def draw(shapes: Sequence[Shape]) -> Image.Image:
    """The picture, in flat colours from a palette, so that a PNG takes about a kilobyte.

    Each outline is stretched to fill its box.
    """
    picture = Image.new("P", (WIDTH, HEIGHT), BACKGROUND)
    pen = ImageDraw.Draw(picture)
    for shape in shapes:
        xs, ys = zip(*_OUTLINES[shape.kind], strict=True)
        box = shape.box
        corners = zip(_stretched(xs, box.x1, box.x2 - 1), _stretched(ys, box.y1, box.y2 - 1), strict=True)
        pen.polygon(list(corners), COLOURS[shape.colour])
    return picture


def _random_offset(reach: int, rng: random.Random) -> int:
    return rng.randint(-reach, reach)


def _stretched(values: Sequence[float], start: float, end: float) -> list[int]:
    least, most = min(values), max(values)
    # Rounded twice, so that a sine's last bit, which differs between machines, cannot move a corner.
    return [round(round(start + (end - start) * (value - least) / (most - least), 6)) for value in values]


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
