"""Files of sentences, each read or written in the format that its name gives."""

from collections.abc import Sequence
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats import jsonl
from vlparse_core.formats.conll import read_conll, write_conll
from vlparse_core.structure import Failure, JointParse, Pair, Scene


def _is_conll(path: Path) -> bool:
    return path.suffix.lower().startswith(".conll")


def read_parses(path: Path) -> list[JointParse | Failure]:
    return [*read_conll(path)] if _is_conll(path) else jsonl.read_parses(path)


def read_pairs(path: Path) -> list[Pair | Failure]:
    """From CoNLL come the ids and tokens alone: its tags and heads are what the parse will be scored against."""
    return (
        [Pair(tree.id, tokens=tree.tokens) for tree in read_conll(path)] if _is_conll(path) else jsonl.read_pairs(path)
    )


def write_parses(
    path: Path, parses: Sequence[JointParse | Failure], scenes: Sequence[Scene] = (), *, suffix: str | None = None
) -> list[str]:
    """Returns a message for whatever the format cannot hold. Where `path` is a draft, give the final file's suffix."""
    match (path.suffix if suffix is None else suffix).lower():
        case ".jsonl":
            jsonl.write_parses(path, parses)
            return []
        case ".conllu":
            return write_conll(path, parses)
    raise VlparseError("The output's name gives its format. End it in .jsonl, .conllu or, for vlparse.json, .json.")
