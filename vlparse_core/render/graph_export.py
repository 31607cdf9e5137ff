"""The scene graph alone: as DOT for Graphviz, and as a page in which its nodes can be dragged."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files

import graphviz

from vlparse_core.graphs.denials import stated
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.render.score import LEAST_COST, cost_text, score_text
from vlparse_core.shipped import ASSETS
from vlparse_core.structure import Node, NodeType

EDGE = "#808894"  # Shows in light and in dark.
_PALE = {NodeType.OBJECT: "#DBEBF4", NodeType.ATTRIBUTE: "#F7E7DB", NodeType.RELATIONSHIP: "#DBEDE8"}


def dot_text(text: str) -> str:
    """Text escaped for a DOT label, in which Graphviz reads backslashes, entities and outer angle brackets."""
    return graphviz.escape(escape(text, quote=False))


def graph_dot(marks: Marks) -> str:
    """The scene graph in Graphviz's DOT language."""
    nodes = {"style": "filled", "fontcolor": "white", "fontname": "Helvetica", "penwidth": "0", "height": "0.4"}
    dot = graphviz.Digraph("scene", graph_attr={"rankdir": "LR", "bgcolor": "transparent"}, node_attr=nodes)
    if score := score_text(marks.parse):
        dot.attr(label=score, labelloc="t", fontname="Helvetica", fontcolor=EDGE)
    for node in marks.parse.scene_graph:
        colour, rounded = svg.COLOURS[node.type], ",rounded" * (node.type == NodeType.RELATIONSHIP)
        look = {"fillcolor": colour, "shape": "ellipse" if node.type == NodeType.ATTRIBUTE else "box"}
        look |= {"style": f"filled{rounded}"} if rounded else {}
        if node in marks.missed_nodes or marks.is_denied(node):
            colour = svg.MISSED if node in marks.missed_nodes else colour
            look |= {"style": f"filled,dashed{rounded}", "color": colour, "penwidth": "2.5"}
            look |= {"fillcolor": "white", "fontcolor": svg.DARK}
        elif marks.is_struck(node):
            look |= {"fillcolor": _PALE[node.type], "fontcolor": svg.DARK, "color": colour, "penwidth": "1"}
        look |= {"tooltip": support} if (support := marks.support_text(node)) else {}
        dot.node(marks.node(node), r"\n".join(map(dot_text, _label_lines(node, marks))), **look)
    for start, end, has_arrow, is_missed in _edges(marks):
        look = {"color": svg.MISSED, "style": "dashed"} if is_missed else {"color": EDGE}
        dot.edge(start, end, **look, arrowhead="normal" if has_arrow else "none")
    return dot.source


def graph_page(marks: Marks) -> str:
    """The scene graph as a web page that holds its script, and so asks nothing of the network.

    The template is ours, since pyvis's own loads files from there.
    """
    from pyvis.network import Network  # Slow to import.

    network = Network(directed=True)
    network.set_template_dir([str(ASSETS), str(files("pyvis") / "templates")], "graph.html")
    for node in marks.parse.scene_graph:
        colour = svg.MISSED if node in marks.missed_nodes else svg.COLOURS[node.type]
        is_denied = marks.is_denied(node) or node in marks.missed_nodes
        edge = {"borderRadius": 9 if node.type == NodeType.RELATIONSHIP else 1, "borderDashes": is_denied and [6, 4]}
        shape = "ellipse" if node.type == NodeType.ATTRIBUTE else "box"
        label = "\n".join(_label_lines(node, marks))
        network.add_node(marks.node(node), label, shape, colour, shapeProperties=edge, margin=8)
        if is_denied or marks.is_struck(node):
            hollow, width = (
                {"background": "#fff" if is_denied else _PALE[node.type], "border": colour},
                1 + 2 * is_denied,
            )
            look = {"color": hollow | {"highlight": hollow}, "borderWidth": width, "font": {"color": svg.DARK}}
            network.get_node(marks.node(node)).update(look)
    for start, end, has_arrow, is_missed in _edges(marks):
        network.add_edge(start, end, color=svg.MISSED if is_missed else EDGE, arrows="to" * has_arrow, dashes=is_missed)
    return network.generate_html()


def _label_lines(node: Node, marks: Marks) -> list[str]:
    """The node's label and, on a second line, what the photo or the gold has against it and what it costs."""
    notes = [marks.fault(node)] * marks.is_struck(node) + ["gold, missed"] * (node in marks.missed_nodes)
    notes += ["invented"] * (marks.tuples.is_right.get(node.id) is False)
    notes += [cost_text(node)] if (node.cost or 0) >= LEAST_COST else []
    return ["× " * (marks.verdict(node) is False) + stated(node), *([", ".join(notes)] if notes else [])]


def _edges(marks: Marks) -> Iterator[tuple[str, str, bool, bool]]:
    """Each edge's start and end, whether it has an arrow, and whether it is one of a missed tuple.

    Edges lead from an object to its attribute or relationship, and with an arrow from a relationship to its object.
    """
    for node in marks.parse.scene_graph:
        for index, argument in enumerate(map(marks.node, marks.arguments(node))):
            start, end = (marks.node(node), argument) if index else (argument, marks.node(node))
            yield start, end, bool(index), node in marks.missed_nodes
