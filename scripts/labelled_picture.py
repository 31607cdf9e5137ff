"""Draws the labelled picture of docs/concepts.md, for light and dark pages: `python -m scripts.labelled_picture`.

It is the linked view of a built-in sample, without its support and its score, and with call-outs that name its parts.
"""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import vl_convert
from PIL import Image

import vlparse_core as vl
from vlparse_core.render.linked_view import DrawnParse

CHECKOUT = Path(__file__).parents[1]
SENTENCE = 4  # "A red motorcycle with a black seat stands near a wooden bench."
LEFT, TOP, WIDTH, HEIGHT = -32, -110, 1144, 894  # The canvas, in the view's own coordinates.


class Theme(NamedTuple):
    """The colours of the background, of the view's words and arcs, and of the call-outs."""

    paper: str
    ink: str
    accent: str


class CallOut(NamedTuple):
    """A term and its meaning, with a line to one mark of the view.

    `point` is where the line ends, as shares of the mark's width and height. `offset` leads from there to the
    line's other end, and `text` on to the start of the term.
    """

    term: str
    meaning: str
    mark: str
    point: tuple[float, float]
    offset: tuple[int, int]
    text: tuple[int, int]


THEMES = {"light": Theme("#ffffff", "#23262d", "#6639ba"), "dark": Theme("#0d1117", "#e6e8ec", "#c8a8ff")}
CALL_OUTS = (
    CallOut("Root", "the head of the caption", "arc-8", (0.5, -0.26), (0, -20), (-22, -28)),
    CallOut("Arc", "from a head to its child", "arc-12", (0.5, 0), (0, -77), (-16, -28)),
    CallOut("Token", "and its tag", "word-1", (0.5, 1.14), (0, 14), (-28, 20)),
    CallOut("Alignment", "word to node", "node-3", (0.88, -4.5), (-18, 0), (-104, 7)),
    CallOut("Grounding", "node to box", "node-2", (-1.15, 0.62), (0, 16), (-50, 20)),
    CallOut("Region", "a box in the photo", "box-1", (0.5, 1), (0, 48), (-34, 20)),
    CallOut("Object", "a thing", "node-8", (0.3, 1.15), (0, 83), (-30, 20)),
    CallOut("Relationship", "joins two objects", "node-6", (0.5, 1.15), (0, 143), (-68, 20)),
    CallOut("Attribute", "describes one", "node-7", (0.5, 1.15), (0, 109), (-48, 20)),
)
# Each panel's title, with the left end, the right end and the height of the rule above it.
PANELS = (("DEPENDENCY TREE", 0, 1080, -86), ("PHOTO", 12, 634, 738), ("SCENE GRAPH AND ITS NODES", 680, 1080, 738))


def exported_view() -> ElementTree.Element:
    """The sample's linked view, without the background and the legend, which the theme and the call-outs replace."""
    parse = vl.open_run(CHECKOUT / "assets" / "samples")[SENTENCE - 1]
    assert isinstance(parse, DrawnParse)
    graph = tuple(replace(node, support=None, cost=None) for node in parse.scene_graph)
    view = ElementTree.fromstring(replace(parse, scene_graph=graph, score=None).svg())
    view[:] = [part for part in view if part.get("class") not in ("paper", "legend")]
    return view


def bounds(view: ElementTree.Element, name: str) -> tuple[float, float, float, float]:
    """The left, top, width and height of a mark: of its rectangle or, for an arc, of its path."""
    mark = next(view.iterfind(f".//*[@data-name='{name}']"))
    if (shape := mark.find("{*}rect")) is not None:
        left, top, width, height = (float(shape.attrib[key]) for key in ("x", "y", "width", "height"))
        return left, top, width, height
    points = re.findall(r"([\d.]+),([\d.]+)", next(mark.iterfind(".//{*}path")).attrib["d"])
    xs, ys = ([float(point[axis]) for point in points] for axis in (0, 1))
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def draw_call_out(view: ElementTree.Element, call_out: CallOut, theme: Theme) -> str:
    left, top, width, height = bounds(view, call_out.mark)
    x, y = left + width * call_out.point[0], top + height * call_out.point[1]
    (dx, dy), (text_x, text_y) = call_out.offset, call_out.text
    return (
        f'<g transform="translate({x} {y})">'
        f'<path d="M0 0l{dx} {dy}" stroke="{theme.paper}" stroke-width="5"/>'
        f'<path d="M0 0l{dx} {dy}" stroke="{theme.accent}" stroke-width="2"/>'
        f'<circle r="5" fill="{theme.accent}" stroke="{theme.paper}" stroke-width="1.5"/>'
        f'<g transform="translate({dx + text_x} {dy + text_y})" fill="{theme.accent}">'
        f'<text font-size="20" font-weight="bold">{call_out.term}</text>'
        f'<text y="20" font-size="16">{call_out.meaning}</text></g></g>'
    )


def labelled(view: ElementTree.Element, theme: Theme) -> str:
    """The whole picture, as SVG."""
    titles = (
        f'<path d="M{left} {y}H{right}" stroke="{theme.ink}" stroke-opacity="0.3"/>'
        f'<text x="{left}" y="{y + 24}" font-size="15" font-weight="bold" letter-spacing="1" fill="{theme.ink}" '
        f'fill-opacity="0.7">{title}</text>'
        for title, left, right, y in PANELS
    )
    parts = [ElementTree.tostring(part, encoding="unicode") for part in view]
    parts += [*titles, *(draw_call_out(view, call_out, theme) for call_out in CALL_OUTS)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{LEFT} {TOP} {WIDTH} {HEIGHT}" color="{theme.ink}" '
        f'font-family="{view.get("font-family")}">'
        f'<rect x="{LEFT}" y="{TOP}" width="{WIDTH}" height="{HEIGHT}" fill="{theme.paper}"/>'
        f"{''.join(parts)}</svg>"
    )


def main() -> None:
    view = exported_view()
    for name, theme in THEMES.items():
        picture = Image.open(io.BytesIO(vl_convert.svg_to_png(labelled(view, theme), scale=1.75)))
        picture.save(CHECKOUT / "docs" / "images" / f"joint_parse_{name}.webp", quality=92)


if __name__ == "__main__":
    main()
