"""The paper's method, from parsed descriptions to a pruned and smoothed grammar.

After the last round of split and merge, further symbols are joined, judged by the grammar's counts alone.
"""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from jaxtyping import Float
from scipy.special import xlogy

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.descriptions import TextOrTree, WeightedTrees, parse_descriptions, words_of
from vlparse_core.neighborhoods.split_merge import Schedule, split_merge_rounds
from vlparse_core.structure.grammar import (
    COMPLETE_EM,
    LEXICAL,
    MAX_DESCRIPTIONS,
    MERGED,
    START,
    Grammar,
    Induction,
    Neighborhood,
)

_IDLE_TOLERANCE = 0.01  # EM leaves a little of the noise in a split that means nothing.
_PairCosts = Float[np.ndarray, "symbol symbol"]


def induce(
    sources: Sequence[TextOrTree], induction: Induction, on_step: Callable[[], object] = lambda: None
) -> Neighborhood:
    """The neighborhood of one grounding's descriptions. A repeated description counts each time.

    `on_step` is called before each pass of EM, and may raise to end the work.
    """
    check_description_count(len(sources))
    induction = induction.stopping_at(COMPLETE_EM)
    (grammar,) = grammars_for(parse_descriptions(sources, induction.n_best), [induction], on_step)
    if not len(grammar.rules):
        raise VlparseError(f"Pruning at t = {induction.t:g} leaves no sentence. Lower t.")
    return Neighborhood(grammar, tuple(map(words_of, sources)), induction)


def grammars_for(
    treebank: Sequence[WeightedTrees], inductions: Sequence[Induction], on_step: Callable[[], object] = lambda: None
) -> list[Grammar]:
    """A grammar for each of several settings with one seed and one stopping of EM, which share their rounds.

    Smoothing comes last, so a pruned word counts as unseen.
    """
    iterations = inductions[0].iterations or COMPLETE_EM
    schedule = Schedule(after_split=iterations, after_merge=-(-iterations // 3))
    every_round = split_merge_rounds(treebank, inductions[0].seed, schedule, on_step)
    rounds = list(islice(every_round, 1 + max(one.rounds for one in inductions)))
    tidied = {number: without_idle_splits(rounds[number]) for number in {one.rounds for one in inductions}}
    return [
        (merge_across(tidied[one.rounds]) if one.across else tidied[one.rounds]).pruned(one.t).smoothed(one.k)
        for one in inductions
    ]


def check_description_count(descriptions: int) -> None:
    if not descriptions:
        raise VlparseError("There are no descriptions. Give at least one.")
    if descriptions > MAX_DESCRIPTIONS:
        raise VlparseError(
            f"There are {descriptions:,} descriptions of one grounding, and the limit is {MAX_DESCRIPTIONS}."
        )


def without_idle_splits(grammar: Grammar) -> Grammar:
    """Join a category's symbols that rewrite alike, or that stand in the same places. Probabilities hardly move.

    A round keeps half its splits even where fewer mean anything. The rest would clutter the grammar, and would thin out
    the counts that smoothing looks at.
    """
    return _join_pairs(grammar, _idle_costs, _IDLE_TOLERANCE, across=False)


def _idle_costs(grammar: Grammar) -> _PairCosts:
    return np.minimum(_joining_costs(grammar, 0), _joining_costs(grammar, 1, 2))


def merge_across(grammar: Grammar, tolerance: float = 0.5) -> Grammar:
    """Join symbols of different Treebank categories, such as a VBZ and a VBD in the same places."""
    return _join_pairs(grammar, merge_costs, tolerance, across=True)


def merge_costs(grammar: Grammar) -> _PairCosts:
    """The log likelihood that the expected counts lose if two symbols are joined. Exact unless a rule holds both."""
    return _joining_costs(grammar, 0, 1, 2)


def _join_pairs(grammar: Grammar, costs_of: Callable[[Grammar], _PairCosts], tolerance: float, across: bool) -> Grammar:
    """Join tags with tags and phrases with phrases, while that costs under `tolerance` nats a use of the rarer one."""
    while True:
        categories = [set(category.split(MERGED)) for category in grammar.categories]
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
        names = tuple(MERGED.join(sorted(category)) for category in categories)
        renamed = Grammar(names, grammar.words, grammar.rules_with_symbols(into), grammar.counts)
        grammar = renamed.with_rules(renamed.rules, renamed.counts)


def _joining_costs(grammar: Grammar, *columns: int) -> _PairCosts:
    """For each two symbols, what joining them adds to Σ c log c over symbols, less what it adds to that over rules.

    Two rules' counts add up if they differ only in those symbols, in one of these columns.
    """
    costs = _pooling_gain(grammar.totals[:, None], grammar.totals)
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
            np.subtract.at(costs, (symbols[one], symbols[other]), _pooling_gain(counts[first], counts[second]))
    return costs


def _pooling_gain(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What pooling two counts adds to Σ c log c."""
    return xlogy(one + other, one + other) - xlogy(one, one) - xlogy(other, other)
