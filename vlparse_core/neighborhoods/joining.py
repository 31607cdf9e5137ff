"""Joining a finished grammar's symbols, judged by its counts alone."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float
from scipy.special import xlogy

from vlparse_core.structure.grammar import LEXICAL, START, Grammar

JOINED = "/"  # Between the categories of a merged symbol.
_NO_LOSS = 0.01  # EM leaves a little of the noise in a split that means nothing.

Pairs = Float[np.ndarray, "symbol symbol"]


def without_idle_splits(grammar: Grammar) -> Grammar:
    """Join a category's symbols that rewrite alike, or that stand in the same places. Probabilities hardly move.

    A round keeps half its splits even where fewer mean anything. The rest would clutter the grammar, and would thin out
    the counts that smoothing looks at.
    """
    return _joined(grammar, lambda one: np.minimum(_unlike(one, 0), _unlike(one, 1, 2)), _NO_LOSS, across=False)


def merge_across(grammar: Grammar, tolerance: float = 0.5) -> Grammar:
    """Join symbols of different Treebank categories, such as a VBZ and a VBD in the same places."""
    return _joined(grammar, merge_costs, tolerance, across=True)


def merge_costs(grammar: Grammar) -> Pairs:
    """The log likelihood that the expected counts lose if two symbols are joined. Exact unless a rule holds both."""
    return _unlike(grammar, 0, 1, 2)


def _joined(grammar: Grammar, costs_of: Callable[[Grammar], Pairs], tolerance: float, across: bool) -> Grammar:
    """Tags with tags and phrases with phrases, while that costs under `tolerance` nats a use of the rarer one."""
    while True:
        categories = [set(category.split(JOINED)) for category in grammar.categories]
        costs = costs_of(grammar) / np.minimum.outer(grammar.totals, grammar.totals)
        is_allowed = np.equal.outer(grammar.is_tag, grammar.is_tag)
        is_allowed &= np.equal.outer(*[np.unique(grammar.categories, return_inverse=True)[1]] * 2) != across
        is_cheap = np.triu((costs.clip(0) < tolerance) & is_allowed, 1)
        into, taken = np.arange(len(categories)), {START}
        for one, other in np.argwhere(is_cheap)[np.argsort(costs[is_cheap], kind="stable")].tolist():
            if not {one, other} & taken:
                into[other] = one
                categories[one] |= categories[other]
                taken |= {one, other}
        if len(taken) == 1:
            return grammar
        names = tuple(JOINED.join(sorted(category)) for category in categories)
        renamed = Grammar(names, grammar.words, grammar.renamed(into), grammar.counts)
        grammar = renamed.with_rules(renamed.rules, renamed.counts)


def _unlike(grammar: Grammar, *columns: int) -> Pairs:
    """What joining two symbols does to Σ c log c over symbols, less what it does to that sum over rules.

    Two rules' counts add up if they differ only in those symbols, in one of these columns.
    """
    costs = _gain(grammar.totals[:, None], grammar.totals)
    for column in columns:
        has_symbol = (grammar.rules[:, column] >= 0) & ((column != 1) | (grammar.rules[:, 2] != LEXICAL))
        rest = np.delete(grammar.rules[has_symbol], column, 1)
        order = np.lexsort(rest.T)
        rest, symbols, counts = rest[order], grammar.rules[has_symbol, column][order], grammar.counts[has_symbol][order]
        groups = np.diff(rest, axis=0, prepend=rest[:1]).any(1).cumsum()
        later = np.searchsorted(groups, groups, "right") - np.arange(len(groups)) - 1  # Rules after each in its group.
        first = np.arange(len(groups)).repeat(later)
        second = first + 1 + np.arange(len(first)) - (later.cumsum() - later)[first]
        for one, other in ((first, second), (second, first)):
            np.subtract.at(costs, (symbols[one], symbols[other]), _gain(counts[first], counts[second]))
    return costs


def _gain(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return xlogy(one + other, one + other) - xlogy(one, one) - xlogy(other, other)
