"""Files of parses, each in the registered format that its suffix names, or else in the one that its start shows."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats import jsonl
from vlparse_core.formats.conll import raw_sentences, write_conll
from vlparse_core.formats.graph_table import holds_graphs, raw_graphs
from vlparse_core.formats.parse_formats import PARSE_FORMATS
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.raw import RawParse, lenient_parses, strict_parses
from vlparse_core.formats.text import leading_lines
from vlparse_core.formats.tree_files import holds_trees, raw_trees, write_trees
from vlparse_core.formats.vc_pcfg import LINES_SEEN, holds_span_lists, raw_span_lists
from vlparse_core.formats.vlparse_json import maps_photos, raw_gold, write_vlparse_json
from vlparse_core.structure import Failure, JointParse, Pair, Scene


@dataclass(frozen=True)
class ParseFormat:
    """How one kind of file of parses is read and written. `title` is what messages call it.

    `write` may return a message for whatever it left out. It is given failures only if the format `holds_failures`,
    and the photos' scenes, after the parses, only if it `holds_scenes`. `records` is an installed package's reader.
    """

    title: str
    read: Callable[[Path], Iterator[RawParse]]
    write: Callable[..., list[str] | None] | None = None
    holds_failures: bool = False
    holds_scenes: bool = False
    records: Callable[[Path], Iterator[tuple[int, str]]] | None = None
    read_gold: Callable[[Path], Iterator[RawParse]] | None = None  # Where a file holds predictions beside their gold.


JSON_LINES = ParseFormat("parses.jsonl", jsonl.raw_parses, jsonl.write_parses, holds_failures=True)
CONLL = ParseFormat("CoNLL-U", raw_sentences, write_conll)
VLPARSE_JSON = ParseFormat("vlparse.json", raw_gold, write_vlparse_json, holds_scenes=True)
TREES = ParseFormat("a file of trees", raw_trees, write_trees)
GRAPH_TABLE = ParseFormat("a table of scene graphs", raw_graphs)
VC_PCFG = ParseFormat("VC-PCFG's file", raw_span_lists, read_gold=partial(raw_span_lists, as_gold=True))
_TREE_SUFFIXES = ("mrg", "ptb")


def format_named(suffix: str) -> ParseFormat | None:
    """The format that is registered for a suffix such as ".conllu", if any is."""
    if (name := suffix.lower().removeprefix(".")) not in PARSE_FORMATS:
        return TREES if name in _TREE_SUFFIXES else None
    return found if isinstance(found := PARSE_FORMATS[name], ParseFormat) else _outside_format(name, found)


def format_of(path: Path) -> ParseFormat:
    """The format in which a file is read. Trees, tables of scene graphs and VC-PCFG's lines may have any suffix.

    An unknown suffix otherwise means JSON Lines, unless it starts as CoNLL's do.
    """
    found = format_named(path.suffix) or (CONLL if path.suffix.lower().startswith(".conll") else JSON_LINES)
    if path.is_file() and not found.records and (lines := leading_lines(path, LINES_SEEN)):  # A pipe cannot be tried.
        if holds_span_lists(lines):
            found = VC_PCFG
        elif lines[0].lstrip().startswith(("{", "[")):
            found = JSON_LINES if found is TREES else found
        elif holds_graphs(lines) or (
            path.suffix.lower() == ".csv" and not holds_trees(lines) and "\t" not in lines[-1]
        ):
            found = GRAPH_TABLE
        elif holds_trees(lines):
            found = TREES
    # JSON Lines and arrays may be named .json too, so the content decides.
    return JSON_LINES if found is VLPARSE_JSON and not (path.is_file() and maps_photos(path)) else found


def _outside_format(name: str, plugin: Any) -> ParseFormat:
    """An installed package's `read` and `write`, which know parses only as dicts."""

    def function(called: str) -> Any:
        if not hasattr(plugin, called):
            raise VlparseError(f"The format of .{name} files has no `{called}`. Choose another, such as .jsonl.")
        return getattr(plugin, called)

    def records(path: Path) -> Iterator[tuple[int, str]]:
        return jsonl.outside_records(function("read"), path)

    def write(path: Path, parses: Iterable[JointParse]) -> None:
        try:
            function("write")(path, map(jsonl.to_record, parses))
        except VlparseError:
            raise
        except ValueError as error:
            raise VlparseError(f"Cannot write these parses as .{name}: {error}") from error

    read = partial(jsonl.raw_parses, records=records, unit="sentence")
    return ParseFormat(f"a .{name} file", read, write, records=records)


def each_parse(path: Path) -> Iterator[JointParse | Failure]:
    """The file's sentences. One that cannot be read is an error."""
    return strict_parses(format_of(path).read(path))


def each_usable_parse(
    path: Path, problems: list[str], cycles: list[str] | None = None
) -> Iterator[JointParse | Failure]:
    """The file's sentences, as `lenient_parses` gives them. A file that has none is refused.

    With `cycles` they are predictions, and otherwise gold.
    """
    found = format_of(path)
    read = found.read_gold if found.read_gold and cycles is None else found.read
    parses = lenient_parses(read(path), problems, cycles)
    if (first := next(parses, None)) is None:
        raise VlparseError(f"{path} holds no sentence. Check the step that wrote it, or give another file.")
    yield first
    yield from parses


def each_pair(path: Path) -> Iterator[Pair | Failure]:
    """The captions to parse in a file. CoNLL gives only ids, tokens and sentences, and an outside format photos too.

    Their tags and heads are left out, since those are what the parse will be scored against.
    """
    if (found := format_of(path)) is JSON_LINES:
        return jsonl.each_pair(path)
    if found is VLPARSE_JSON:
        raise VlparseError(f"{path} is a vlparse.json, which has no photos. Make a dataset of it with `vlparse data`.")

    def pair(tree: JointParse) -> Pair:
        image = anchored(tree.image, path.parent) if tree.image and found is not CONLL else None
        return replace(tree.as_pair(), image=image)

    trees = lenient_parses(found.read(path), [], cycles=[])
    return (pair(tree) if isinstance(tree, JointParse) else tree for tree in trees)


def with_photo_anchored(parse: JointParse | Failure, path: Path) -> JointParse | Failure:
    """The parse with an absolute path to its photo, which the file at `path` names from its own folder."""
    if isinstance(parse, Failure) or not parse.image:
        return parse
    return replace(parse, image=anchored(parse.image, path.parent))


def with_photos_named_from(
    folder: Path, parses: Iterable[JointParse | Failure], path: Path
) -> Iterator[JointParse | Failure]:
    """The parses of the file at `path`, for a file in `folder`: a relative path is changed to lead to the same photo.

    A name that leads to no file stays, since it may be meant for a join with a dataset.
    """
    home, folder = path.parent.resolve(), folder.resolve()
    for parse in parses:
        if home != folder and isinstance(parse, JointParse) and parse.image and not Path(parse.image).is_absolute():
            photo = anchored(parse.image, home)
            if os.path.isfile(photo):  # noqa: PTH113 (`Path.is_file` raises at a name that is too long.)
                parse = replace(parse, image=Path(os.path.relpath(photo, folder)).as_posix())
        yield parse


def write_parses(
    path: Path,
    parses: Iterable[JointParse | Failure],
    scenes: Iterable[Scene] = (),
    *,
    suffix: str | None = None,
    written_as: ParseFormat | None = None,
) -> list[str]:
    """Write parses in the format that the suffix names, and return a message for whatever that cannot hold.

    Where `path` is a draft, give the final file's suffix, or the format as `written_as`. It is an error if the format
    can hold none of them.
    """
    found = written_as or format_named(path.suffix if suffix is None else suffix)
    if not (found and found.write):
        others = ", ".join(f".{name}" for name in PARSE_FORMATS if name not in ("json", "trees"))
        raise VlparseError(
            f"The output's name gives its format. End it in {others} or, for vlparse.json, .json. "
            "Brackets alone go to .trees. `vlparse export --help` has a run's tables and pictures too."
        )
    left_out: list[str] = []
    held = parses if found.holds_failures else _parsed(parses, found.title, left_out)
    problems = found.write(path, held, scenes) if found.holds_scenes else found.write(path, held)
    return left_out + (problems or [])


def _parsed(parses: Iterable[JointParse | Failure], name: str, left_out: list[str]) -> Iterator[JointParse]:
    """The parses that have words, of which there must be one. The others are listed in `left_out`."""
    has_words = False
    for number, parse in enumerate(parses, 1):
        if isinstance(parse, JointParse) and parse.tokens:
            has_words = True
            yield parse
        else:
            sentence = f"Sentence {number}" if parse.id is None else parse.id
            left_out.append(f"{sentence}: {name} cannot hold a caption that has no parse.")
    if not has_words:
        raise VlparseError(f"There is nothing that {name} can hold. {' '.join(left_out[:1])}".strip())
