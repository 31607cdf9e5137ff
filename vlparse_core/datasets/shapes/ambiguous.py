"""Twin pictures that share their captions, and in which the captions' last phrase attaches to different nouns.

In "a circle next to a square containing a star", the star lies in the circle of one picture, and in the square of its
twin. The shape that the last phrase is true of is the owner, the one that it is false of is the rival, and the shape
that it names is the landmark.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vlparse_core.datasets.shapes.draft import CaptionDraft
from vlparse_core.datasets.shapes.picture import (
    COLOURS,
    HEIGHT,
    HOSTS,
    KINDS,
    RADII,
    WIDTH,
    Fact,
    Position,
    Shape,
    facts,
)
from vlparse_core.structure import Box, JointParse
from vlparse_core.structure.box import union

_MARGIN = 12  # The least room, in pixels, between a shape and the picture's edge.


class Layout(NamedTuple):
    """Where the owner lies with respect to the landmark, and whether it overlaps its rival."""

    position: Position
    overlaps_rival: bool = False


LAYOUTS = (
    *map(Layout, Position),
    Layout(Position.AROUND, overlaps_rival=True),
    Layout(Position.BESIDE, overlaps_rival=True),
)


class Picture(NamedTuple):
    """Three shapes from back to front, and the fact that settles the captions."""

    shapes: tuple[Shape, ...]
    settling: Fact


def arrange_twins(layout: Layout, rng: random.Random) -> tuple[Picture, Picture]:
    """Two pictures of the same three shapes, in which the owner and the rival exchange their parts.

    The second is the first's mirror image, so that what is true between those two in one is true in the other.
    """
    while True:
        is_column, is_upturned = rng.random() < 0.5, rng.random() < 0.5
        boxes = [_turned(box, is_column, is_upturned) for box in _row(layout, rng)]
        around = union(boxes)
        if around.width > WIDTH - 2 * _MARGIN or around.height > HEIGHT - 2 * _MARGIN:
            continue
        x = rng.randint(_MARGIN, int(WIDTH - _MARGIN - around.width)) - around.x1
        y = rng.randint(_MARGIN, int(HEIGHT - _MARGIN - around.height)) - around.y1
        placed = [Box(box.x1 + x, box.y1 + y, box.x2 + x, box.y2 + y) for box in boxes]
        one, other, landmark = (
            Shape(kind, colour, "large" if box.width > 2 * max(RADII["small"]) else "small", box)
            for kind, colour, box in zip(_kinds(layout, rng), rng.sample(list(COLOURS), 3), placed, strict=True)
        )
        first = _picture(layout.position, (one, other), one, landmark)
        if first.settling in (true := facts(first.shapes)) and Fact(other, layout.position, landmark) not in true:
            break

    def moved(shape: Shape, to: Shape) -> Shape:
        return replace(shape, size=to.size, box=_mirrored(to.box, is_column))

    rival, owner = moved(one, to=other), moved(other, to=one)
    return first, _picture(layout.position, (rival, owner), owner, moved(landmark, to=landmark))


def ambiguous_captions(picture: Picture, rng: random.Random, name: str, image: str) -> list[JointParse]:
    """A caption of each construction, with its gold. Twins get the same words from generators in the same state."""
    captions = []
    between = [fact for fact in facts(picture.shapes) if picture.settling.object not in (fact.subject, fact.object)]
    between.sort(key=lambda fact: (fact.subject.colour, fact.position))
    for number, construction in enumerate(_CONSTRUCTIONS):
        draft = _TwinDraft(picture.shapes, rng)
        root = construction(draft, rng.choice(between), picture.settling)
        captions.append(draft.finished(root, f"{name}#{number}", image))
    return captions


class _TwinDraft(CaptionDraft):
    def adjectives(self, shape: Shape) -> tuple[str, ...]:
        """Most often the colour. A size is never named, since it may differ in the twin."""
        return (shape.colour,) if self.rng.random() < 0.8 else ()


def _fragment(draft: CaptionDraft, first: Fact, last: Fact) -> int:
    """A red circle next to a blue square containing a star."""
    noun = draft.noun(first.subject)
    participle, second = draft.modifier(draft.predicate(first), noun, first.object)
    way = draft.predicate(last, terse=True)
    if last.subject == first.subject:  # A preposition goes on with the first participle, and a participle is its peer.
        draft.modifier(way, noun, last.object, None if way.verb else participle)
    else:
        draft.modifier(way, second, last.object)
    return noun


def _existential(draft: CaptionDraft, first: Fact, last: Fact) -> int:
    """There is a circle above a green cross to the left of a red star."""
    there, verb = draft.word("there", "EX"), draft.copula()
    return draft.attach(verb, expl=there, attr=_fragment(draft, first, last))


def _sentence(draft: CaptionDraft, first: Fact, last: Fact) -> int:
    """A circle lies beside a square above a yellow star. A circle overlaps a square containing a star."""
    noun = draft.noun(first.subject)
    verb, second = draft.clause(first, noun, noun)
    way = draft.predicate(last, terse=True)
    if last.subject == first.subject:
        draft.modifier(way, noun, last.object, verb)
    else:
        draft.modifier(way, second, last.object)
    return verb


_CONSTRUCTIONS: Sequence[Callable[[CaptionDraft, Fact, Fact], int]] = (
    _fragment, _sentence, _existential, _sentence, _fragment
)  # fmt: skip


def _row(layout: Layout, rng: random.Random) -> tuple[Box, Box, Box]:
    """The boxes of the owner, the rival and the landmark, with the owner at the origin and the rival to its right."""
    small, other_small = (rng.randint(*RADII["small"]) for _ in range(2))
    large, other_large = (rng.randint(*RADII["large"]) for _ in range(2))
    gap = -rng.randint(24, 28) if layout.overlaps_rival else rng.randint(22, 40)
    owner, rival = _square(0, 0, large), _square(large + gap + other_large, 0, other_large)
    match layout.position:
        case Position.AROUND:
            return owner, rival, _square(-8 * layout.overlaps_rival, 0, small)
        case Position.BEHIND:
            return owner, rival, _square(-round(0.9 * large), 0, small)
        case Position.BESIDE:
            return owner, rival, _square(-large - rng.randint(16, 26) - small, 0, small)
        case Position.INSIDE:
            return _square(0, 0, small), _square(large + gap + other_small, 0, other_small), _square(0, 0, large)
        case Position.IN_FRONT:
            rival = _square(small + gap + other_small, 0, other_small)
            return _square(0, 0, small), rival, _square(-round(0.9 * large), 0, large)
        case _:
            # The rival is tall enough to be level with both, so that it is not above the landmark even loosely.
            tall = max(RADII["large"])
            landmark = _square(0, small + rng.randint(16, 22) + other_small, other_small)
            return _square(0, 0, small), _square(small + gap + tall, tall - small // 3, tall), landmark


def _kinds(layout: Layout, rng: random.Random) -> list[str]:
    """Three different kinds for the owner, the rival and the landmark. A shape under another is a roomy one."""
    if layout.overlaps_rival or layout.position in (Position.AROUND, Position.BEHIND):
        return [*rng.sample(HOSTS, 2), rng.choice([kind for kind in KINDS if kind not in HOSTS])]
    landmark = rng.choice(HOSTS if layout.position in (Position.INSIDE, Position.IN_FRONT) else KINDS)
    return [*rng.sample([kind for kind in KINDS if kind != landmark], 2), landmark]


def _picture(position: Position, pair: tuple[Shape, Shape], owner: Shape, landmark: Shape) -> Picture:
    shapes = (landmark, *pair) if landmark.size == "large" else (*pair, landmark)
    return Picture(shapes, Fact(owner, position, landmark))


def _square(x: float, y: float, radius: float) -> Box:
    return Box(*map(float, (x - radius, y - radius, x + radius, y + radius)))


def _turned(box: Box, is_column: bool, is_upturned: bool) -> Box:
    """A box of a row that may be turned upside down, and then stood on end."""
    x1, y1, x2, y2 = Box(box.x1, -box.y2, box.x2, -box.y1) if is_upturned else box
    return Box(y1, x1, y2, x2) if is_column else Box(x1, y1, x2, y2)


def _mirrored(box: Box, is_column: bool) -> Box:
    """A box in the picture whose row, or column, runs the other way."""
    if is_column:
        return Box(box.x1, HEIGHT - box.y2, box.x2, HEIGHT - box.y1)
    return Box(WIDTH - box.x2, box.y1, WIDTH - box.x1, box.y2)
