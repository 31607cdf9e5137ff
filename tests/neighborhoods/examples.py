"""The paper's figures, random treebanks, and a grammar's sentences by enumeration."""

from collections import defaultdict
from functools import cache

from hypothesis import strategies as st

from vlparse_core.formats.brackets import from_brackets
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import LEXICAL, START, UNARY

FIGURE_1_TEXT = """
(S (NP (DT the) (NN man)) (VP (VBZ plays) (NP (DT the) (NN piano))))
(S (NP (DT the) (NN guy)) (VP (VBZ plays) (NP (DT the) (NN keyboard))))
"""
FIGURE_1 = from_brackets(FIGURE_1_TEXT)
FIGURE_2 = [
    "A cat pops a bunch of little balloons that are on the groung.",
    "A dog attacks a bunch of balloons.",
    "A dog is biting balloons and popping them.",
    "A dog is playing balloons.",
    "A dog is playing with balloons.",
    "A dog is playing with balls.",
    "A dog is popping balloons with its teeth.",
    "A dog is popping balloons.",
    "A dog is popping balloons.",
    "A dog plays with a bunch of balloons.",
    "A small dog is attacking balloons.",
    "The dog enjoyed popping balloons.",
    "The dog popped the balloons.",
]

_leaves = st.builds(Constituent, st.sampled_from(["NN", "VB"]), st.just(()), st.sampled_from("abc"))
trees = st.recursive(
    _leaves,
    lambda below: st.builds(
        Constituent, st.sampled_from(["NP", "VP"]), st.lists(below, min_size=1, max_size=3).map(tuple)
    ),
    max_leaves=5,
)
treebanks = st.lists(trees, min_size=1, max_size=5)


def said(sentence):
    return tuple(sentence.split())


def enumerated(grammar, longest, add=lambda one, other: one + other):
    """Every sentence of up to `longest` words with its probability, by rewriting from the top down."""
    rules = defaultdict(list)
    for (parent, left, right), probability in zip(grammar.rules.tolist(), grammar.probabilities, strict=True):
        rules[parent].append((left, right, probability))

    @cache
    def sentences(symbol, length):
        found = defaultdict(float)
        for left, right, probability in rules[symbol]:
            if right == LEXICAL:
                ways = [((grammar.words[left],), 1)] * (length == 1)
            elif right == UNARY:
                ways = sentences(left, length).items()
            else:
                ways = [
                    (first + rest, p * q)
                    for split in range(1, length)
                    for first, p in sentences(left, split).items()
                    for rest, q in sentences(right, length - split).items()
                ]
            for words, below in ways:
                found[words] = add(found[words], probability * below)
        return found

    return {words: p for length in range(1, longest + 1) for words, p in sentences(START, length).items()}
