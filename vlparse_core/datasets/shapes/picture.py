"""Pictures of coloured shapes: where each one lies, and the pixels."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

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
_RADII = {"small": (22, 28), "large": (56, 68)}
_CELLS = ((120, 90), (360, 90), (120, 270), (360, 270))
_JITTER = (20, 16)  # Under a small radius, so that the shapes of a row or a column stay in line.
_HOSTS = ("circle", "square")  # Roomy enough to hold a small shape, and still plain to see behind one.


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
    sizes = ["large", *(rng.choice(list(_RADII)) for _ in cells[1:]), "small"]
    radii = [rng.randint(*_RADII[size]) for size in sizes]
    side = rng.choice((-1, 0, 1))
    (x, y), reach = centres[0], radii[0]
    centres.append((x + round(0.9 * side * reach), y + side * _random_offset(reach // 3, rng)))

    host = rng.choice(_HOSTS)
    kinds = [host, *rng.sample([kind for kind in _OUTLINES if kind != host], len(cells) - 1)]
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
