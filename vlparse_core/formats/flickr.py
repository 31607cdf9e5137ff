"""Flickr8k's caption files, and Flickr30k Entities' sentences and boxes (Plummer et al., 2015)."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.text import numbered_lines, read_text
from vlparse_core.structure import Box
from vlparse_core.structure.box import check_corners

# Not the csv module: published files have bare quotation marks, so only a caption quoted whole is a spreadsheet's.
_CAPTION = re.compile(
    r'"?(?P<photo>[^#\t]+?)#(?P<number>\d{1,9})"?(?:[\s,;]+(?:"(?P<quoted>(?:[^"]|"")*)"[,;]*|(?P<text>[^\t]*)))?'
)
_NAMES_A_PHOTO = re.compile(r"\S#\d|\.jpe?g", re.IGNORECASE)
_PHRASE_START = re.compile(r"\[/EN#(\d+)/(\S*)", re.IGNORECASE)
_PHOTO_SUFFIX = re.compile(r"\.(jpe?g|png|webp)$", re.IGNORECASE)


@dataclass(frozen=True)
class Phrase:
    """A mention of an entity, over tokens counted from 1."""

    entity: str
    tokens: range
    categories: tuple[str, ...]


def photo_id(name: str) -> str:
    """A photo's file name without its suffix."""
    return _PHOTO_SUFFIX.sub("", name.strip())


def read_split(path: Path) -> list[str]:
    """The photo ids in a list of ids or file names."""
    return [photo_id(line) for _, line in numbered_lines(path)]


def read_token_file(path: Path, problems: list[str] | None = None) -> list[tuple[str, int, str]]:
    """The photo id, caption number and caption of each `photo.jpg#0<TAB>caption` line, below any title or header.

    A bad line goes into `problems` or, without that, is an error.
    """
    captions, lines = [], list(in_view(numbered_lines(path)))
    first = next((index for index, (_, line) in enumerate(lines) if _NAMES_A_PHOTO.search(line)), 0)
    for number, line in lines[first:]:
        if not line.strip(",;"):  # An empty row.
            continue
        if not (match := _CAPTION.fullmatch(line)):
            fault = f"{path}, line {number}: expected two columns: `photo.jpg#0`, a tab and the caption."
            if problems is None:
                raise VlparseError(fault)
            problems.append(fault)
            continue
        text = match["quoted"].replace('""', '"') if match["quoted"] else match["text"] or ""
        captions.append((photo_id(match["photo"]), int(match["number"]), text))
    return captions


def read_sentences(path: Path, problems: list[str]) -> dict[int, tuple[tuple[str, ...], list[Phrase]]]:
    """The tokens and phrases of each line of a file in `Sentences/`, by its caption's number, from 0."""
    sentences = {}
    for caption, (number, line) in enumerate(numbered_lines(path)):
        with noted(problems), located(f"{path}, line {number}"):
            sentences[caption] = _sentence(line)
    return sentences


def _sentence(line: str) -> tuple[tuple[str, ...], list[Phrase]]:
    tokens: list[str] = []
    phrases = []
    entity, start, categories = None, 0, ""
    for piece in line.split():
        if opening := _PHRASE_START.fullmatch(piece):
            if entity:
                break
            entity, start, categories = opening[1], len(tokens) + 1, opening[2].lower()
        elif entity and piece.endswith("]"):
            tokens += [piece[:-1]] if piece[:-1] else []
            phrases.append(Phrase(entity, range(start, len(tokens) + 1), tuple(categories.split("/"))))
            entity = None
        else:
            tokens.append(piece)
    if entity:
        raise VlparseError(f"The phrase of entity {entity} has no closing `]`.")
    return tuple(tokens), [phrase for phrase in phrases if phrase.tokens]


def read_boxes(path: Path) -> dict[str, list[Box]]:
    """The boxes of each entity in a file of `Annotations/`, whose pixels count from 1 and include both ends."""
    try:
        annotation = ElementTree.fromstring(read_text(path).strip())
    except ElementTree.ParseError as error:
        raise VlparseError(f"{path} is not well-formed XML: {error}.") from error
    boxes = defaultdict(list)
    for thing in annotation.iter("object"):
        for corners in thing.iter("bndbox"):
            try:
                x1, y1, x2, y2 = (float(corners.findtext(edge, "")) for edge in ("xmin", "ymin", "xmax", "ymax"))
            except ValueError as error:
                raise VlparseError(f"{path}: each bndbox needs a number in xmin, ymin, xmax and ymax.") from error
            for name in thing.iter("name"):
                boxes[(name.text or "").strip()].append(Box(x1 - 1, y1 - 1, x2, y2))
    with located(path):
        check_corners(box for entity in boxes.values() for box in entity)
    return boxes
