"""Latent symbols by rounds of split, EM and merge on parsed descriptions: section 2.1 of the paper.

The trees are given, so a pass of EM is linear in their nodes, and in the refinements of each node's rule.

References:
    Petrov, Barrett, Thibaux and Klein (2006). Learning accurate, compact, and interpretable tree annotation.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.kernels import kernel
from vlparse_core.neighborhoods.descriptions import WeightedTrees
from vlparse_core.structure.constituent import UNLABELLED, Constituent
from vlparse_core.structure.grammar import BINARISED, LEXICAL, START, START_NAME, UNARY, UNSEEN_NAME, Grammar, sum_equal

NO_NODE = 0


class PackedTreebank(NamedTuple):
    """Binarised trees in which equal subtrees are one node, so n-best lists and repeated phrases cost little.

    Children precede their parents. Each tree has a root node, the parser's probability as its prior, and the number of
    its description.
    """

    nodes: Int[np.ndarray, "node 3"]  # A rule of the grammar that was read off, and the left and right nodes.
    roots: Int[np.ndarray, " tree"]
    priors: Float[np.ndarray, " tree"]
    descriptions: Int[np.ndarray, " tree"]


def binarised(tree: Constituent) -> Constituent:
    """The tree in binary form, with a phrase's children after the first under @X.

    A chain of phrases becomes one, as S+VP, so unary rules end in tags.
    """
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


def read_off_grammar(treebank: Iterable[WeightedTrees]) -> tuple[Grammar, PackedTreebank]:
    """The grammar of the trees' own labels, with each tree counted by its probability, and the trees packed."""
    symbols = {(START_NAME, "start"): 0}
    words = {UNSEEN_NAME: 0}
    rules: dict[tuple[int, int, int], int] = {}
    nodes = {(-1, NO_NODE, NO_NODE): NO_NODE}
    counts: dict[int, float] = defaultdict(float)

    def add(tree: Constituent, kind: str, prior: float) -> tuple[int, int]:
        """Count the tree's rules, and return its symbol and its node."""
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
    return grammar, PackedTreebank(np.array(list(nodes)), *map(np.array, zip(*trees, strict=True)))


class ExpectedCounts(NamedTuple):
    """The result of an E step. At a node, a symbol's inside score times its outside score is its expected count."""

    log_likelihood: float
    counts: Float[np.ndarray, " rule"]
    inside: Float[np.ndarray, "node refinement"]
    outside: Float[np.ndarray, "node refinement"]


@dataclass(frozen=True)
class RefinedGrammar:
    """A grammar whose symbols and rules refine those read off a treebank.

    A rule's or a symbol's origin is the unsplit one that it refines, and both arrays of origins are sorted.
    """

    grammar: Grammar
    treebank: PackedTreebank
    rule_origins: Int[np.ndarray, " rule"]
    symbol_origins: Int[np.ndarray, " symbol"]

    @classmethod
    def unsplit(cls, grammar: Grammar, treebank: PackedTreebank) -> "RefinedGrammar":
        return cls(grammar, treebank, np.arange(len(grammar.rules)), np.arange(len(grammar.categories)))

    @cached_property
    def refinement_numbers(self) -> Int[np.ndarray, " symbol"]:
        """Each symbol's number among the refinements of its category."""
        return np.arange(len(self.symbol_origins)) - np.searchsorted(self.symbol_origins, self.symbol_origins)

    def rebuilt(
        self, sources: Int[np.ndarray, " symbol"], rules: Int[np.ndarray, "rule 4"], counts: Float[np.ndarray, " rule"]
    ) -> "RefinedGrammar":
        """The grammar of these rules over new symbols, each of which comes from the old one in `sources`.

        A rule's first column is its origin.
        """
        rules, counts = sum_equal(rules, counts)
        categories = tuple(self.grammar.categories[source] for source in sources)
        grammar = Grammar(categories, self.grammar.words, rules[:, 1:], counts)
        return RefinedGrammar(grammar, self.treebank, rules[:, 0], self.symbol_origins[sources])

    def expectation(self, counts: Float[np.ndarray, " rule"]) -> ExpectedCounts:
        """The E step, under the probabilities that `counts` give.

        A description's likelihood is Σ prior(tree) P(tree).
        """
        parents = self.grammar.rules[:, 0]
        probabilities = counts / np.maximum(np.bincount(parents, counts), 1e-300)[parents]
        nodes, roots, priors, descriptions = self.treebank
        inside, sums, log_scales = _inside(nodes, *self._kernel_rules, probabilities, self.refinement_numbers.max() + 1)
        scores = log_scales[roots] + np.log(priors)
        likelihoods = np.logaddexp.reduceat(scores, np.flatnonzero(np.diff(descriptions, prepend=-1)))
        outside = np.zeros_like(inside)
        np.add.at(outside[:, START], roots, np.exp(scores - likelihoods[descriptions]))
        expected = _outside(nodes, *self._kernel_rules, probabilities, inside, sums, outside)
        return ExpectedCounts(likelihoods.sum(), expected, inside, outside)

    def after_em(self, iterations: int, floor: float, on_step: Callable[[], object] = lambda: None) -> "RefinedGrammar":
        """The grammar after EM, without the rules that are then expected fewer than `floor` times."""
        counts = self.grammar.counts
        for _ in range(iterations):
            on_step()
            counts = self.expectation(counts).counts
        kept = counts >= floor
        grammar = replace(self.grammar, rules=self.grammar.rules[kept], counts=counts[kept])
        return replace(self, grammar=grammar, rule_origins=self.rule_origins[kept])

    @cached_property
    def _kernel_rules(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each unsplit rule's refinements start, and the rules with their symbols as refinement numbers."""
        rules = self.grammar.rules_with_symbols(self.refinement_numbers).clip(0)
        rules[self.grammar.is_lexical, 1] = 0
        starts = np.searchsorted(self.rule_origins, np.arange(self.treebank.nodes[:, 0].max() + 2))
        return starts, rules.astype(np.uint16)


@kernel
def _inside(
    nodes: np.ndarray, starts: np.ndarray, rules: np.ndarray, probabilities: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The inside scores of each node divided by their sum, those sums, and their logs added up over each subtree."""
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
    """The constants of a round of split and merge."""

    merged: float = 0.5  # The share of a round's splits that is undone.
    noise: float = 0.4  # With the usual 0.01, EM on a few sentences stays on the saddle point.
    after_split: int = 60  # Iterations of EM.
    after_merge: int = 20
    floor: float = 1e-30  # A rule that is expected less often counts as absent.


def split_merge_rounds(
    treebank: Iterable[WeightedTrees],
    seed: int,
    schedule: Schedule = Schedule(),
    on_step: Callable[[], object] = lambda: None,
) -> Iterator[Grammar]:
    """Yield the grammar after 0, 1, 2 … rounds, without end. `on_step` is called before each pass of EM."""
    rng = np.random.default_rng(seed)
    refined = RefinedGrammar.unsplit(*read_off_grammar(treebank)).after_em(schedule.after_merge // 4, schedule.floor)
    while True:
        yield refined.grammar.with_rules(refined.grammar.rules, refined.grammar.counts)
        refined = split(refined, schedule.noise, rng).after_em(schedule.after_split, schedule.floor, on_step)
        refined = merge(refined, schedule.merged).after_em(schedule.after_merge, schedule.floor, on_step)


def split(refined: RefinedGrammar, noise: float, rng: np.random.Generator) -> RefinedGrammar:
    """Split each symbol X but the start into 2X - 1 and 2X. The noise moves EM off the saddle point."""
    grammar = refined.grammar
    symbols = np.arange(len(grammar.categories))
    rules, counts = np.column_stack([refined.rule_origins, grammar.rules_with_symbols(2 * symbols)]), grammar.counts
    for column in (1, 2, 3):
        is_split = (rules[:, column] > START) & ((column != 2) | (rules[:, 3] != LEXICAL))
        halves = rules[is_split]
        halves[:, column] -= 1
        counts = counts / (1 + is_split)
        rules, counts = np.concatenate([rules, halves]), np.concatenate([counts, counts[is_split]])
    return refined.rebuilt(symbols.repeat(2)[1:], rules, counts * rng.uniform(1 - noise, 1 + noise, len(counts)))


def merge(refined: RefinedGrammar, share: float) -> RefinedGrammar:
    """Undo that share of the last splits: those whose loss lowers the likelihood least."""
    losses = merge_losses(refined)
    is_kept = np.ones(len(refined.symbol_origins), bool)
    is_kept[2 + 2 * np.argsort(losses, kind="stable")[: int(share * len(losses))]] = False
    rules = np.column_stack([refined.rule_origins, refined.grammar.rules_with_symbols(is_kept.cumsum() - 1)])
    return refined.rebuilt(np.flatnonzero(is_kept), rules, refined.grammar.counts)


def merge_losses(refined: RefinedGrammar) -> Float[np.ndarray, " split"]:
    """The log likelihood lost by undoing each split at one node at a time, summed over the nodes."""
    grammar = refined.grammar
    _, _, inside, outside = refined.expectation(grammar.counts)
    occurrences = (inside * outside).sum(1)
    origins = _node_origins(refined)
    losses = []
    for first in range(1, len(grammar.categories), 2):
        nodes = np.flatnonzero((origins == refined.symbol_origins[first]) & (occurrences > 0))
        halves = (nodes, slice(refined.refinement_numbers[first], refined.refinement_numbers[first] + 2))
        shares = grammar.totals[first : first + 2] / max(grammar.totals[first : first + 2].sum(), 1e-300)
        # joined: inside = Σ share inside, outside = Σ outside
        change = inside[halves] @ shares * outside[halves].sum(1) - (inside[halves] * outside[halves]).sum(1)
        losses.append(-occurrences[nodes] @ np.log(np.maximum(1 + change / occurrences[nodes], 1e-300)))
    return np.array(losses)


def _node_origins(refined: RefinedGrammar) -> Int[np.ndarray, " node"]:
    """The unsplit symbol at each node, or -1 where its rule has gone."""
    rules = refined.treebank.nodes[:, 0]
    parents = np.full(rules.max() + 2, -1)
    parents[refined.rule_origins] = refined.symbol_origins[refined.grammar.rules[:, 0]]
    return parents[rules]
