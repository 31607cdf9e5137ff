"""`pairs.jsonl`, `parses.jsonl` and a dataset's scenes: one JSON object a line or, when read, a JSON array too."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from vlparse_core.errors import SetupError, VlparseError, located
from vlparse_core.formats.factual import from_notation
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.json_stream import TOO_DEEP, BrokenRecord, record_texts
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.tree_files import tree_parse
from vlparse_core.formats.triples import checked_triples, graph_of
from vlparse_core.structure import Box, Failure, JointParse, Node, NodeType, Pair, Reattachment, Scene
from vlparse_core.structure.box import check_corners
from vlparse_core.structure.parse import check_reattachments
from vlparse_core.structure.probability import clipped_if_near
from vlparse_core.structure.sentence import check_caption
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.sentences import split_text

Record = dict[str, Any]
_Value = TypeVar("_Value")
_AUTHORS_KEYS = {"coco_id", "obj", "rel", "txt2sg"}
_SHARES = ("score", "support", "cost")
_NODE_KEYS = {NodeType.OBJECT: ("box",), NodeType.ATTRIBUTE: ("of",), NodeType.RELATIONSHIP: ("subject", "object")}


def adapter_of(kind: type[_Value]) -> TypeAdapter[_Value]:
    """The pydantic adapter that validates and dumps a dataclass.

    A bound on length makes pydantic decode each text, and so refuse a lone surrogate, which UTF-8 cannot hold.
    """
    optional: Any = kind | None  # A bare dataclass takes no config.
    return TypeAdapter(optional, config=ConfigDict(str_min_length=0))


_PAIR, _PARSE, _FAILURE, _SCENE = adapter_of(Pair), adapter_of(JointParse), adapter_of(Failure), adapter_of(Scene)
_BOXES, _REATTACHMENTS = adapter_of(tuple[Box, ...]), adapter_of(tuple[Reattachment, ...])
_NODES = adapter_of(tuple[Node, ...])


def numbered_records(path: Path) -> Iterator[tuple[int, str]]:
    """Each record's first line, from 1, and its text for `parse_record`, which refuses a bad one.

    The file holds a record a line, an array of records, or indented records one after another. In an array on one
    line, records share their number.
    """
    for count, (number, text) in enumerate(record_texts(path)):
        if not count and "txt2sg" in text:
            record: Record = {}
            with suppress(VlparseError):
                record = parse_record(text)
            refuse_authors_layout(path, record)
        yield number, text


def outside_records(read: Callable[[Path], Iterable[object]], path: Path) -> Iterator[tuple[int, str]]:
    """The dicts that an installed package's reader yields, numbered from 1 and as JSON, like a file's records.

    Arrays become lists, and paths strings. A `ValueError` is how such a reader refuses a file.
    """
    try:
        for number, record in enumerate(in_view(read(path)), 1):
            yield number, json.dumps(record, default=as_plain)
    except SetupError:
        raise
    except ValueError as error:
        raise VlparseError(f"Cannot read {path}: {error}") from error


def as_plain(value: object) -> object:
    """An array or a tensor as lists, and anything else that JSON has no type for as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def refuse_authors_layout(path: Path, record: object) -> None:
    """Refuse a record in the layout of the paper's `eval.py`, which is not the schema that its authors published."""
    if isinstance(record, dict) and "txt2sg" in record and len(_AUTHORS_KEYS.intersection(record)) > 1:
        raise VlparseError(
            f"{path} has the layout that the VLParse authors' eval.py reads, a list of {{coco_id, obj, rel, txt2sg}}, "
            "which vlparse does not read. It reads the published schema of vlparse.json, which maps each photo's id "
            "to its `image`, `box`, `relationship` and `sentence`. Give a file in that schema, or write the "
            "sentences as parses.jsonl or CoNLL-U."
        )


def read_pairs(path: Path) -> list[Pair | Failure]:
    return list(each_pair(path))


def each_pair(path: Path) -> Iterator[Pair | Failure]:
    """The pair of each record. A record that cannot be read becomes a failure, so that the others are kept."""
    for number, line in numbered_records(path):
        record: Record = {}
        try:
            record = parse_record(line)
            pair = validated(_PAIR, record)
            yield replace(pair, image=anchored(pair.image, path.parent) if pair.image else None)
        except VlparseError as error:
            yield _failure(record, f"{path.name}, line {number}: {error}")


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    with path.open("wb") as file:
        file.writelines(_PAIR.dump_json(pair, exclude_none=True) + b"\n" for pair in pairs)


def raw_parses(
    path: Path, records: Callable[[Path], Iterator[tuple[int, str]]] = numbered_records, unit: str = "line"
) -> Iterator[RawParse]:
    """Each record's parse, with its fault if it has one. `unit` is what the numbers of the `records` count."""
    for number, line in records(path):
        record: Record = {}
        parse, fault = None, ""
        try:
            parse = from_record(record := parse_record(line))
            check_tree(parse.heads if isinstance(parse, JointParse) else ())
        except VlparseError as error:
            fault = f"{path}, {unit} {number}: {error}"
        yield RawParse(parse or _failure(record, fault), fault)


def write_parses(path: Path, parses: Iterable[JointParse | Failure]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(to_line(parse) + "\n" for parse in parses)


def each_scene(path: Path) -> Iterator[Scene]:
    for number, line in numbered_records(path):
        with located(f"{path}, line {number}"):
            scene = validated(_SCENE, parse_record(line))
        yield scene


def write_scenes(path: Path, scenes: Iterable[Scene]) -> None:
    with path.open("wb") as file:
        file.writelines(_SCENE.dump_json(scene) + b"\n" for scene in scenes)


def to_line(parse: JointParse | Failure) -> str:
    """The parse as a line of `parses.jsonl`, without the line's end."""
    return json.dumps(to_record(parse))


def to_record(parse: JointParse | Failure) -> Record:
    """The parse as an object of `parses.jsonl`, without the keys that it has no value for.

    A parser's output, which has posteriors, keeps `score` and each node's `support` even as null. So does any parse
    that has one of them.
    """
    if isinstance(parse, Failure):
        return {"id": parse.id, "error": parse.error}
    record = _PARSE.dump_python(parse, mode="json")
    keeps_nulls = bool(parse.head_posteriors) or parse.has_support or parse.score is not None
    record["scene_graph"] = [
        {key: node[key] for key in ("id", "type", "label", "tokens", "head", *_NODE_KEYS[node["type"]])}
        | ({"negated": True} if node["negated"] else {})
        | ({"support": node["support"]} if keeps_nulls else {})
        | {key: node[key] for key in ("cost", "instances", "triple") if node[key] is not None}
        for node in record["scene_graph"]
    ]
    if parse.brackets:
        record["brackets"] = [list(one[:2] if one.label is None else one) for one in parse.brackets]
    always = ("id", "score") if keeps_nulls else ("id",)
    return {key: value for key, value in record.items() if value is not None or key in always}


def from_record(record: Record) -> JointParse | Failure:
    """The parse in an object of `parses.jsonl`, or the failure if that has an `error`."""
    if record.get("arc_scores") is not None and record.get("heads") is None:
        raise VlparseError("`arc_scores` are not a tree yet. Decode them with `vlparse import`, and use its run.")
    return to_parse(record) if record.get("error") is None else validated(_FAILURE, {"id": None, **record})


def to_parse(record: Record) -> JointParse:
    """The parse in an object of `parses.jsonl`, whose `heads` may be left out.

    Other systems use `score`, `support` and the like in their own senses, so a value unlike ours is passed over.
    """
    given = {key: value for key, value in _in_our_sense(record).items() if value is not None}
    if isinstance(given.get("brackets"), str):
        tree = tree_parse(given["brackets"])
        given = {"tokens": list(tree.tokens), "tags": tree.tags} | given | {"brackets": tree.brackets}
        if not isinstance(given["tokens"], list) or len(given["tokens"]) != len(tree.tokens):
            raise VlparseError(f"The tree in `brackets` has {len(tree.tokens)} words. Give one for each of `tokens`.")
    if "triples" in given or isinstance(given.get("scene_graph"), str):
        return _with_triples(given)
    if isinstance(given.get("tokens"), list):  # Gold for grounding alone has no heads.
        given.setdefault("heads", [None] * len(given["tokens"]))
    if isinstance(given.get("scene_graph"), list):
        nodes = [_in_our_sense(node) if isinstance(node, dict) else node for node in given["scene_graph"]]
        given["scene_graph"] = _with_ids_alike(nodes)
    parse = validated(_PARSE, given)
    is_sparse = parse.sentences and parse.head_posteriors  # Made again, its many zeros take a quarter of the room.
    return parse.with_sentence_posteriors(parse.sentence_posteriors) if is_sparse else parse


def _with_triples(record: Record) -> JointParse:
    """The parse of a record whose graph is `triples`, or a text in FACTUAL's notation. Its caption may be a text."""
    graph = record.get("scene_graph")
    rest = {key: value for key, value in record.items() if key != "triples"}
    if "tokens" not in rest:
        if not isinstance(text := rest.get("text", rest.get("caption")), str):
            raise VlparseError("Give the caption of these triples, as `text` or `tokens`.")
        tokens, sentences = split_text(text)
        check_caption(tokens, sentences)
        rest |= {"tokens": list(tokens), "sentences": sentences}
    if graph and isinstance(graph, list):  # Nodes say more than their triples.
        return to_parse(rest)
    stated = record.get("triples", graph)
    triples = from_notation(stated) if isinstance(stated, str) else checked_triples(stated)
    parse = to_parse(rest | {"scene_graph": None})
    nodes = validated(_NODES, [vars(node) for node in graph_of(triples, parse.tokens)])
    return replace(parse, scene_graph=with_aligned_boxes(nodes, parse))


def with_aligned_boxes(nodes: Iterable[Node], parse: JointParse) -> tuple[Node, ...]:
    """The nodes, in which an object that has no box takes that of its head word."""

    def boxed(node: Node) -> Node:
        boxes = parse.alignment(node.head).boxes
        return (
            replace(node, box=boxes[0]) if node.type == NodeType.OBJECT and not node.box and len(boxes) == 1 else node
        )

    return tuple(map(boxed, nodes))


def _in_our_sense(record: Record) -> Record:
    """A parse's or a node's keys, less those whose values cannot mean what ours do."""
    foreign = [key for key in _SHARES if (value := record.get(key)) is not None and not _is_share(value)]
    if outside := {key: float(clipped_if_near(record[key])) for key in foreign if isinstance(record[key], float)}:
        record, foreign = record | outside, [key for key in foreign if not _is_share(outside.get(key))]
    if record.get("instances") is not None and not _has_instances(record):
        foreign.append("instances")
    if type(record.get("triple", 0)) is not int:
        foreign.append("triple")
    if record.get("reattachments") is not None and not _has_reattachments(record):
        foreign.append("reattachments")
    return {key: value for key, value in record.items() if key not in foreign} if foreign else record


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _has_instances(node: Record) -> bool:
    try:
        check_corners(boxes := validated(_BOXES, node["instances"]))
    except VlparseError:
        return False
    return bool(boxes) and str(node.get("type")).strip().lower() == NodeType.OBJECT


def _has_reattachments(record: Record) -> bool:
    try:
        check_reattachments(moves := validated(_REATTACHMENTS, record["reattachments"]), len(record["tokens"]))
    except (VlparseError, KeyError, TypeError):
        return False
    return bool(moves)


def _with_ids_alike(nodes: list[Any]) -> list[Any]:
    """The nodes, with each reference spelt as its node's id is.

    One may say "3" for the id 3, or the other way round.
    """
    ids = [node["id"] for node in nodes if isinstance(node, dict) and isinstance(node.get("id"), str | int)]
    spelt: dict[object, object] = {str(name): name for name in ids} | {name: name for name in ids}

    def named(node: Record) -> Record:
        names = ((key, node[key]) for key in ("of", "subject", "object") if isinstance(node.get(key), str | int))
        return {key: spelt.get(name, spelt.get(str(name), name)) for key, name in names}

    return [node | named(node) if isinstance(node, dict) else node for node in nodes]


def _failure(record: Record, fault: str) -> Failure:
    """The failure that stands for a bad record, with the record's id if that much can be read."""
    try:
        return validated(_FAILURE, {"id": record.get("id"), "error": fault})
    except VlparseError:
        return Failure(None, fault)


def parse_record(line: str) -> Record:
    """One record's object, with its keys in lower case."""
    if isinstance(line, BrokenRecord):
        raise VlparseError(line.cause)
    try:
        record = json.loads(line)
    except RecursionError as error:
        raise VlparseError(TOO_DEEP) from error
    except ValueError as error:
        cause = str(error).replace("line 1 ", "")  # The caller names the file's line.
        hint = " CoNLL needs a name that ends in .conllu." * ("\t" in line or line.startswith("# "))
        raise VlparseError(f"This is not JSON. {cause}. Write one object a line.{hint}") from error
    return as_record(record)


def as_record(value: object) -> Record:
    """The value with its keys in lower case. It must be a JSON object."""
    if not isinstance(value, dict):
        raise VlparseError("This is JSON but not an object. Write each record as {…}, one a line or all in one list.")
    return {key.strip().lower(): item for key, item in value.items()}


def validated(adapter: TypeAdapter[_Value], record: object) -> _Value:
    """The record as the adapter's type. A fault raises the project's error, with the key at fault."""
    try:
        return adapter.validate_python(record)
    except RecursionError as error:
        raise VlparseError(TOO_DEEP) from error
    except ValidationError as error:
        first = error.errors()[0]
        if cause := first.get("ctx", {}).get("error"):
            raise VlparseError(str(cause)) from error
        parts = (part for part in first["loc"] if part not in ("str", "constrained-str"))  # Branches of a union.
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
        if first["type"] == "string_unicode":
            raise VlparseError(f"`{key}` holds half of an emoji or other character. Remove it.") from error
        raise VlparseError(f"`{key}`: {first['msg'].replace('tuple', 'list')}.") from error
