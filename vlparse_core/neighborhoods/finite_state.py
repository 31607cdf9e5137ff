"""A weighted automaton that approximates a grammar, and matches in time linear in the sentence.

Read from left to right, a derivation keeps a stack of the symbols still to come. The automaton's state is the top of
that stack. When a phrase ends, the symbol beneath is drawn from those that lie beneath it on average. So it accepts
every sentence of the grammar and perhaps more, and its probabilities still sum to 1.

References:
    Nederhof (2000). Practical experiments with regular approximation of context-free languages.
"""

import numpy as np
from jaxtyping import Float
from scipy import sparse

from vlparse_core.kernels import kernel
from vlparse_core.neighborhoods.chart import ChartParser, LeafScores, RuleArrays

_MAX_DEPTH = 40  # Symbols are counted down to this depth, so that a grammar that may never end has finite counts.


class Automaton:
    """The finite-state approximation of a parser's grammar. It scores sentences as the parser does."""

    def __init__(self, parser: ChartParser) -> None:
        self._parser = parser
        starts, parents, rights, probabilities = parser.binary
        size = len(parser.start)
        lefts = np.arange(2 * size).repeat(np.diff(starts)) // 2

        def table(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Float[np.ndarray, "symbol symbol"]:
            return sparse.coo_array((weights, (rows, columns)), (size, size)).toarray()

        # opens[C, A]: how often A starts where C does, on C's leftmost path.
        self._opens = _closure(to_left := table(parents, lefts, probabilities))
        to_right = table(parents, rights, probabilities)
        uses = reached = parser.start
        for _ in range(_MAX_DEPTH):
            reached = reached @ to_left + reached @ to_right
            uses = uses + reached
        # beneath[X, D]: how often D is next to come while X is read. The last column is the end of the sentence.
        at_top = np.column_stack([np.zeros((size, size)), parser.start])
        as_left = np.pad(table(lefts, rights, uses[parents] * probabilities), ((0, 0), (0, 1)))
        beneath = _closure(to_right).T @ (as_left + at_top)  # A right child inherits it from its parent.
        waiting = at_top + sparse.csr_array(to_right.T) @ beneath
        self._follows = waiting / np.maximum(waiting.sum(1, keepdims=True), 1e-300)

    def log_probability(self, leaves: LeafScores) -> float:
        parser = self._parser
        return float(_forward(leaves, parser.start, self._opens, self._follows, parser.rule_arrays))


def _closure(step: Float[np.ndarray, "symbol symbol"]) -> Float[np.ndarray, "symbol symbol"]:
    """The sum of all powers of the matrix. Transposed, the elimination swaps no rows, and so keeps zeros exact."""
    return np.ascontiguousarray(np.linalg.inv(np.eye(len(step)) - step.T).T)


@kernel
def _forward(leaves: np.ndarray, start: np.ndarray, opens: np.ndarray, follows: np.ndarray, rules: RuleArrays) -> float:
    """The sentence's log probability by the forward algorithm. The last state is the end of the sentence."""
    phrases, tags, unary, starts, parents, rights, binary = rules
    size, log_scale = len(start), 0.0
    state = np.append(start, 0.0)
    for leaf in leaves:
        word = leaf.copy()  # Each symbol's probability of being this word alone.
        for rule in range(len(unary)):
            word[phrases[rule]] += unary[rule] * leaf[tags[rule]]
        opened, following = np.zeros(size), np.zeros(size + 1)
        for c in np.flatnonzero(state[:size]):
            for a in range(size):
                opened[a] += state[c] * opens[c, a]
            if word[c] > 0:  # The word is all of C.
                for d in range(size + 1):
                    following[d] += state[c] * word[c] * follows[c, d]
        for b in np.flatnonzero(word):  # Or it is the B of a rule A → B C, and C comes next.
            for rule in range(starts[2 * b], starts[2 * b + 2]):
                following[rights[rule]] += opened[parents[rule]] * binary[rule] * word[b]
        total = following.sum()
        if total == 0:
            return -np.inf
        state, log_scale = following / total, log_scale + np.log(total)
    return log_scale + np.log(state[size]) if state[size] > 0 else -np.inf
