"""EM for latent symbols on given trees. A pass is linear in the nodes, and in the refinements of each one's rule."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.kernels import kernel
from vlparse_core.neighborhoods.treebank import NO_NODE, Forest
from vlparse_core.structure.grammar import START, Grammar, summed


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
