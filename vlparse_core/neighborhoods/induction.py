"""The paper's method, from parsed descriptions to a pruned and smoothed grammar."""

from collections.abc import Sequence
from itertools import islice

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.joining import merge_across, without_idle_splits
from vlparse_core.neighborhoods.reading import Source, parsed, words_of
from vlparse_core.neighborhoods.split_merge import refinements
from vlparse_core.neighborhoods.treebank import Parses
from vlparse_core.structure.grammar import Grammar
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
