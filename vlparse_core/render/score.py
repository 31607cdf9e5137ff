"""The pair's score above a picture, and what each word costs it.

All of it is drawn in groups of the class `scored` that take no room of their own. So picture.js can fill a late score
into a picture that is already shown.
"""

from dataclasses import replace
from math import prod

from vlparse_core.graphs.denials import stated
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.structure import Box, JointParse, Node

LEAST_COST = 0.1  # A smaller one is noise, and is not shown.
COST_HEIGHT = 12  # By which a badge reaches below a row of words.
_HEADROOM, _METER, _FONT_SIZE, _MOST_NAMED = 30, 70, 13, 4
_POOR_FIT = 0.3  # A score that would be below this with no costs owes more to the whole photo than to any word.
_ABOUT = "How well the whole caption fits the photo, from 0 to 1. Each percentage is the share of it that a node takes."


def costliest(parse: JointParse) -> list[Node]:
    """The nodes that lower the score by more than noise, the costliest first."""
    costly = (node for node in parse.scene_graph if (node.cost or 0) >= LEAST_COST)
    return sorted(costly, key=lambda node: -(node.cost or 0))


def cost_text(node: Node) -> str:
    return f"\N{MINUS SIGN}{node.cost:.0%}"


def score_text(parse: JointParse) -> str:
    """The score in a few words, or "" if there is none."""
    return "" if parse.score is None else f"score {parse.score:.2f}"


def has_score(marks: Marks) -> bool:
    """Whether the picture shows a score, or leaves room for one."""
    return marks.parse.score is not None or marks.view.awaits_score


def with_score(picture: svg.Picture, marks: Marks) -> svg.Picture:
    """The picture under a line with the score, a meter of it, and as many of the costliest nodes as fit."""
    if not has_score(marks):
        return picture
    score, y, left = marks.parse.score, -_HEADROOM + 17, 96
    name = svg.text(score_text(marks.parse) or "score …", 0, y, 17, fill=svg.INK, font_weight="bold")
    meter = [
        svg.rectangle(Box(left, y - 10, left + _METER * share, y - 2), rx=2, fill=svg.INK, fill_opacity=opacity)
        for share, opacity in ((1, 0.15), (score or 0, 0.75))
    ]
    left += _METER + 12
    costs = [f"{svg.shortened(stated(node), 18)} {cost_text(node)}" for node in costliest(marks.parse)]
    if score is not None and score < _POOR_FIT * prod(1 - (node.cost or 0) for node in marks.parse.scene_graph):
        costs.insert(0, "the photo as a whole")
    lines = (
        ", ".join(costs[:count] + ["…"] * (count < len(costs))) for count in range(min(len(costs), _MOST_NAMED), 0, -1)
    )
    lines = (lead + line for line in lines for lead in ("lowered by ", ""))
    line = next((line for line in lines if left + svg.text_width(line, _FONT_SIZE) <= picture.width), "")
    causes = svg.text(line, left, y, _FONT_SIZE, fill=svg.INK, fill_opacity=0.8) if line else ""
    drawing = svg.element("g", svg.tooltip(_ABOUT), name, *meter, causes, class_="scored score")
    return replace(picture, drawing=picture.drawing + drawing, headroom=_HEADROOM)


def draw_costs(marks: Marks, places: dict[int, svg.Point]) -> str:
    """A badge with its cost for each costly node, at the place of its head. A word of several has the costliest's."""
    if not has_score(marks):
        return ""
    nodes = {node.head: node for node in reversed(costliest(marks.parse)) if node.head in places}
    badges = (svg.badge(cost_text(node), places[head], svg.COLOURS[node.type]) for head, node in sorted(nodes.items()))
    return svg.element("g", *badges, class_="scored costs")
