"""The paper's method, from parsed descriptions to a pruned and smoothed grammar.

After the last round of split and merge, further symbols are joined, judged by the grammar's counts alone.
"""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from jaxtyping import Float
from scipy.special import xlogy

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.groundings import Parses, Source, parsed, words_of
from vlparse_core.neighborhoods.split_merge import refinements
from vlparse_core.structure.grammar import LEXICAL, START, Grammar
from vlparse_core.structure.neighborhood import MOST_DESCRIPTIONS, Induction, Neighborhood


def induce(sources: Sequence[Source], induction: Induction) -> Neighborhood:
    """A repeated description counts each time."""
    check_count(len(sources))
    (grammar,) = refined(parsed(sources, induction.n_best), [induction])
    if not len(grammar.rules):
        raise VlparseError(f"Pruning at t = {induction.t:g} leaves no sentence. Lower t.")
    return Neighborhood(grammar, tuple(map(words_of, sources)), induction)


def refined(treebank: Sequence[Parses], inductions: Sequence[Induction]) -> list[Grammar]:
    """For settings with one seed, which share their rounds. Smoothing comes last, so a pruned word counts as unseen."""
    rounds = list(islice(refinements(treebank, inductions[0].seed), 1 + max(one.rounds for one in inductions)))
    tidy = {number: without_idle_splits(rounds[number]) for number in {one.rounds for one in inductions}}
    return [
        (merge_across(tidy[one.rounds]) if one.across else tidy[one.rounds]).pruned(one.t).smoothed(one.k)
        for one in inductions
    ]


def check_count(descriptions: int) -> None:
    if not descriptions:
        raise VlparseError("There are no descriptions. Give at least one.")
    if descriptions > MOST_DESCRIPTIONS:
        raise VlparseError(
            f"There are {descriptions:,} descriptions of one grounding, and the limit is {MOST_DESCRIPTIONS}."
        )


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
