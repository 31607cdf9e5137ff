"""CoNLL-U and CoNLL-X. Alignments lie in MISC, and whatever else the columns cannot hold in a `# vlparse` comment.

Each sentence of a longer caption stands by itself, with a comment such as `# vlparse_sentence = 2/5` that joins them.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

import regex
from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value, parse_int_value

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.blocks import Block, Line, RowError, blocks, check_numbers
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.jsonl import parse_record, to_parse, to_record
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.text import numbered_lines
from vlparse_core.structure import Alignment, Box, Failure, JointParse, NodeType
from vlparse_core.structure.sentence import Span
from vlparse_core.structure.tree import HeadError, check_range, check_tree

_VERSION = 3
_PART = "vlparse_sentence"
_COLUMNS, _COLUMNS_2009 = 10, 12
_SEPARATOR = re.compile(r"\t| {2,}")
UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADV", "INTJ", "NOUN", "PROPN", "VERB"}
    | {"ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ", "PUNCT", "SYM", "X"}
)
_GAP = regex.compile(r"[\s\p{Cc}]+")


class _Word(NamedTuple):
    line: int
    id: int | None
    form: str
    lemma: str
    upos: str
    xpos: str
    head: int | None
    relation: str
    alignment: Alignment | None


def raw_sentences(path: Path, universal: bool = False) -> Iterator[RawParse]:
    """Each sentence's parse, with its fault if it has one. `universal` is as for `read_sentence`."""
    for block in in_view(caption_blocks(numbered_lines(path))):
        parse, fault = None, ""
        try:
            parse = read_sentence(block, universal)
            check_tree(parse.heads)
        except VlparseError as error:
            fault = f"{path}, line {block.line_of(error)}: {error}"
        yield RawParse(parse or Failure(_id(block), fault), fault)


def caption_blocks(lines: Iterable[Line]) -> Iterator[Block]:
    """A block for each caption. That of several sentences has the comments of the first, and the rows of them all."""
    parts: list[Block] = []
    for block in chain(blocks(lines), [Block(0)]):
        if parts and not (_PART in block.comments and _id(block) == _id(parts[0]) and not _is_first(block)):
            yield Block(parts[0].line, parts[0].comments, [row for part in parts for row in part.rows], parts)
            parts = []
        if _PART in block.comments:
            parts.append(block)
        elif block.rows:
            yield block


def _is_first(block: Block) -> bool:
    return block.comments[_PART].startswith("1/")


def _id(block: Block) -> str | None:
    """The caption's id: the `sent_id`, less the number that a sentence of a longer caption adds."""
    name = block.comments.get("sent_id")
    return re.sub(r"-s\d+$", "", name) if name and _PART in block.comments else name


def read_sentence(block: Block, universal: bool = False) -> JointParse:
    """The parse of one block, with its `sent_id` as its id.

    Tags are the language's own where the file has them, unless `universal` asks for UPOS.
    """
    for number, part in enumerate(block.parts, 1):
        if part.comments[_PART] != f"{number}/{len(block.parts)}":
            cause = f"This is sentence {part.comments[_PART]} of a caption whose sentences are not all here, in order."
            raise RowError(part.line, f"{cause} Restore them, or remove its `# vlparse` and `# {_PART}` comments.")
    sentences = [_words(part) for part in block.parts or [block]]
    spans = tuple((before + 1, last) for before, last in pairwise(accumulate(map(len, sentences), initial=0)))
    words = sentences[0] if len(spans) == 1 else list(chain.from_iterable(map(_counted_from, sentences, spans)))
    alignments = tuple(word.alignment for word in words)
    parse = JointParse(
        id=_id(block),
        image=block.comments.get("image"),
        tokens=tuple(word.form for word in words),
        tags=_column(word.upos if universal else _given(word.xpos) or word.upos for word in words),
        heads=tuple(word.head for word in words),
        relations=_column(word.relation for word in words),
        lemmas=_column(word.lemma for word in words),
        alignments=alignments if any(alignments) else None,
        sentences=spans if len(spans) > 1 else None,
    )
    return _with_comment(parse, comment) if (comment := block.comments.get("vlparse")) else parse


def _words(block: Block) -> list[_Word]:
    words = [word for line, row in block.rows if (word := _word(line, row))]
    if not words:
        raise VlparseError("The sentence has no words, but only multiword tokens or empty nodes.")
    check_numbers((word.line, word.id) for word in words)
    return words


def _counted_from(words: list[_Word], span: Span) -> list[_Word]:
    """A sentence's words, with their heads counted through the whole caption."""
    try:
        check_range([word.head for word in words])
    except HeadError as error:
        raise RowError(words[error.token - 1].line, str(error)) from error
    return [word._replace(head=word.head and word.head + span[0] - 1) for word in words]


def _word(line: int, row: str) -> _Word | None:
    """The word in a row, or None for a multiword token or an empty node.

    Spaces separate cells only in a row that lacks some of its tabs.
    """
    cells = row.split("\t") if row.count("\t") >= _COLUMNS - 1 else _SEPARATOR.split(row)
    if len(cells) == 1:
        raise RowError(line, "This is not CoNLL, whose columns are separated by tabs.")
    padded = [cell.strip(" ") or cell for cell in cells] + ["_"] * _COLUMNS
    name, form, lemma, upos, xpos, _, head, relation, _, misc = padded[:_COLUMNS]
    try:
        if isinstance(number := parse_id_value(name), tuple):
            return None
        if len(cells) < 7:
            raise VlparseError("The row has fewer than seven columns. CoNLL has the head in the seventh.")
        if len(cells) >= _COLUMNS_2009 and not head.isdigit() and any(map(str.isdigit, cells[8:10])):
            raise VlparseError(
                "This looks like CoNLL-2009, with heads in the ninth or tenth column. Save it as CoNLL-X."
            )
        alignment = _alignment(parse_dict_value(misc) or {})
        return _Word(line, number, form, lemma, upos, xpos, parse_int_value(head), relation, alignment)
    except VlparseError as error:
        raise RowError(line, str(error)) from error
    except (ParseException, ValueError) as error:
        cause = f"CoNLL has numbers in its first and seventh columns, but this row has {name[:20]!r} and {head[:20]!r}."
        raise RowError(line, cause) from error


def _given(value: str | None) -> str | None:
    return None if value in ("", "_") else value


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
    """The parse, with the further keys that its `# vlparse` comment holds."""
    with located("In the `# vlparse` comment"):
        rest = parse_record(comment)
        if rest.get("version") not in range(1, _VERSION + 1):
            raise VlparseError(
                f"This release reads up to version {_VERSION}, not {rest.get('version')}. Upgrade vlparse."
            )
        return to_parse(to_record(parse) | rest)


def write_conll(path: Path, parses: Iterable[JointParse]) -> None:
    """Write the parses as CoNLL-U that reads back as the same parses."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\n".join(_lines(parse)) + "\n\n" for parse in parses)


def _lines(parse: JointParse) -> list[str]:
    """One caption's comments and rows. They are read back, to find what the `# vlparse` comment must hold."""
    spans = parse.sentence_spans
    sentences = [
        _sentence(parse.sentence(span), (number, len(spans)) if parse.sentences else None)
        for number, span in enumerate(spans, 1)
    ]
    lines = [line for comments, rows in sentences for line in (*comments, *rows, "")][:-1]
    (block,) = caption_blocks((number, line) for number, line in enumerate(lines) if line)
    held = to_record(read_sentence(block))
    if rest := {key: value for key, value in to_record(parse).items() if value != held.get(key)}:
        lines.insert(len(sentences[0][0]), f"# vlparse = {json.dumps({'version': _version(parse), **rest})}")
    return lines


def _version(parse: JointParse) -> int:
    """The earliest version of the `# vlparse` comment that holds the parse, which the most releases can read."""
    if parse.has_estimates or parse.has_support or any(node.instances for node in parse.scene_graph):
        return 3
    if parse.brackets is not None or any(node.triple or not node.head for node in parse.scene_graph):
        return 3
    return 2 if parse.sentences or any(node.negated for node in parse.scene_graph) else 1


def _sentence(parse: JointParse, place: tuple[int, int] | None) -> tuple[list[str], list[str]]:
    """One sentence's comments and rows. In a longer caption, `place` is its number and how many there are."""
    comments = ["# newpar"] if place and place[0] == 1 else []
    comments += [] if parse.id is None else [f"# sent_id = {_cell(str(parse.id))}{f'-s{place[0]}' if place else ''}"]
    comments.append(f"# text = {' '.join(_cell(token, ' ') for token in parse.tokens)}")
    comments += [f"# image = {_cell(parse.image, ' ')}"] if parse.image else []
    comments += [f"# {_PART} = {place[0]}/{place[1]}"] if place else []
    return comments, [_row(parse, token) for token in range(1, len(parse.tokens) + 1)]


def _row(parse: JointParse, token: int) -> str:
    index, tag = token - 1, _cell(parse.tag(token))
    cells = (
        str(token),
        _cell(parse.tokens[index], " "),
        _cell(parse.lemmas[index] if parse.lemmas else None, " "),
        *((tag, "_") if tag in UNIVERSAL_TAGS else ("_", tag)),
        "_",
        "_" if parse.heads[index] is None else str(parse.heads[index]),
        _cell(parse.relations[index] if parse.relations else None),
        "_",
        _misc(parse.alignments[index] if parse.alignments else None),
    )
    return "\t".join(cells)


def _cell(value: str | None, gap: str = "_") -> str:
    """The value as CoNLL-U allows it: composed, never empty, and with single spaces in a form or a lemma alone."""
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
