"""A grammar's likeliest sentences, each with its probability summed over all derivations.

The best derivations do not give them, since latent symbols spread a sentence over many. So this is A* over prefixes.
The rest of a sentence of a given length is wildcards, which weigh under each tag what its likeliest word does. The
inside score of that is a bound on every completion, and exact once no wildcard is left.
"""

import heapq
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from vlparse_core.errors import VlparseError
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.descriptions import words_of
from vlparse_core.progress import counted
from vlparse_core.structure.grammar import UNSEEN, Grammar

MAX_YIELD_WORDS, MAX_YIELDS = 40, 1_000
_WORK_BUDGET = 4e8  # In rule applications: about half a second.
_GREEDY_BUDGET = 8e9  # What greedy completions may take after that.
_WORK_PER_PREFIX = 4e4  # The overhead of extending a prefix, beyond its chart.


class Yield(NamedTuple):
    """A sentence of a grammar, with its probability summed over all derivations."""

    words: tuple[str, ...]
    probability: float
    is_proven: bool  # Whether no unlisted sentence can be likelier.


class Yields(list[Yield]):
    """The sentences that a search found. It `is_stopped` if its work ran out before it had as many as were wanted."""

    is_stopped = False


def allowed_words(grammar: Grammar, only: str, without: str) -> set[str]:
    """The words that a search may use.

    `only` and `without` are as typed, with spaces or commas between the words, and an empty `only` allows all.
    """
    wanted, unwanted = ({word for part in text.split() for word in words_of(part)} for text in (only, without))
    return (wanted or set(grammar.words)) - unwanted


def best_yields(
    parser: ChartParser,
    k: int,
    lengths: range = range(1, MAX_YIELD_WORDS + 1),
    vocabulary: Collection[str] | None = None,
    work: float = _WORK_BUDGET,
    greedy_work: float = _GREEDY_BUDGET,
    on_step: Callable[[], object] = lambda: None,
) -> Yields:
    """The k likeliest sentences, best first.

    Once `work` is spent, each further one completes the best prefix greedily, and the search stops when `greedy_work`
    is spent too. `on_step` is called before each chart, and may raise to end the search.
    """
    if not lengths:
        raise VlparseError(f"The shortest length, {lengths.start}, is above the longest, {lengths.stop - 1}.")
    if not (1 <= k <= MAX_YIELDS and 1 <= lengths.start < lengths.stop <= MAX_YIELD_WORDS + 1):
        raise VlparseError(f"Ask for 1 to {MAX_YIELDS:,} sentences, with lengths from 1 up to {MAX_YIELD_WORDS} words.")
    words = parser.grammar.words
    allowed = [number for number, word in enumerate(words) if vocabulary is None or word in vocabulary]
    allowed = [number for number in allowed if number != UNSEEN]
    if not allowed:
        return Yields()
    lexicon = parser.lexicon[allowed]
    wildcard = len(lexicon)
    lexicon = np.vstack([lexicon, lexicon.max(0)])
    bounds = parser.inside(lexicon[[wildcard] * max(lengths)])[0] @ parser.start
    queue: list[tuple[float, int, tuple[int, ...]]] = [(-bounds[length], length, ()) for length in lengths]
    queue = sorted(entry for entry in queue if entry[0] < 0)
    found: list[Yield] = []
    is_stopped = False
    while queue and len(found) < k and not is_stopped:
        bound, missing, prefix = heapq.heappop(queue)
        while missing:
            on_step()
            if is_stopped := work < -greedy_work:
                heapq.heappush(queue, (bound, missing, prefix))
                break
            leaves = lexicon[[*prefix, *[wildcard] * missing]]
            work -= _WORK_PER_PREFIX + len(leaves) ** 3 / 6 * len(parser.grammar.rules)
            scores = lexicon[:wildcard] @ parser.outside(leaves)[len(prefix)]
            likeliest = np.argsort(-scores, kind="stable")[: None if missing > 1 else k]
            entries = [(-scores[word], missing - 1, (*prefix, word)) for word in likeliest.tolist() if scores[word]]
            if not entries:  # The bound was about to underflow.
                break
            for entry in entries[1:]:
                heapq.heappush(queue, entry)
            bound, missing, prefix = heapq.heappushpop(queue, entries[0]) if work > 0 else entries[0]
        else:
            found.append(Yield(tuple(words[allowed[word]] for word in prefix), float(-bound), True))
    best_unlisted = float(-queue[0][0]) if queue else 0
    proven = (one._replace(is_proven=one.probability >= best_unlisted * (1 - 1e-9)) for one in found)
    yields = Yields(sorted(proven, key=lambda one: -one.probability))
    yields.is_stopped = is_stopped
    return yields


def search_remark(found: Sequence[Yield]) -> str:
    """A warning for the user if the search found nothing or was cut short, and otherwise ""."""
    proven = sum(one.is_proven for one in found)
    missing = f"from number {proven + 1} on, likelier sentences may be missing."
    if isinstance(found, Yields) and found.is_stopped:
        stopped = f"The search reached its limit of work after {counted(len(found), 'sentence')}"
        mend = "Shorter sentences or fewer allowed words take less."
        return f"{stopped}, and {missing} {mend}" if proven < len(found) else f"{stopped}. {mend}"
    if not found:
        return "The grammar has no sentence within these limits on length and words."
    return f"The search was cut short: {missing}" if proven < len(found) else ""
