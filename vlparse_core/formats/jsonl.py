"""`pairs.jsonl`, `parses.jsonl` and a dataset's scenes: one JSON object a line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.text import numbered_lines
from vlparse_core.structure import Failure, JointParse, NodeType, Pair, Scene

Record = dict[str, Any]
_Value = TypeVar("_Value")
_PAIR, _PARSE, _FAILURE = TypeAdapter(Pair), TypeAdapter(JointParse), TypeAdapter(Failure)
_SCENE = TypeAdapter(Scene)
_NODE_KEYS = {NodeType.OBJECT: ("box",), NodeType.ATTRIBUTE: ("of",), NodeType.RELATIONSHIP: ("subject", "object")}


def read_pairs(path: Path) -> list[Pair | Failure]:
    return list(each_pair(path))


def each_pair(path: Path) -> Iterator[Pair | Failure]:
    """One entry a line. A line that cannot be read becomes a failure, so that the others are kept."""
    for number, line in numbered_lines(path):
        record: Record = {}
        try:
            record = parse_record(line)
            pair = validated(_PAIR, record)
            yield replace(pair, image=anchored(pair.image, path.parent) if pair.image else None)
        except VlparseError as error:
            name = record.get("id")
            yield Failure(name if isinstance(name, str | int) else None, f"{path.name}, line {number}: {error}")


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    path.write_bytes(b"".join(_PAIR.dump_json(pair, exclude_none=True) + b"\n" for pair in pairs))


def read_parses(path: Path) -> list[JointParse | Failure]:
    return list(each_parse(path))


def each_parse(path: Path) -> Iterator[JointParse | Failure]:
    for number, line in numbered_lines(path):
        with located(f"{path}, line {number}"):
            parse = from_record(parse_record(line))
        yield parse


def write_parses(path: Path, parses: Iterable[JointParse | Failure]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(to_line(parse) + "\n" for parse in parses)


def read_scenes(path: Path) -> list[Scene]:
    scenes = []
    for number, line in numbered_lines(path):
        with located(f"{path}, line {number}"):
            scenes.append(validated(_SCENE, parse_record(line)))
    return scenes


def write_scenes(path: Path, scenes: Iterable[Scene]) -> None:
    path.write_bytes(b"".join(_SCENE.dump_json(scene) + b"\n" for scene in scenes))


def to_line(parse: JointParse | Failure) -> str:
    return json.dumps(to_record(parse))


def to_record(parse: JointParse | Failure) -> Record:
    if isinstance(parse, Failure):
        return {"id": parse.id, "error": parse.error}
    record = _PARSE.dump_python(parse, mode="json")
    record["scene_graph"] = [
        {key: node[key] for key in ("id", "type", "label", "tokens", "head", *_NODE_KEYS[node["type"]])}
        for node in record["scene_graph"]
    ]
    return {key: value for key, value in record.items() if value is not None or key == "id"}


def from_record(record: Record) -> JointParse | Failure:
    return to_parse(record) if record.get("error") is None else validated(_FAILURE, {"id": None, **record})


def to_parse(record: Record) -> JointParse:
    given = {key: value for key, value in record.items() if value is not None}
    if isinstance(given.get("tokens"), list):  # Gold for grounding alone has no heads.
        given.setdefault("heads", [None] * len(given["tokens"]))
    return validated(_PARSE, given)


def parse_record(line: str) -> Record:
    """One line's object, with its keys in lower case."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = str(error).replace("line 1 ", "")  # The caller names the file's line.
        raise VlparseError(f"This is not JSON. {cause}. Write one object a line.") from error
    return as_record(record)


def as_record(value: object) -> Record:
    if not isinstance(value, dict):
        raise VlparseError("This is JSON but not an object. Write one {…} a line, with no list around them.")
    return {key.strip().lower(): item for key, item in value.items()}


def validated(adapter: TypeAdapter[_Value], record: object) -> _Value:
    """The value, or the project's error with the key at fault."""
    try:
        return adapter.validate_python(record)
    except ValidationError as error:
        first = error.errors()[0]
        if cause := first.get("ctx", {}).get("error"):
            raise VlparseError(str(cause)) from error
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        raise VlparseError(f"`{key}`: {first['msg'].replace('tuple', 'list')}.") from error
