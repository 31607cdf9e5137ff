"""Latent symbols by rounds of split, EM and merge on parsed descriptions: section 2.1 of the paper.

The trees are given, so a pass of EM is linear in their nodes, and in the refinements of each node's rule.

References:
    Petrov, Barrett, Thibaux and Klein (2006). Learning accurate, compact, and interpretable tree annotation.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.kernels import kernel
from vlparse_core.neighborhoods.groundings import Parses
from vlparse_core.structure.constituent import UNLABELLED, Constituent
from vlparse_core.structure.grammar import BINARISED, LEXICAL, START, START_NAME, UNARY, UNSEEN_NAME, Grammar, summed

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


class Expectation(NamedTuple):
    """At a node, a symbol's inside score times its outside score is its expected count."""

    log_likelihood: float
    counts: Float[np.ndarray, " rule"]
    inside: Float[np.ndarray, "node refinement"]
    outside: Float[np.ndarray, "node refinement"]


@dataclass(frozen=True)
class Refined:
    """A grammar whose rules refine those read off a forest. Both origins are sorted."""

    grammar: Grammar
    forest: Forest
    rule_origins: Int[np.ndarray, " rule"]
    symbol_origins: Int[np.ndarray, " symbol"]

    @classmethod
    def unsplit(cls, grammar: Grammar, forest: Forest) -> "Refined":
        return cls(grammar, forest, np.arange(len(grammar.rules)), np.arange(len(grammar.categories)))

    @cached_property
    def places(self) -> Int[np.ndarray, " symbol"]:
        """Each symbol's place among the refinements of its category."""
        return np.arange(len(self.symbol_origins)) - np.searchsorted(self.symbol_origins, self.symbol_origins)

    def rebuilt(
        self, sources: Int[np.ndarray, " symbol"], rules: Int[np.ndarray, "rule 4"], counts: Float[np.ndarray, " rule"]
    ) -> "Refined":
        """Over new symbols, each of which comes from an old one. A rule's first column is its origin."""
        rules, counts = summed(rules, counts)
        categories = tuple(self.grammar.categories[source] for source in sources)
        grammar = Grammar(categories, self.grammar.words, rules[:, 1:], counts)
        return Refined(grammar, self.forest, rules[:, 0], self.symbol_origins[sources])

    def expectation(self, counts: Float[np.ndarray, " rule"]) -> Expectation:
        """Under the probabilities that `counts` give. A description's likelihood is Σ prior(tree) P(tree)."""
        parents = self.grammar.rules[:, 0]
        probabilities = counts / np.maximum(np.bincount(parents, counts), 1e-300)[parents]
        nodes, roots, priors, descriptions = self.forest
        inside, sums, log_scales = _inside(nodes, *self._layout, probabilities, self.places.max() + 1)
        scores = log_scales[roots] + np.log(priors)
        likelihoods = np.logaddexp.reduceat(scores, np.flatnonzero(np.diff(descriptions, prepend=-1)))
        outside = np.zeros_like(inside)
        np.add.at(outside[:, START], roots, np.exp(scores - likelihoods[descriptions]))
        expected = _outside(nodes, *self._layout, probabilities, inside, sums, outside)
        return Expectation(likelihoods.sum(), expected, inside, outside)

    def estimated(self, iterations: int, floor: float) -> "Refined":
        """After EM, without the rules that are then expected fewer than `floor` times."""
        counts = self.grammar.counts
        for _ in range(iterations):
            counts = self.expectation(counts).counts
        kept = counts >= floor
        grammar = replace(self.grammar, rules=self.grammar.rules[kept], counts=counts[kept])
        return replace(self, grammar=grammar, rule_origins=self.rule_origins[kept])

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each original rule's refinements start, and the rules by their symbols' places."""
        rules = self.grammar.renamed(self.places).clip(0)
        rules[self.grammar.is_lexical, 1] = 0
        starts = np.searchsorted(self.rule_origins, np.arange(self.forest.nodes[:, 0].max() + 2))
        return starts, rules.astype(np.uint16)


@kernel
def _inside(
    nodes: np.ndarray, starts: np.ndarray, rules: np.ndarray, probabilities: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's scores are divided by their sum. `log_scales` adds up those logarithms over its subtree."""
    inside, sums, log_scales = np.zeros((len(nodes), width)), np.zeros(len(nodes)), np.zeros(len(nodes))
    inside[NO_NODE, 0] = 1
    for node in range(1, len(nodes)):
        origin, left, right = nodes[node]
        # inside[A] = Σ P(A → B C) inside[B] inside[C]
        for rule in range(starts[origin], starts[origin + 1]):
            below = inside[left, rules[rule, 1]] * inside[right, rules[rule, 2]]
            inside[node, rules[rule, 0]] += probabilities[rule] * below
        sums[node] = inside[node].sum()
        log_scales[node] = -np.inf
        if sums[node] > 1e-300:
            inside[node] /= sums[node]
            log_scales[node] = np.log(sums[node]) + log_scales[left] + log_scales[right]
    return inside, sums, log_scales


@kernel
def _outside(
    nodes: np.ndarray,
    starts: np.ndarray,
    rules: np.ndarray,
    probabilities: np.ndarray,
    inside: np.ndarray,
    sums: np.ndarray,
    outside: np.ndarray,
) -> np.ndarray:
    """Fill `outside` from the roots down, and return the rules' expected counts."""
    counts = np.zeros(len(rules))
    for node in range(len(nodes) - 1, 0, -1):
        if sums[node] <= 1e-300:
            continue
        origin, left, right = nodes[node]
        above = outside[node] / sums[node]
        # outside[B] += outside[A] P(A → B C) inside[C], and likewise for C
        for rule in range(starts[origin], starts[origin + 1]):
            b, c, weight = rules[rule, 1], rules[rule, 2], above[rules[rule, 0]] * probabilities[rule]
            counts[rule] += weight * inside[left, b] * inside[right, c]
            outside[left, b] += weight * inside[right, c]
            outside[right, c] += weight * inside[left, b]
    return counts


@dataclass(frozen=True)
class Schedule:
    merged: float = 0.5  # The share of a round's splits that is undone.
    noise: float = 0.4  # From the usual 0.01, EM stays on the saddle point of a few sentences.
    after_split: int = 60  # Iterations of EM.
    after_merge: int = 20
    floor: float = 1e-30  # A rule that is expected less often counts as absent.


def refinements(treebank: Iterable[Parses], seed: int, schedule: Schedule = Schedule()) -> Iterator[Grammar]:
    """The grammar after 0, 1, 2 … rounds, without end."""
    chance = np.random.default_rng(seed)
    refined = Refined.unsplit(*read_off(treebank)).estimated(schedule.after_merge // 4, schedule.floor)
    while True:
        yield refined.grammar.with_rules(refined.grammar.rules, refined.grammar.counts)
        refined = split(refined, schedule.noise, chance).estimated(schedule.after_split, schedule.floor)
        refined = merge(refined, schedule.merged).estimated(schedule.after_merge, schedule.floor)


def split(refined: Refined, noise: float, chance: np.random.Generator) -> Refined:
    """Each symbol X but the start becomes 2X - 1 and 2X. The noise moves EM off the saddle point."""
    grammar = refined.grammar
    symbols = np.arange(len(grammar.categories))
    rules, counts = np.column_stack([refined.rule_origins, grammar.renamed(2 * symbols)]), grammar.counts
    for column in (1, 2, 3):
        splits = (rules[:, column] > START) & ((column != 2) | (rules[:, 3] != LEXICAL))
        twins = rules[splits]
        twins[:, column] -= 1
        counts = counts / (1 + splits)
        rules, counts = np.concatenate([rules, twins]), np.concatenate([counts, counts[splits]])
    return refined.rebuilt(symbols.repeat(2)[1:], rules, counts * chance.uniform(1 - noise, 1 + noise, len(counts)))


def merge(refined: Refined, share: float) -> Refined:
    """Undo that share of the last splits: those whose loss lowers the likelihood least."""
    losses = merge_losses(refined)
    is_kept = np.ones(len(refined.symbol_origins), bool)
    is_kept[2 + 2 * np.argsort(losses, kind="stable")[: int(share * len(losses))]] = False
    rules = np.column_stack([refined.rule_origins, refined.grammar.renamed(is_kept.cumsum() - 1)])
    return refined.rebuilt(np.flatnonzero(is_kept), rules, refined.grammar.counts)


def merge_losses(refined: Refined) -> Float[np.ndarray, " split"]:
    """For each pair of twins, the log likelihood lost by joining them at one node at a time, summed over nodes."""
    grammar = refined.grammar
    _, _, inside, outside = refined.expectation(grammar.counts)
    occurrences = (inside * outside).sum(1)
    origins = _node_origins(refined)
    losses = []
    for first in range(1, len(grammar.categories), 2):
        nodes = np.flatnonzero((origins == refined.symbol_origins[first]) & (occurrences > 0))
        twins = (nodes, slice(refined.places[first], refined.places[first] + 2))
        shares = grammar.totals[first : first + 2] / max(grammar.totals[first : first + 2].sum(), 1e-300)
        # joined: inside = Σ share inside, outside = Σ outside
        change = inside[twins] @ shares * outside[twins].sum(1) - (inside[twins] * outside[twins]).sum(1)
        losses.append(-occurrences[nodes] @ np.log(np.maximum(1 + change / occurrences[nodes], 1e-300)))
    return np.array(losses)


def _node_origins(refined: Refined) -> Int[np.ndarray, " node"]:
    """The unsplit symbol at each node, or -1 where its rule has gone."""
    rules = refined.forest.nodes[:, 0]
    parents = np.full(rules.max() + 2, -1)
    parents[refined.rule_origins] = refined.symbol_origins[refined.grammar.rules[:, 0]]
    return parents[rules]
