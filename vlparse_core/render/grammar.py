"""Pictures of a latent grammar: its hypergraph and its derivations in DOT, and its aligned phrases in HTML.

`colours` gives the colours of some symbols, by name. The HTML's classes are styled by the app.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count, pairwise
from textwrap import wrap

import graphviz
import numpy as np

from vlparse_core.render.graph_export import EDGE, dot_text
from vlparse_core.render.svg import DARK, element, escaped, shortened
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import START, Grammar

MIN_DRAWN = 0.005  # A rule of a lower probability is not drawn.
_MAX_LISTED_WORDS = 4
_PLAIN_FILL = "#ECEEF2"
_FONT = {"fontname": "Helvetica", "fontsize": "12", "fontcolor": DARK, "margin": "0.07,0.03"}
_BOX = {"shape": "box", "style": "filled", "fillcolor": _PLAIN_FILL, "penwidth": "0"}
_NODE = _FONT | _BOX | {"width": "0", "height": "0.25"}


def hypergraph_dot(grammar: Grammar, colours: Mapping[str, str], top: int = START, most: int | None = None) -> str:
    """The `most` used rules beneath the symbol `top`, in DOT.

    A rule is a small node, with its probability, that points at its children. The first child's arrow is solid and the
    second's dashed. A tag lists its likeliest words.
    """
    layout = {"bgcolor": "transparent", "nodesep": "0.3", "ranksep": "0.12"}
    dot = graphviz.Digraph("grammar", graph_attr=layout, node_attr=_NODE, edge_attr={"color": EDGE, "arrowsize": "0.5"})
    rules, symbols = drawn_rules(grammar, top, most)
    is_listed = grammar.is_lexical & (grammar.probabilities >= MIN_DRAWN)
    for symbol in symbols:
        name = grammar.names[symbol]
        own = np.flatnonzero(is_listed & (grammar.rules[:, 0] == symbol))
        words = [shortened(grammar.right_side(rule)[0], 20) for rule in own[np.argsort(-grammar.counts[own])]]
        listed = " | ".join(words[:_MAX_LISTED_WORDS] + ["…"] * (len(words) > _MAX_LISTED_WORDS))
        label = "\n".join([name, *wrap(listed, 22, break_long_words=False)])
        style = "filled" if grammar.is_tag[symbol] else "filled,rounded"
        dot.node(f"s{symbol}", dot_text(label), style=style, fillcolor=colours.get(name, _PLAIN_FILL))
    for rule in rules:
        (parent, *children), probability = grammar.rules[rule], grammar.probabilities[rule]
        label = "1" if probability >= 0.995 else f"{probability:.2f}"[1:]
        dot.node(f"r{rule}", label, style="", fontsize="10", fontcolor=EDGE, height="0", margin="0.02,0")
        dot.edge(f"s{parent}", f"r{rule}", arrowhead="none", penwidth=f"{0.6 + 2 * probability:.1f}")
        for child, style in zip(children, ("solid", "dashed"), strict=True):
            if child >= 0:
                dot.edge(f"r{rule}", f"s{child}", style=style)
    return dot.source


def drawn_rules(grammar: Grammar, top: int, most: int | None) -> tuple[list[int], list[int]]:
    """The rules to draw, and their symbols. Each rule is the most used of those whose parent is drawn already."""
    waiting = ~grammar.is_lexical & (grammar.probabilities >= MIN_DRAWN)
    rules: list[int] = []
    symbols = {top: None}
    while len(rules) != most and (is_open := waiting & np.isin(grammar.rules[:, 0], list(symbols))).any():
        rules.append(rule := int(np.argmax(grammar.counts * is_open)))
        waiting[rule] = False
        symbols |= dict.fromkeys(int(child) for child in grammar.rules[rule, 1:] if child >= 0)
    return rules, list(symbols)


def derivation_dot(derivation: Constituent, colours: Mapping[str, str]) -> str:
    """A derivation as a tree in DOT, with its words in one row."""
    layout = {"bgcolor": "transparent", "nodesep": "0.12", "ranksep": "0.2", "ordering": "out"}
    dot = graphviz.Graph("derivation", graph_attr=layout, node_attr=_NODE, edge_attr={"color": EDGE})
    numbers, words = map(str, count()), []

    def draw(node: Constituent) -> str:
        dot.node(own := next(numbers), dot_text(node.label), fillcolor=colours.get(node.label, _PLAIN_FILL))
        for child in node.children:
            dot.edge(own, draw(child))
        if not node.children:
            words.append(next(numbers))
            dot.node(words[-1], dot_text(shortened(node.word, 24)), fillcolor=DARK, fontcolor="white")
            dot.edge(own, words[-1], style="dotted")
        return own

    draw(derivation)
    with dot.subgraph(graph_attr={"rank": "same"}, edge_attr={"style": "invis"}) as row:
        row.edges(pairwise(words))
    return dot.source


def aligned_html(derivation: Constituent, colours: Mapping[str, str]) -> str:
    """A description in which each phrase of a coloured symbol has that colour, and the symbol's name."""
    inside = " ".join(aligned_html(child, colours) for child in derivation.children) or escaped(derivation.word)
    if derivation.label not in colours:
        return inside
    name = element("sub", escaped(derivation.label))
    return element("span", inside, name, class_="phrase", style=f"background:{colours[derivation.label]}")


def symbol_html(name: str, phrases: Counter[tuple[str, ...]], colours: Mapping[str, str], most: int = 8) -> str:
    """A table's row with a symbol and its commonest phrases."""
    listed = [
        escaped(" ".join(words)) + element("small", f" ×{uses}") * (uses > 1)
        for words, uses in phrases.most_common(most)
    ]
    style = f"background:{colours[name]}" if name in colours else None
    chip = element("span", escaped(name), class_="phrase" if style else None, style=style)
    more = [f"and {len(phrases) - most} more"] * (len(phrases) > most)
    return element("tr", element("th", chip), element("td", " · ".join(listed + more)))


def struck_html(words: Sequence[str], struck: Collection[int]) -> str:
    """The words, with a line through those at the positions in `struck`."""
    return " ".join(element("s", word) if index in struck else word for index, word in enumerate(map(escaped, words)))
