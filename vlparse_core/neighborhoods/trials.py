"""The recognition task of the paper's section 3: each grounding's descriptions, and queries to accept or reject."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.reading import Source, parsed, words_of
from vlparse_core.structure.neighborhood import Words
from vlparse_core.structure.sentence import NOUN_TAGS

Groundings = Mapping[str, Sequence[Source]]
TRAINING_DESCRIPTIONS = 11  # The paper has 22,198 for 2,029 videos.
SHORTEST_SHUFFLED = 5


class Query(NamedTuple):
    grounding: str
    words: Words


class Trials(NamedTuple):
    training: Groundings
    true: list[Query]
    false: list[Query]  # Descriptions of other groundings.

    @property
    def queries(self) -> list[Query]:
        return self.true + self.false

    @property
    def labels(self) -> list[bool]:
        return [True] * len(self.true) + [False] * len(self.false)

    def without_repeats(self, seed: int) -> "Trials":
        """No true query repeats a training description word for word. There are still two for each false one."""
        seen = {Query(name, words_of(source)) for name, sources in self.training.items() for source in sources}
        true = [query for query in self.true if query not in seen]
        return Trials(self.training, true, random.Random(seed).sample(self.false, min(len(true) // 2, len(self.false))))


def draw_trials(groundings: Groundings, seed: int, training: int = TRAINING_DESCRIPTIONS) -> Trials:
    """Up to two thirds of a grounding's descriptions train. The others are queries, with a false one for every two."""
    chance = random.Random(seed)
    given, true = {}, []
    for name, sources in groundings.items():
        drawn = chance.sample(sources, len(sources))
        given[name] = drawn[: max(min(training, 2 * len(drawn) // 3), 1)]
        true += [Query(name, words_of(source)) for source in drawn[len(given[name]) :]]
    if len({query.grounding for query in true}) < 2:
        raise VlparseError("The task needs two or more groundings, each with two or more descriptions.")
    false = []
    for query in true[1::2]:
        while (other := chance.choice(true)).grounding == query.grounding:
            continue
        false.append(Query(query.grounding, other.words))
    return Trials(given, true, false)


def object_names(training: Groundings, seed: int, each: int = 10) -> list[Query]:
    """The bot of the paper's footnote 1: three to six nouns of a grounding's descriptions, drawn by frequency."""
    chance, queries = random.Random(seed), []
    for name, sources in training.items():
        nouns = [leaf.word for ((tree, _),) in parsed(sources) for leaf in tree.leaves() if leaf.label in NOUN_TAGS]
        for _ in range(each * bool(nouns)):
            queries.append(Query(name, tuple(dict.fromkeys(chance.sample(nouns, len(nouns))))[: chance.randint(3, 6)]))
    return queries


def shuffled(queries: Sequence[Query], seed: int) -> list[Query]:
    """Each query of five words or more, in another order."""
    chance, result = random.Random(seed), []
    for name, words in queries:
        if len(words) >= SHORTEST_SHUFFLED and len(set(words)) > 1:
            while (other := tuple(chance.sample(words, len(words)))) == words:
                continue
            result.append(Query(name, other))
    return result
