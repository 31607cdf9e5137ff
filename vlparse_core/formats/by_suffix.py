"""Files of sentences, each read or written in the format that its name gives."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats import jsonl
from vlparse_core.formats.conll import stated_sentences, write_conll
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.stated_parse import StatedParse, all_or_nothing, despite_faults
from vlparse_core.formats.vlparse_json import maps_photos, stated_gold, write_vlparse_json
from vlparse_core.structure import Failure, JointParse, Pair, Scene


def _is_conll(path: Path) -> bool:
    return path.suffix.lower().startswith(".conll")


def is_vlparse_json(path: Path) -> bool:
    """JSON Lines and arrays may be named .json too, so the content decides."""
    return path.suffix.lower() == ".json" and path.is_file() and maps_photos(path)


def read_parses(path: Path) -> list[JointParse | Failure]:
    return list(each_parse(path))


def each_parse(path: Path) -> Iterator[JointParse | Failure]:
    return all_or_nothing(_stated(path))


def each_usable_parse(
    path: Path, problems: list[str], cycles: list[str] | None = None
) -> Iterator[JointParse | Failure]:
    """The sentences as `despite_faults` gives them. A file that has none is refused."""
    parses = despite_faults(_stated(path), problems, cycles)
    if (first := next(parses, None)) is None:
        raise VlparseError(f"{path} holds no sentence. Check the step that wrote it, or give another file.")
    yield first
    yield from parses


def _stated(path: Path) -> Iterator[StatedParse]:
    if is_vlparse_json(path):
        return stated_gold(path)
    return stated_sentences(path) if _is_conll(path) else jsonl.stated_parses(path)


def each_pair(path: Path) -> Iterator[Pair | Failure]:
    """From CoNLL come the ids and tokens alone: its tags and heads are what the parse will be scored against."""
    if is_vlparse_json(path):
        raise VlparseError(f"{path} is a vlparse.json, which has no photos. Make a dataset of it with `vlparse data`.")
    if _is_conll(path):
        trees = despite_faults(stated_sentences(path), [], cycles=[])
        return (Pair(tree.id, tokens=tree.tokens) if isinstance(tree, JointParse) else tree for tree in trees)
    return jsonl.each_pair(path)


def with_photo_anchored(parse: JointParse | Failure, path: Path) -> JointParse | Failure:
    """The file at `path` names photos from its own folder."""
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
    path: Path, parses: Iterable[JointParse | Failure], scenes: Iterable[Scene] = (), *, suffix: str | None = None
) -> list[str]:
    """Returns a message for whatever the format cannot hold. Where `path` is a draft, give the final file's suffix.

    It is an error if the format can hold none of them.
    """
    left_out: list[str] = []
    match (path.suffix if suffix is None else suffix).lower():
        case ".jsonl":
            jsonl.write_parses(path, parses)
            return []
        case ".conllu":
            write_conll(path, _parsed(parses, "CoNLL-U", left_out))
            return left_out
        case ".json":
            problems = write_vlparse_json(path, _parsed(parses, "vlparse.json", left_out), scenes)
            return left_out + problems
    raise VlparseError(
        "The output's name gives its format. End it in .jsonl, .conllu or, for vlparse.json, .json. "
        "`vlparse export --help` has a run's tables and pictures too."
    )


def _parsed(parses: Iterable[JointParse | Failure], name: str, left_out: list[str]) -> Iterator[JointParse]:
    """Those that have words, of which there must be one. The others are listed."""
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
