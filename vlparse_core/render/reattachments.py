"""The sign on an arc that the photo changed, and the reason for the change in words."""

from vlparse_core.render import svg
from vlparse_core.structure import Box, Reattachment

_MOST_ODDS = 1000  # Beyond these, the digits say nothing.


def evidence(move: Reattachment) -> str:
    """What the photo does that moved the word, as in "fits “man wearing hat” 12 times as well as “woman…”"."""
    odds = f"{move.odds:.{1 if move.odds < 9.95 else 0}f}".removesuffix(".0")
    times = f"over {_MOST_ODDS:,} times as well as" if move.odds > _MOST_ODDS else f"{odds} times as well as"
    states = f"“{move.states}”" if move.states else "this reading"
    instead = f"“{move.instead}”" if move.instead else "the other reading"
    return f"fits {states} {times if move.odds >= 1.05 else 'about as well as'} {instead}"


def camera(at: svg.Point) -> str:
    """A small camera, centred on a point."""
    x, y = at
    parts = (
        svg.rectangle(Box(x - 4, y - 9, x + 4, y), rx=1.5, fill=svg.GREY, stroke="#fff"),
        svg.rectangle(Box(x - 9, y - 6, x + 9, y + 7), rx=2.5, fill=svg.GREY, stroke="#fff"),
        svg.element("circle", cx=x, cy=y + 0.5, r=3.2, fill="none", stroke="#fff", stroke_width=1.6),
    )
    return svg.element("g", *parts, class_="moved")


def words_arc(*steps: str | svg.Point) -> str:
    """The faint, dotted line of the arc that the words alone would give."""
    style = {"stroke_width": 1.8, "stroke_dasharray": "0.1 4.5", "stroke_linecap": "round", "stroke_opacity": 0.55}
    return svg.path(*steps, class_="stroke", stroke=svg.INK, **style)
