"""Files of sentences, each read in the format that its name gives."""

from pathlib import Path

from vlparse_core.formats import jsonl
from vlparse_core.formats.conll import read_conll
from vlparse_core.structure import Failure, JointParse, Pair


def _is_conll(path: Path) -> bool:
    return path.suffix.lower().startswith(".conll")


def read_parses(path: Path) -> list[JointParse | Failure]:
    return [*read_conll(path)] if _is_conll(path) else jsonl.read_parses(path)


def read_pairs(path: Path) -> list[Pair | Failure]:
    """From CoNLL come the ids and tokens alone: its tags and heads are what the parse will be scored against."""
    return (
        [Pair(tree.id, tokens=tree.tokens) for tree in read_conll(path)] if _is_conll(path) else jsonl.read_pairs(path)
    )
