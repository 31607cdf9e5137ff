"""Files of sentences, each read or written in the format that its name gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats import jsonl
from vlparse_core.formats.conll import stated_sentences, write_conll
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.stated_parse import StatedParse, all_or_nothing, despite_faults
from vlparse_core.formats.text import read_text
from vlparse_core.formats.vlparse_json import stated_gold, write_vlparse_json
from vlparse_core.structure import Failure, JointParse, Pair, Scene

_OBJECT_OF_OBJECTS = re.compile(r'\{\s*"[^"]*"\s*:\s*\{')


def _is_conll(path: Path) -> bool:
    return path.suffix.lower().startswith(".conll")


def is_vlparse_json(path: Path) -> bool:
    """JSON Lines may be named .json too. A line of those is a whole object, and not all of its values are objects."""
    if path.suffix.lower() != ".json" or not _OBJECT_OF_OBJECTS.match(text := read_text(path).lstrip()):
        return False
    try:
        return all(isinstance(value, dict) for value in jsonl.parse_record(text.partition("\n")[0]).values())
    except VlparseError:
        return True


def read_parses(path: Path) -> list[JointParse | Failure]:
    return list(each_parse(path))


def each_parse(path: Path) -> Iterator[JointParse | Failure]:
    return all_or_nothing(_stated(path))


def each_usable_parse(
    path: Path, problems: list[str], cycles: list[str] | None = None
) -> Iterator[JointParse | Failure]:
    return despite_faults(_stated(path), problems, cycles)


def _stated(path: Path) -> Iterator[StatedParse]:
    if is_vlparse_json(path):
        return stated_gold(path)
    return stated_sentences(path) if _is_conll(path) else jsonl.stated_parses(path)


def each_pair(path: Path) -> Iterator[Pair | Failure]:
    """From CoNLL come the ids and tokens alone: its tags and heads are what the parse will be scored against."""
    if is_vlparse_json(path):
        raise VlparseError(f"{path} is a vlparse.json, which has no photos. Make a dataset of it with `vlparse data`.")
    if _is_conll(path):
        trees = each_usable_parse(path, [], cycles=[])
        return (Pair(tree.id, tokens=tree.tokens) if isinstance(tree, JointParse) else tree for tree in trees)
    return jsonl.each_pair(path)


def with_photo_anchored(parse: JointParse | Failure, path: Path) -> JointParse | Failure:
    """The file at `path` names photos from its own folder."""
    if isinstance(parse, Failure) or not parse.image:
        return parse
    return replace(parse, image=anchored(parse.image, path.parent))


def write_parses(
    path: Path, parses: Sequence[JointParse | Failure], scenes: Sequence[Scene] = (), *, suffix: str | None = None
) -> list[str]:
    """Returns a message for whatever the format cannot hold. Where `path` is a draft, give the final file's suffix."""
    match (path.suffix if suffix is None else suffix).lower():
        case ".jsonl":
            jsonl.write_parses(path, parses)
            return []
        case ".conllu":
            write_conll(path, _parsed(parses))
            return _left_out(parses, "CoNLL-U")
        case ".json":
            return _left_out(parses, "vlparse.json") + write_vlparse_json(path, _parsed(parses), scenes)
    raise VlparseError(
        "The output's name gives its format. End it in .jsonl, .conllu or, for vlparse.json, .json. "
        "`vlparse export --help` has a run's tables and pictures too."
    )


def _parsed(parses: Sequence[JointParse | Failure]) -> list[JointParse]:
    return [parse for parse in parses if isinstance(parse, JointParse) and parse.tokens]


def _left_out(parses: Sequence[JointParse | Failure], name: str) -> list[str]:
    return [
        f"{f'Sentence {number}' if parse.id is None else parse.id}: {name} cannot hold a caption that has no parse."
        for number, parse in enumerate(parses, 1)
        if isinstance(parse, Failure) or not parse.tokens
    ]
