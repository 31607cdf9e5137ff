"""CoNLL-U and CoNLL-X. Alignments lie in MISC, and whatever else the columns cannot hold in a `# vlparse` comment."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

import conllu
import regex
from conllu.exceptions import ParseException

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.jsonl import parse_record, to_parse, to_record
from vlparse_core.formats.text import each_line
from vlparse_core.structure import Alignment, Box, JointParse, NodeType

_VERSION = 1
_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_PASSED_OVER = dict.fromkeys(("feats", "deps"), lambda *_: None)  # CoNLL-X has other things there.
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADV", "INTJ", "NOUN", "PROPN", "VERB"}
    | {"ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ", "PUNCT", "SYM", "X"}
)
_GAP = regex.compile(r"[\s\p{Cc}]+")


def read_conll(path: Path, universal: bool = False) -> list[JointParse]:
    """One parse a sentence, named by its `sent_id`. Multiword tokens and empty nodes are passed over.

    Tags are the language's own where the file has them, unless `universal` asks for UPOS.
    """
    return list(each_sentence(path, universal))


def each_sentence(path: Path, universal: bool = False) -> Iterator[JointParse]:
    for number, lines in _blocks(path):
        with located(f"{path}, sentence at line {number}"):
            parse = read_sentence(lines, universal)
        yield parse


def _blocks(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The lines of each sentence, with the number of the first."""
    for filled, group in groupby(each_line(path), key=lambda numbered: bool(numbered[1])):
        numbers, block = zip(*group, strict=True)
        if filled and not all(line.startswith("#") for line in block):
            yield numbers[0], list(block)


def read_sentence(lines: list[str], universal: bool = False) -> JointParse:
    try:
        sentence = conllu.parse_token_and_metadata("\n".join(lines), fields=_COLUMNS, field_parsers=_PASSED_OVER)
    except ParseException as error:
        raise VlparseError(f"This is not CoNLL, whose columns are separated by tabs. {error}") from error
    words = [word for word in sentence if not isinstance(word["id"], tuple)]
    if any("head" not in word for word in words):
        raise VlparseError("A row has fewer than seven columns. CoNLL has the head in the seventh.")
    if [word["id"] for word in words] != list(range(1, len(words) + 1)):
        raise VlparseError("The tokens are not numbered 1, 2, 3 and so on. Put a blank line between sentences.")
    alignments = tuple(_alignment(word.get("misc") or {}) for word in words)
    parse = JointParse(
        id=sentence.metadata.get("sent_id"),
        image=sentence.metadata.get("image"),
        tokens=tuple(word["form"] for word in words),
        tags=_column(word["upos"] if universal else _given(word["xpos"]) or word["upos"] for word in words),
        heads=tuple(word["head"] for word in words),
        relations=_column(word.get("deprel") for word in words),
        lemmas=_column(word["lemma"] for word in words),
        alignments=alignments if any(alignments) else None,
    )
    return _with_comment(parse, comment) if (comment := sentence.metadata.get("vlparse")) else parse


def _given(value: str | None) -> str | None:
    return None if value == "_" else value


def _column(cells: Iterable[str | None]) -> tuple[str | None, ...] | None:
    values = tuple(map(_given, cells))
    return values if any(values) else None


def _alignment(misc: Mapping[str, str | None]) -> Alignment | None:
    if not (kind := misc.get("AlignType")):
        return None
    try:
        node_type = None if kind.lower() == "none" else NodeType(kind)
        boxes = [Box(*map(float, box.split(","))) for box in (misc.get("AlignBoxes") or "").split(";") if box]
        score = float(given) if (given := misc.get("AlignScore")) else None
    except (TypeError, ValueError) as error:
        raise VlparseError("Write an alignment as AlignType=object|AlignBoxes=x1,y1,x2,y2|AlignScore=0.5.") from error
    return Alignment(node_type, tuple(boxes), score)


def _with_comment(parse: JointParse, comment: str) -> JointParse:
    with located("In the `# vlparse` comment"):
        rest = parse_record(comment)
        if rest.get("version") != _VERSION:
            raise VlparseError(f"This release reads version {_VERSION}, not {rest.get('version')}. Upgrade vlparse.")
        return to_parse(to_record(parse) | rest)


def write_conll(path: Path, parses: Iterable[JointParse]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\n".join(_lines(parse)) + "\n\n" for parse in parses)


def _lines(parse: JointParse) -> list[str]:
    comments = [] if parse.id is None else [f"# sent_id = {_cell(str(parse.id))}"]
    comments.append(f"# text = {' '.join(_cell(token, ' ') for token in parse.tokens)}")
    comments += [f"# image = {_cell(parse.image, ' ')}"] if parse.image else []
    rows = [_row(parse, token) for token in range(1, len(parse.tokens) + 1)]
    held = to_record(read_sentence([*comments, *rows]))
    rest = {key: value for key, value in to_record(parse).items() if value != held.get(key)}
    comments += [f"# vlparse = {json.dumps({'version': _VERSION, **rest})}"] if rest else []
    return [*comments, *rows]


def _row(parse: JointParse, token: int) -> str:
    index, tag = token - 1, _cell(parse.tag(token))
    cells = (
        str(token),
        _cell(parse.tokens[index], " "),
        _cell(parse.lemmas[index] if parse.lemmas else None, " "),
        *((tag, "_") if tag in _UNIVERSAL_TAGS else ("_", tag)),
        "_",
        "_" if parse.heads[index] is None else str(parse.heads[index]),
        _cell(parse.relations[index] if parse.relations else None),
        "_",
        _misc(parse.alignments[index] if parse.alignments else None),
    )
    return "\t".join(cells)


def _cell(value: str | None, gap: str = "_") -> str:
    """As CoNLL-U allows it: composed, never empty, and with single spaces in a form or a lemma alone."""
    return unicodedata.normalize("NFC", gap.join(filter(None, _GAP.split(value or "")))) or "_"


def _misc(alignment: Alignment | None) -> str:
    if alignment is None:
        return "_"
    values = {
        "AlignType": alignment.type or "none",
        "AlignBoxes": ";".join(",".join(str(edge).removesuffix(".0") for edge in box) for box in alignment.boxes),
        "AlignScore": "" if alignment.score is None else str(alignment.score),
    }
    return "|".join(f"{key}={value}" for key, value in values.items() if value)
