"""The scene graph alone: as DOT for Graphviz, and as a page in which its nodes can be dragged."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files

import graphviz

from vlparse_core.graphs.denials import stated
from vlparse_core.render import svg
from vlparse_core.render.partners import Marks
from vlparse_core.shipped import ASSETS
from vlparse_core.structure import Node, NodeType

EDGE = "#808894"  # Shows in light and in dark.


def dot_text(text: str) -> str:
    """Text escaped for a DOT label, in which Graphviz reads backslashes, entities and outer angle brackets."""
    return graphviz.escape(escape(text, quote=False))


def graph_dot(marks: Marks) -> str:
    """The scene graph in Graphviz's DOT language."""
    nodes = {"style": "filled", "fontcolor": "white", "fontname": "Helvetica", "penwidth": "0", "height": "0.4"}
    dot = graphviz.Digraph("scene", graph_attr={"rankdir": "LR", "bgcolor": "transparent"}, node_attr=nodes)
    for node in marks.parse.scene_graph:
        colour, rounded = svg.COLOURS[node.type], ",rounded" * (node.type == NodeType.RELATIONSHIP)
        look = {"fillcolor": colour, "shape": "ellipse" if node.type == NodeType.ATTRIBUTE else "box"}
        look |= {"style": f"filled{rounded}"} if rounded else {}
        if marks.is_denied(node):
            look |= {"style": f"filled,dashed{rounded}", "color": colour, "penwidth": "2.5"}
            look |= {"fillcolor": "white", "fontcolor": svg.DARK}
        dot.node(marks.node(node), dot_text(_label(node, marks)), **look)
    for start, end, has_arrow in _edges(marks):
        dot.edge(start, end, color=EDGE, arrowhead="normal" if has_arrow else "none")
    return dot.source


def graph_page(marks: Marks) -> str:
    """The scene graph as a web page that holds its script, and so asks nothing of the network.

    The template is ours, since pyvis's own loads files from there.
    """
    from pyvis.network import Network  # Slow to import.

    network = Network(directed=True)
    network.set_template_dir([str(ASSETS), str(files("pyvis") / "templates")], "graph.html")
    for node in marks.parse.scene_graph:
        colour, is_denied = svg.COLOURS[node.type], marks.is_denied(node)
        edge = {"borderRadius": 9 if node.type == NodeType.RELATIONSHIP else 1, "borderDashes": is_denied and [6, 4]}
        shape = "ellipse" if node.type == NodeType.ATTRIBUTE else "box"
        network.add_node(marks.node(node), _label(node, marks), shape, colour, shapeProperties=edge, margin=8)
        if is_denied:
            hollow = {"background": "#fff", "border": colour}
            look = {"color": hollow | {"highlight": hollow}, "borderWidth": 3, "font": {"color": svg.DARK}}
            network.get_node(marks.node(node)).update(look)
    for start, end, has_arrow in _edges(marks):
        network.add_edge(start, end, color=EDGE, arrows="to" if has_arrow else "")
    return network.generate_html()


def _label(node: Node, marks: Marks) -> str:
    return "× " * (marks.verdict(node) is False) + stated(node)


def _edges(marks: Marks) -> Iterator[tuple[str, str, bool]]:
    """Each edge's start and end, and whether it has an arrow.

    Edges lead from an object to its attribute or relationship, and with an arrow from a relationship to its object.
    """
    for node in marks.parse.scene_graph:
        for index, argument in enumerate(map(marks.node, marks.arguments(node))):
            yield (marks.node(node), argument, True) if index else (argument, marks.node(node), False)
