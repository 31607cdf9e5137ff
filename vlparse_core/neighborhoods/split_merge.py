"""Rounds of split, EM and merge: section 2.1 of the paper.

References:
    Petrov, Barrett, Thibaux and Klein (2006). Learning accurate, compact, and interpretable tree annotation.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.neighborhoods.em import Refined
from vlparse_core.neighborhoods.treebank import Parses, read_off
from vlparse_core.structure.grammar import LEXICAL, START, Grammar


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
