"""A semantic neighborhood: the grammar of what can be said about one grounding."""

from dataclasses import dataclass

from vlparse_core.errors import VlparseError
from vlparse_core.progress import counted
from vlparse_core.structure.grammar import Grammar

MOST_ROUNDS = 6
MOST_PARSES = 16
MOST_DESCRIPTIONS = 500
LONGEST_DESCRIPTION = 100  # Words. A chart is cubic in them.

Words = tuple[str, ...]  # In lower case, without punctuation.


@dataclass(frozen=True)
class Induction:
    """The paper's S, k and t, and two of the extensions that it proposes."""

    rounds: int = 2
    k: float = 1
    t: float = 0
    seed: int = 0
    n_best: int = 1  # Parses of each description.
    across: bool = False  # Whether symbols merge across Treebank categories.

    def __post_init__(self) -> None:
        if not 0 <= self.rounds <= MOST_ROUNDS:
            raise VlparseError(f"S, the number of split-merge rounds, runs from 0 to {MOST_ROUNDS}.")
        if not 1 <= self.n_best <= MOST_PARSES:
            raise VlparseError(f"A description may have from 1 to {MOST_PARSES} parses.")
        if not (0 <= self.k < float("inf") and 0 <= self.t <= 1 and self.seed >= 0):
            raise VlparseError("k and the seed are 0 or more, and t is a probability, from 0 to 1.")


@dataclass(frozen=True)
class Neighborhood:
    grammar: Grammar
    descriptions: tuple[Words, ...]
    induction: Induction

    @property
    def summary(self) -> str:
        sizes = counted(len(self.grammar.categories), "symbol"), counted(len(self.grammar.rules), "rule")
        return f"{' and '.join(sizes)}, from {counted(len(self.descriptions), 'description')}."
