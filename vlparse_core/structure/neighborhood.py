"""A semantic neighborhood: the grammar of what can be said about one grounding."""

from dataclasses import dataclass

from vlparse_core.errors import VlparseError
from vlparse_core.progress import counted
from vlparse_core.structure.grammar import Grammar

MAX_ROUNDS = 6
MAX_PARSES = 16
MAX_DESCRIPTIONS = 500
MAX_DESCRIPTION_WORDS = 100  # A chart takes time cubic in the length.

Words = tuple[str, ...]  # A sentence in lower case, without punctuation.


@dataclass(frozen=True)
class Induction:
    """The settings of grammar induction: the paper's S, k and t, and two of the extensions that it proposes.

    S is `rounds` of split and merge, k the count below which words are smoothed, and t the probability below which
    rules are pruned. Its repr identifies unfinished training of the background.
    """

    rounds: int = 2
    k: float = 1
    t: float = 0
    seed: int = 0
    n_best: int = 1  # Parses of each description.
    across: bool = False  # Whether symbols merge across Treebank categories.

    def __post_init__(self) -> None:
        if not 0 <= self.rounds <= MAX_ROUNDS:
            raise VlparseError(f"S, the number of split-merge rounds, runs from 0 to {MAX_ROUNDS}.")
        if not 1 <= self.n_best <= MAX_PARSES:
            raise VlparseError(f"A description may have from 1 to {MAX_PARSES} parses.")
        if not (0 <= self.k < float("inf") and 0 <= self.t <= 1 and self.seed >= 0):
            raise VlparseError("k and the seed are 0 or more, and t is a probability, from 0 to 1.")


@dataclass(frozen=True)
class Neighborhood:
    """A grammar, with the descriptions and the settings that it was induced from."""

    grammar: Grammar
    descriptions: tuple[Words, ...]
    induction: Induction

    @property
    def summary(self) -> str:
        sizes = counted(len(self.grammar.categories), "symbol"), counted(len(self.grammar.rules), "rule")
        return f"{' and '.join(sizes)}, from {counted(len(self.descriptions), 'description')}."
