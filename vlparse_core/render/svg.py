"""SVG elements as strings. Text and attribute values are escaped here, and nowhere else."""

import re
from dataclasses import dataclass
from functools import cache
from html import escape
from unicodedata import east_asian_width

from vlparse_core.structure import Box, NodeType

# Okabe and Ito's blue, vermilion and green, dark enough to carry white text.
COLOURS = {NodeType.OBJECT: "#0072B2", NodeType.ATTRIBUTE: "#C75300", NodeType.RELATIONSHIP: "#00805E"}
WRONG, MISSED, MISSED_ON_PHOTO = "#D6249F", "#B58500", "#FFC933"  # Wrong is also crossed, and missed dashed.
HIGHLIGHT = "#FFC933"
INK, DARK, GREY = "currentColor", "#23262d", "#5f6672"
FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
MARGIN = 6

Point = tuple[float, float]
Steps = tuple[str | Point, ...]  # A path's commands and points in turn.

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_is_plain = re.compile("[ !#-%(-;=?-~]*").fullmatch  # Printable ASCII but for quotes, & and angle brackets.
_WIDTHS = {**dict.fromkeys("ijl.,'!:;|", 0.24), **dict.fromkeys("ftrI ()-", 0.31), **dict.fromkeys("mwMW@%", 0.85)}


@dataclass(frozen=True)
class Picture:
    """A drawing that starts at the origin, with its size and a description for screen readers.

    It may reach above the origin by its `headroom`, which leaves the coordinates of all else as they are.
    """

    drawing: str
    width: float
    height: float
    description: str
    headroom: int = 0

    @property
    def outer_width(self) -> int:
        return round(self.width + 2 * MARGIN)

    def svg(self, scale: float = 1) -> str:
        """The picture on white paper, as an SVG document that stands alone."""
        width, height = self.outer_width, round(self.headroom + self.height + 2 * MARGIN)
        top = -MARGIN - self.headroom
        return element(
            "svg",
            rectangle(Box(-MARGIN, top, width - MARGIN, top + height), class_="paper", fill="#fff"),
            self.drawing,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"{-MARGIN} {top} {width} {height}",
            width=width * scale,
            height=height * scale,
            font_family=FONT,
            color=DARK,
            aria_label=self.description,
        )


def element(name: str, *children: str, **attributes: object) -> str:
    """An element whose children are markup already.

    An attribute that is None is left out, `stroke_width` becomes `stroke-width`, and `class_` becomes `class`.
    """
    pairs = "".join([_attribute(key, value) for key, value in attributes.items() if value is not None])
    return f"<{name}{pairs}>{''.join(children)}</{name}>"


def _attribute(key: str, value: object) -> str:
    """One attribute as markup. A picture has thousands, so numbers are spared the escaping."""
    if isinstance(value, float):
        return f' {_spelt(key)}="{value:.5g}"'
    return f' {_spelt(key)}="{value if type(value) is int else escaped(str(value))}"'


@cache
def _spelt(key: str) -> str:
    return key.rstrip("_").replace("_", "-")


def text(content: str, x: float, y: float, size: float, **attributes: object) -> str:
    return element("text", escaped(content), x=x, y=y, font_size=size, **attributes)


def tooltip(content: str) -> str:
    return element("title", escaped(content))


def rectangle(box: Box, **attributes: object) -> str:
    return element("rect", x=box.x1, y=box.y1, width=box.width, height=box.height, **attributes)


def path(*steps: str | Point, **attributes: object) -> str:
    """A path of commands and points in turn, as in `path("M", start, "L", end)`. It is not filled unless told so."""
    data = " ".join(step if isinstance(step, str) else f"{step[0]:.1f},{step[1]:.1f}" for step in steps)
    return element("path", d=data, **{"fill": "none", **attributes})


def arrowhead(tip: Point, direction: Point, colour: str) -> str:
    """A triangle with its tip at a point. `direction` is a unit vector."""
    (x, y), (dx, dy) = tip, direction
    left, right = (x - 7 * dx - 4 * dy, y - 7 * dy + 4 * dx), (x - 7 * dx + 4 * dy, y - 7 * dy - 4 * dx)
    return path("M", tip, "L", left, "L", right, "Z", fill=colour)


def sideways(start: Point, end: Point) -> Steps:
    """The steps of a curve that leaves and arrives level."""
    middle = (start[0] + end[0]) / 2
    return ("M", start, "C", (middle, start[1]), (middle, end[1]), end)


def centre(box: Box) -> Point:
    return (box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2


def verdict(at: Point, is_right: bool) -> str:
    """A small disc with a tick or a cross."""
    x, y = at
    tick = ("M", (x - 3, y), "L", (x - 1, y + 2.5), "L", (x + 3, y - 2.5))
    cross = ("M", (x - 2.5, y - 2.5), "L", (x + 2.5, y + 2.5), "M", (x + 2.5, y - 2.5), "L", (x - 2.5, y + 2.5))
    disc = element("circle", cx=x, cy=y, r=6.5, fill=GREY if is_right else WRONG, stroke="#fff")
    sign = path(*(tick if is_right else cross), stroke="#fff", stroke_width=1.6)
    return element("g", disc, sign, class_="right" if is_right else "wrong")


def plus(at: Point) -> str:
    """A small disc with a plus, the sign of a node that the gold adds."""
    x, y = at
    sign = path("M", (x - 3.5, y), "h", "7", "M", (x, y - 3.5), "v", "7", stroke="#fff", stroke_width=1.6)
    return element("g", element("circle", cx=x, cy=y, r=6.5, fill=MISSED, stroke="#fff"), sign, class_="added")


def badge(content: str, at: Point, colour: str) -> str:
    """A short text on a small rounded label, centred on a point."""
    (x, y), half = at, text_width(content, 11) / 2 + 4
    return element("g", label(content, Box(x - half, y - 7, x + half, y + 7), 11, colour, 7), class_="badge")


def label(content: str, box: Box, size: float, colour: str, radius: float, ink: str = "#fff") -> str:
    """Text in the middle of a filled box."""
    x, y = centre(box)
    words = text(content, x, y + 0.35 * size, size, fill=ink, text_anchor="middle")
    return rectangle(box, rx=radius, fill=colour) + words


def hollow(box: Box, colour: str, radius: float) -> str:
    """An empty box with a dashed edge, the shape of what the caption denies. It hides the lines behind it."""
    return rectangle(
        box, class_="hollow", rx=radius, fill="#fff", stroke=colour, stroke_width=2, stroke_dasharray="5 3"
    )


def pale(box: Box, colour: str, radius: float) -> str:
    """A washed-out box, the shape of what the photo does not support. It hides the lines behind it."""
    under = rectangle(box, class_="hollow", rx=radius, fill="#fff")
    return under + rectangle(box, rx=radius, fill=colour, fill_opacity=0.14, stroke=colour, stroke_width=1.2)


def struck(is_struck: bool) -> dict[str, str]:
    """The attributes that strike a text out, if it is to be."""
    return {"text_decoration": "line-through"} if is_struck else {}


def moved(drawing: str, x: float, y: float) -> str:
    return element("g", drawing, transform=f"translate({x:.1f} {y:.1f})")


def text_width(content: str, size: float) -> float:
    """An estimate of the text's width in `FONT`, good to a few percent."""
    return size * sum(
        _WIDTHS.get(character)
        or (1.15 if east_asian_width(character) in "WF" else 0.7 if character.isupper() else 0.56)
        for character in content
    )


def shortened(content: str, longest: int) -> str:
    """The text cut to `longest` characters, the last of which is then an ellipsis."""
    return content if len(content) <= longest else content[: longest - 1] + "…"


def escaped(content: str) -> str:
    """Text that is safe in XML and HTML, with the characters that XML forbids replaced."""
    return content if _is_plain(content) else escape(_NOT_IN_XML.sub("\ufffd", content))
