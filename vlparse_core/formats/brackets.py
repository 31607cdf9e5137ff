"""Penn Treebank brackets.

NLTK's reader does not serve: it takes the word `\\` before a bracket for an escape, and names no line.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.text import read_text
from vlparse_core.structure.constituent import UNLABELLED, Constituent

DEEPEST = 150
_LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)")
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|([^\s()]+)")
_TREE_START = re.compile(r"^(?=\()", re.MULTILINE)
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ESCAPES |= {"**LL**": "(", "**RR**": ")", "**LP**": "(", "**RP**": ")"}
NOT_WORDS = {"-NONE-", "CODE"}
WRAPPERS = {"", "ROOT", "TOP", "S1"}


def unescape(token: str) -> str:
    """The bracket that a token such as -LRB- stands for, or else the token itself."""
    return ESCAPES.get(token, token)


def read_tagged(path: Path) -> list[list[tuple[str, str]]]:
    """The (token, tag) pairs of each tree, however its brackets balance. A tree starts at a line's first column."""
    sentences = (
        [(unescape(token), tag) for tag, token in _LEAF.findall(tree) if tag not in NOT_WORDS]
        for tree in _TREE_START.split(read_text(path))
    )
    return [sentence for sentence in sentences if sentence]


def read_trees(path: Path, problems: list[str]) -> list[Constituent]:
    """Each tree that has words. A malformed one goes into `problems`, with its line."""
    trees: list[Constituent] = []
    for number, text in bracketed_parts(read_text(path)):
        with noted(problems), located(f"{path.name}, line {number}"):
            trees += from_brackets(text)
    return trees


def bracketed_parts(text: str) -> Iterator[tuple[int, str]]:
    """The text cut into stretches of whole trees, each with the number of its first line.

    Where the text's brackets do not balance, one in the first column starts afresh, so a bad tree spoils no other.
    """
    is_balanced = text.count("(") == text.count(")")
    pieces, depth, first = [], 0, 1
    for piece in _TREE_START.split(text):
        pieces.append(piece)
        depth += piece.count("(") - piece.count(")")
        if not is_balanced or depth <= 0:
            if (part := "".join(pieces)).strip():
                yield first, part
            pieces, depth, first = [], 0, first + part.count("\n")
    if (part := "".join(pieces)).strip():
        yield first, part


def from_brackets(text: str) -> list[Constituent]:
    """The trees in a text, without traces, markup, function tags, indices and the root's wrapper.

    Labels are put in capitals.
    """
    trees: list[Constituent] = []
    stack: list[tuple[str, list[Constituent]]] = [("", trees)]
    for piece in _PIECE.finditer(text):
        tag, word, label, closing, stray = piece.groups("")
        if stray:
            raise VlparseError(f"{stray[:40]!r} stands outside a (TAG word) pair. Give each word its own tag.")
        if closing:
            if len(stack) == 1:
                raise VlparseError("The tree closes more brackets than it opens.")
            label, children = stack.pop()
            if label in WRAPPERS and len(children) == 1 and children[0].children:
                stack[-1][1].extend(children)
            elif children:
                stack[-1][1].append(Constituent(UNLABELLED if label in WRAPPERS else label, tuple(children)))
        elif not word:
            stack.append((category(label), []))
            if len(stack) > DEEPEST + 1:
                raise VlparseError(f"The tree is over {DEEPEST} brackets deep, which is the limit.")
        elif tag.upper() not in NOT_WORDS:
            stack[-1][1].append(Constituent(category(tag), word=unescape(word)))
    if len(stack) > 1:
        raise VlparseError("The tree opens more brackets than it closes.")
    return trees


def to_brackets(tree: Constituent) -> str:
    """The tree on one line, with round brackets in words escaped."""
    inside = " ".join(map(to_brackets, tree.children)) or tree.word.replace("(", "-LRB-").replace(")", "-RRB-")
    return f"({tree.label} {inside})"


def category(label: str) -> str:
    """A label without its function tags and index: NP-SBJ-1 is an NP, and -LRB- is itself."""
    return (label if label.startswith("-") else re.split(r"(?<=.)[-=|]", label)[0]).upper()
