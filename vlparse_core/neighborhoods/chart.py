"""Inside, outside and Viterbi over a sentence's spans, with the latent symbols kept. O(words³ rules)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Float

from vlparse_core.kernels import kernel
from vlparse_core.neighborhoods.descriptions import tags_of
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import START, UNARY, UNSEEN, WORD_CLASSES, Grammar

LeafScores = Float[np.ndarray, "word symbol"]  # The weight of each word under each tag, and 0 under phrases.
RuleArrays = tuple[np.ndarray, ...]  # A parser's `unary` rules, followed by its `binary` ones.
UNSEEN_WORDS = 10_000  # So many share the mass for unseen words, or one would be likelier than a seen word.


class ChartParser:
    """Scores and parses sentences under one grammar. A sentence is given as its `LeafScores`.

    The rules are laid out for the kernels. `start` holds each symbol's probability at the root, `unary` is (phrases,
    tags, probabilities), and `binary` is (where each group starts, parents, right children, probabilities).
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        (parent, left, right), probabilities = grammar.rules.T, grammar.probabilities
        size = len(grammar.categories)
        self._tops, self._unary = np.flatnonzero(parent == START), np.flatnonzero((right == UNARY) & (parent != START))
        self.start = np.zeros(size)
        self.start[left[self._tops]] = probabilities[self._tops]
        self.unary = (parent[self._unary], left[self._unary], probabilities[self._unary])
        # A tag spans one word. So binary rules are grouped by left child, with those that end in a phrase first.
        binary = np.flatnonzero(right >= 0)
        groups = 2 * left[binary] + grammar.is_tag[right[binary]]
        self._binary = binary = binary[np.argsort(groups, kind="stable")]
        starts = np.searchsorted(np.sort(groups), np.arange(2 * size + 1)).astype(np.uint32)
        self.binary = (starts, parent[binary].astype(np.uint32), right[binary].astype(np.uint32), probabilities[binary])
        self.rule_arrays: RuleArrays = (*self.unary, *self.binary)

    @cached_property
    def lexicon(self) -> LeafScores:
        """P(word | tag) for every word of the grammar."""
        grammar = self.grammar
        tags, words, _ = grammar.rules[grammar.is_lexical].T
        lexicon = np.zeros((len(grammar.words), len(grammar.categories)))
        lexicon[words, tags] = grammar.probabilities[grammar.is_lexical]
        return lexicon

    def leaves(self, words: Sequence[str], tags: Sequence[str] | None = None) -> LeafScores:
        """P(word | tag) for each word of a sentence: its own, or if it is more, its share of the unseen words'.

        A word's class is that of its Penn tag in `tags`, or else of the tagger's.
        """
        grammar, unseen = self.grammar, self.lexicon[UNSEEN] / UNSEEN_WORDS
        is_new = np.array([word not in grammar.word_numbers for word in words], bool)[:, None]
        may_stand_in = is_new & ~(grammar.is_penn & grammar.has_classes)
        if grammar.has_classes and unseen[grammar.is_penn].any():
            for row, tag in enumerate(tags_of([tuple(words)])[0] if tags is None else tags):
                if tag in WORD_CLASSES:
                    may_stand_in[row] |= grammar.in_class[WORD_CLASSES[tag]]
        return np.maximum(self.seen_leaves(words), unseen * may_stand_in)

    def seen_leaves(self, words: Sequence[str]) -> LeafScores:
        """P(word | tag) without smoothing's help, and so 0 for a word that the grammar lacks."""
        numbers = np.array([self.grammar.word_numbers.get(word, UNSEEN) for word in words], int)
        return self.lexicon[numbers] * (numbers != UNSEEN)[:, None]

    def log_probability(self, leaves: LeafScores) -> float:
        """The log of the inside score, the sum over every derivation: -inf if there is none."""
        sums = leaves.sum(1, keepdims=True)
        if not len(leaves) or not sums.all():
            return -np.inf
        total = self.inside(leaves / sums)[0, -1] @ self.start
        return float(np.log(total) + np.log(sums).sum()) if total else -np.inf

    def inside(self, leaves: LeafScores) -> Float[np.ndarray, "start end symbol"]:
        return _inside(leaves, self.rule_arrays, False)

    def outside(self, leaves: LeafScores) -> LeafScores:
        """The derivative of the inside score by each leaf."""
        return _outside(self.inside(leaves), self.start, self.rule_arrays)[0]

    def expected_counts(self, leaves: LeafScores) -> tuple[LeafScores, Float[np.ndarray, " rule"]]:
        """The posterior of each word's tag, and the expected count of each rule above the tags.

        Both are 0 if the sentence has no parse.
        """
        leaves = leaves / np.maximum(leaves.sum(1, keepdims=True), 1e-300)
        chart, (phrases, tags, unary) = self.inside(leaves), self.unary
        by_leaf, by_rule = _outside(chart, self.start, self.rule_arrays)
        counts, tops = np.zeros(len(self.grammar.rules)), chart[0, -1] * self.start
        counts[self._tops] = tops[self.grammar.rules[self._tops, 1]]
        counts[self._unary] = (by_leaf[:, phrases] * leaves[:, tags]).sum(0) * unary
        counts[self._binary] = by_rule * self.binary[-1]
        return by_leaf * leaves / (tops.sum() or 1), counts / (tops.sum() or 1)

    def derivation(self, words: Sequence[str], leaves: LeafScores) -> Constituent | None:
        """The likeliest derivation, labelled with the symbols' names, or None if there is none."""
        scales = np.maximum(leaves.sum(1, keepdims=True), 1e-300)
        chart, grammar = _inside(leaves / scales, self.rule_arrays, True), self.grammar

        def below(symbol: int, start: int, end: int) -> Constituent:
            if grammar.is_tag[symbol]:
                return Constituent(grammar.names[symbol], word=words[start])
            own = (grammar.rules[:, 0] == symbol) & ((grammar.rules[:, 2] == UNARY) == (end - start == 1))
            (_, left, right), weights = grammar.rules[own].T, grammar.probabilities[own]
            if end - start == 1:
                children = [(left[np.argmax(weights * chart[start, end, left])], start, end)]
            else:
                scores = weights * chart[start, start + 1 : end][:, left] * chart[start + 1 : end, end][:, right]
                first, rule = divmod(int(scores.argmax()), len(weights))
                children = [(left[rule], start, start + first + 1), (right[rule], start + first + 1, end)]
            return Constituent(grammar.names[symbol], tuple(below(*child) for child in children))

        tops = chart[0, -1] * self.start
        return below(int(tops.argmax()), 0, len(words)) if tops.any() else None


@kernel
def _inside(leaves: np.ndarray, rules: RuleArrays, is_viterbi: bool) -> np.ndarray:
    """The inside chart, by start, end and symbol. With `is_viterbi`, the maximum takes the place of the sum."""
    phrases, tags, unary, starts, parents, rights, binary = rules
    length, symbols = leaves.shape
    chart = np.zeros((length + 1, length + 1, symbols))
    for i in range(length):
        cell = chart[i, i + 1]
        cell[:] = leaves[i]
        for rule in range(len(unary)):
            score = unary[rule] * leaves[i, tags[rule]]
            cell[phrases[rule]] = max(cell[phrases[rule]], score) if is_viterbi else cell[phrases[rule]] + score
    for width in range(2, length + 1):
        for i in range(length - width + 1):
            j = i + width
            cell = chart[i, j]
            # inside[i, j, A] = Σ P(A → B C) inside[i, k, B] inside[k, j, C]
            for k in range(i + 1, j):
                right = chart[k, j]
                for b in range(symbols):
                    left = chart[i, k, b]
                    if left > 0:
                        for rule in range(starts[2 * b], starts[2 * b + 1 + (k + 1 == j)]):
                            a, score = parents[rule], binary[rule] * left * right[rights[rule]]
                            cell[a] = max(cell[a], score) if is_viterbi else cell[a] + score
    return chart


@kernel
def _outside(chart: np.ndarray, start: np.ndarray, rules: RuleArrays) -> tuple[np.ndarray, np.ndarray]:
    """The derivatives of the sentence's inside score by each leaf's score, and by each binary rule's probability."""
    phrases, tags, unary, starts, parents, rights, binary = rules
    length, symbols = len(chart) - 1, len(start)
    outside, by_rule, by_leaf = np.zeros_like(chart), np.zeros(len(binary)), np.zeros((length, symbols))
    outside[0, length] = start
    for width in range(length, 1, -1):
        for i in range(length - width + 1):
            j = i + width
            above = outside[i, j]
            # outside[i, k, B] += outside[i, j, A] P(A → B C) inside[k, j, C], and likewise for C
            for k in range(i + 1, j):
                right, beside_right = chart[k, j], outside[k, j]
                for b in range(symbols):
                    left, beside_left = chart[i, k, b], 0.0
                    if left > 0:
                        for rule in range(starts[2 * b], starts[2 * b + 1 + (k + 1 == j)]):
                            a, c = parents[rule], rights[rule]
                            beside_left += above[a] * binary[rule] * right[c]
                            beside_right[c] += above[a] * binary[rule] * left
                            by_rule[rule] += above[a] * left * right[c]
                    outside[i, k, b] += beside_left
    for i in range(length):
        by_leaf[i] = outside[i, i + 1]
        for rule in range(len(unary)):
            by_leaf[i, tags[rule]] += outside[i, i + 1, phrases[rule]] * unary[rule]
    return by_leaf, by_rule
