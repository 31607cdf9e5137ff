"""Penn Treebank brackets, read for their words and tags alone."""

import re
from pathlib import Path

from vlparse_core.formats.text import read_text

_LEAF = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)")
_TREE_START = re.compile(r"^(?=\()", re.MULTILINE)
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"**LL**": "(", "**RR**": ")"}
_NOT_WORDS = {"-NONE-", "CODE"}


def read_tagged(path: Path) -> list[list[tuple[str, str]]]:
    """The (token, tag) pairs of each tree, without traces and markup. A tree starts at a line's first column."""
    sentences = (
        [(_ESCAPES.get(token, token), tag) for tag, token in _LEAF.findall(tree) if tag not in _NOT_WORDS]
        for tree in _TREE_START.split(read_text(path))
    )
    return [sentence for sentence in sentences if sentence]
