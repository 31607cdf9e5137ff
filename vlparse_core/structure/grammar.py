"""A probabilistic context-free grammar over latent symbols, held as the fractional counts of its rules.

A semantic neighborhood is such a grammar, of what can be said about one grounding.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int

from vlparse_core.errors import VlparseError
from vlparse_core.progress import counted
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PENN_TAGS, VERB_TAGS

START, START_NAME = 0, "ROOT"  # The first symbol. It rewrites as one phrase.
UNSEEN, UNSEEN_NAME = 0, "<unseen>"  # The first word. It stands for any that the grammar lacks.
UNARY, LEXICAL = -1, -2  # In place of a right child. A lexical rule's left child is a word.
BINARISED = "@"  # Marks a category that binarisation made: the rest of a phrase.
MERGED = "/"  # Between the categories of a merged symbol.
# Smoothing lets a word stand in for another of its class. Other tags, such as a preposition's, keep to their own words.
WORD_CLASSES = {
    **dict.fromkeys((*NOUN_TAGS, *ADJECTIVE_TAGS, "PRP"), "nominal"),
    **dict.fromkeys(VERB_TAGS, "verb"),
    **dict.fromkeys(ADVERB_TAGS, "adverb"),
    **dict.fromkeys(("DT", "PDT", "PRP$", "CD"), "determiner"),
}


@dataclass(frozen=True, eq=False)
class Grammar:
    """A PCFG in which each symbol is a tag, which rewrites as a word, or a phrase, as two symbols or one tag.

    If it `has_classes`, a tag's mass for unseen words goes to any word of the tag's class. Otherwise, and under a tag
    that is not Penn's, it goes to any word that the whole grammar lacks.
    """

    categories: tuple[str, ...]  # The Treebank label that each symbol refines.
    words: tuple[str, ...]
    rules: Int[np.ndarray, "rule 3"]  # Parent, left and right.
    counts: Float[np.ndarray, " rule"]
    has_classes: bool = False

    @cached_property
    def totals(self) -> Float[np.ndarray, " symbol"]:
        """The summed counts of each symbol's rules."""
        return np.bincount(self.rules[:, 0], self.counts, len(self.categories))

    @cached_property
    def probabilities(self) -> Float[np.ndarray, " rule"]:
        return self.counts / self.totals[self.rules[:, 0]]

    @cached_property
    def is_lexical(self) -> Bool[np.ndarray, " rule"]:
        return self.rules[:, 2] == LEXICAL

    @cached_property
    def is_tag(self) -> Bool[np.ndarray, " symbol"]:
        return np.isin(np.arange(len(self.categories)), self.rules[self.is_lexical, 0])

    @cached_property
    def in_class(self) -> dict[str, Bool[np.ndarray, " symbol"]]:
        """For each class of words, whether each symbol is a tag of that class."""
        classes = [set(map(WORD_CLASSES.get, category.split(MERGED))) for category in self.categories]
        return {name: self.is_tag & [name in own for own in classes] for name in set(WORD_CLASSES.values())}

    @cached_property
    def is_penn(self) -> Bool[np.ndarray, " symbol"]:
        """Whether each symbol is a tag that the tagger knows."""
        return self.is_tag & [PENN_TAGS.issuperset(category.split(MERGED)) for category in self.categories]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A unique name for each symbol: NP_0 and NP_1, or NP alone where the category has one symbol."""
        sizes, seen, names = Counter(self.categories), Counter[str](), []
        for category in self.categories:
            names.append(f"{category}_{seen[category]}" if sizes[category] > 1 else category)
            seen[category] += 1
        return tuple(names)

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words) if number != UNSEEN}

    def right_side(self, rule: int) -> tuple[str, ...]:
        """The names of a rule's children, or its word."""
        _, left, right = self.rules[rule]
        return (self.words[left],) if right == LEXICAL else tuple(self.names[one] for one in (left, right) if one >= 0)

    def with_rules(self, rules: Int[np.ndarray, "rule 3"], counts: Float[np.ndarray, " rule"]) -> "Grammar":
        """The grammar of these rules, with equal ones summed.

        Symbols and words that no sentence can use are dropped, with their rules.
        """
        rules, counts = sum_equal(rules, counts)
        rules, counts = rules[counts > 0], counts[counts > 0]
        useful = _is_useful(rules, len(self.categories))
        rules, counts = rules[useful], counts[useful]
        is_lexical = rules[:, 2] == LEXICAL
        symbols, words = np.union1d(rules[:, 0], [START]), np.union1d(rules[is_lexical, 1], [UNSEEN])
        renumbered = np.where(rules < 0, rules, np.searchsorted(symbols, rules))
        renumbered[is_lexical, 1] = np.searchsorted(words, rules[is_lexical, 1])
        categories = tuple(self.categories[symbol] for symbol in symbols)
        return Grammar(categories, tuple(self.words[word] for word in words), renumbered, counts, self.has_classes)

    def rules_with_symbols(self, into: Int[np.ndarray, " symbol"]) -> Int[np.ndarray, "rule 3"]:
        """The rules, with each symbol s replaced by `into[s]`."""
        is_symbol = self.rules >= 0
        is_symbol[:, 1] = ~self.is_lexical
        rules = self.rules.copy()
        rules[is_symbol] = into[rules[is_symbol]]
        return rules

    def pruned(self, t: float) -> "Grammar":
        """The grammar without its rules of a probability below t. The others share out their mass."""
        return self.with_rules(self.rules, self.counts * (self.probabilities >= t))

    def smoothed(self, k: float, share: float = 0.5) -> "Grammar":
        """The grammar in which a word counted under k times at a tag gives `share` of that to unseen words.

        Those are the other words of the tag's class, so a Penn tag that is of no class gives nothing.
        """
        is_open = ~self.is_penn | np.any(list(self.in_class.values()), 0)
        is_rare = self.is_lexical & (self.counts < k * (1 - 1e-9))  # A count of 1 may be a rounding error short.
        is_rare &= is_open[self.rules[:, 0]]
        unseen = self.rules[is_rare] * [1, 0, 1] + [0, UNSEEN, 0]
        counts = np.concatenate([self.counts * (1 - share * is_rare), self.counts[is_rare] * share])
        return replace(self, has_classes=True).with_rules(np.concatenate([self.rules, unseen]), counts)

    def with_counts(self, counts: Float[np.ndarray, " rule"]) -> "Grammar":
        return replace(self, counts=counts)


def sum_equal(rules: Int[np.ndarray, "rule _"], counts: Float[np.ndarray, " rule"]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, sorted, each with the sum of its counts."""
    order = np.lexsort(rules.T[::-1])
    is_first = np.ones(len(rules), bool)
    is_first[1:] = np.diff(rules[order], axis=0).any(1)
    return rules[order[is_first]], np.bincount(is_first.cumsum() - 1, counts[order]).astype(float)


def _is_useful(rules: Int[np.ndarray, "rule 3"], symbols: int) -> Bool[np.ndarray, " rule"]:
    """Whether each rule ends in words, and is reached from the start symbol through such rules."""
    none = symbols
    parent, right = rules[:, 0], np.where(rules[:, 2] < 0, none, rules[:, 2])
    left = np.where(rules[:, 2] == LEXICAL, none, rules[:, 1])
    ends, reached = np.arange(symbols + 1) == none, np.arange(symbols + 1) == START
    while not ends[parent[ending := ends[left] & ends[right]]].all():
        ends[parent[ending]] = True
    while not (reached[left] & reached[right])[used := ending & reached[parent]].all():
        reached[left[used]] = reached[right[used]] = True
    return used


MAX_ROUNDS = 6
MAX_PARSES = 16
MAX_ITERATIONS = 200
COMPLETE_EM = 60  # After so many iterations the latent symbols are sharp, which makes a grammar good to read.
EARLY_EM = 4  # So few leave the rules that new descriptions need. It was chosen on MSVD's videos 1101 to 1200.
MAX_DESCRIPTIONS = 500
MAX_DESCRIPTION_WORDS = 100  # A chart takes time cubic in the length.

Words = tuple[str, ...]  # A sentence in lower case, without punctuation.


@dataclass(frozen=True)
class Induction:
    """The settings of grammar induction: the paper's S, k and t, and two of the extensions that it proposes.

    S is `rounds` of split and merge, k the count below which words are smoothed, and t the probability below which
    rules are pruned. `iterations` of EM follow each split, and a third as many each merge. Left open, they are
    `COMPLETE_EM` for a grammar to read and `EARLY_EM` for recognition.

    Its repr identifies unfinished training of the background.
    """

    rounds: int = 2
    k: float = 1
    t: float = 0
    seed: int = 0
    n_best: int = 1  # Parses of each description.
    across: bool = False  # Whether symbols merge across Treebank categories.
    iterations: int | None = field(default=None, repr=False)

    def stopping_at(self, iterations: int) -> "Induction":
        """The settings with so many iterations, unless they name their own."""
        return replace(self, iterations=self.iterations or iterations)

    def __post_init__(self) -> None:
        if self.iterations is not None and not 1 <= self.iterations <= MAX_ITERATIONS:
            raise VlparseError(f"EM may run for 1 to {MAX_ITERATIONS} iterations.")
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
