"""Parsed descriptions as the input of EM: binarised, with the grammar that is read off them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.structure.constituent import UNLABELLED, Constituent
from vlparse_core.structure.grammar import BINARISED, LEXICAL, START_NAME, UNARY, UNSEEN_NAME, Grammar

Parses = Sequence[tuple[Constituent, float]]  # One description's trees, each with the parser's probability.
NO_NODE = 0


class Forest(NamedTuple):
    """Equal subtrees are one node, so n-best lists and repeated phrases cost little. Children precede parents."""

    nodes: Int[np.ndarray, "node 3"]  # A rule of the grammar that was read off, and the left and right nodes.
    roots: Int[np.ndarray, " tree"]
    priors: Float[np.ndarray, " tree"]
    descriptions: Int[np.ndarray, " tree"]


def binarised(tree: Constituent) -> Constituent:
    """Children after the first go under @X. A chain of phrases becomes one, as S+VP, so unary rules end in tags."""
    label, children = tree.label, tree.children
    if not children:
        return tree
    while len(children) == 1 and children[0].children:
        label += "" if children[0].label in label.split("+") else f"+{children[0].label}"
        children = children[0].children
    children = tuple(map(binarised, children))
    while len(children) > 2:
        children = (*children[:-2], Constituent(BINARISED + label.split("+")[-1], children[-2:]))
    return Constituent(label, children)


def read_off(treebank: Iterable[Parses]) -> tuple[Grammar, Forest]:
    """The grammar of the trees' own labels, with each tree counted by its probability."""
    symbols = {(START_NAME, "start"): 0}
    words = {UNSEEN_NAME: 0}
    rules: dict[tuple[int, int, int], int] = {}
    nodes = {(-1, NO_NODE, NO_NODE): NO_NODE}
    counts: dict[int, float] = defaultdict(float)

    def add(tree: Constituent, kind: str, prior: float) -> tuple[int, int]:
        """Its symbol and its node."""
        symbol = symbols.setdefault((tree.label, kind), len(symbols))
        below = [add(child, "phrase" if child.children else "tag", prior) for child in tree.children]
        below = below or [(words.setdefault(tree.word, len(words)), NO_NODE), (LEXICAL, NO_NODE)]
        (left, left_node), (right, right_node), *_ = *below, (UNARY, NO_NODE)
        rule = rules.setdefault((symbol, left, right), len(rules))
        counts[rule] += prior
        return symbol, nodes.setdefault((rule, left_node, right_node), len(nodes))

    trees = []
    for description, parses in enumerate(treebank):
        for tree, prior in parses:
            phrase = binarised(tree if tree.children else Constituent(UNLABELLED, (tree,)))
            trees.append((add(Constituent(START_NAME, (phrase,)), "start", prior)[1], prior, description))
    weights = np.array([counts[rule] for rule in range(len(rules))], float)
    grammar = Grammar(tuple(label for label, _ in symbols), tuple(words), np.array(list(rules)), weights)
    return grammar, Forest(np.array(list(nodes)), *map(np.array, zip(*trees, strict=True)))
