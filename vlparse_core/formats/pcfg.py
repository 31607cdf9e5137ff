"""NLTK's notation for a PCFG, as `nltk.PCFG.fromstring` reads it."""

import re

import numpy as np

from vlparse_core.structure.grammar import BINARISED, LEXICAL, Grammar


def to_pcfg(grammar: Grammar) -> str:
    """The grammar as text, with a rule on each line and the start symbol's rules first."""
    names = _nonterminals(grammar)
    lines = []
    for rule in np.lexsort([-grammar.counts, grammar.rules[:, 0]]):
        parent, left, right = grammar.rules[rule]
        sides = [_terminal(grammar.words[left])] if right == LEXICAL else [names[n] for n in (left, right) if n >= 0]
        probability = np.format_float_positional(grammar.probabilities[rule], trim="0")  # It reads no exponent.
        lines.append(f"{names[parent]} -> {' '.join(sides)} [{probability}]\n")
    return "".join(lines)


def _nonterminals(grammar: Grammar) -> list[str]:
    """The symbols' names with only the marks that NLTK allows: @NP is REST-NP, S+VP is S^VP, and PRP$ is PRP_."""
    names: dict[str, None] = {}
    for name in grammar.names:
        name = re.sub(r"[^\w/^-]|^[\^-]", "_", name.replace(BINARISED, "REST-").replace("+", "^"))
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def _terminal(word: str) -> str:
    """The word in quotation marks. There is no escape, so a word with both kinds has its double ones curled."""
    return '"' + word.replace('"', "”") + '"' if "'" in word else f"'{word}'"
