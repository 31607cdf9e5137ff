"""Lists of sentences as people paste them: numbered, lettered, bulleted or quoted, down the page or along one line.

A marker such as `1.` or `•` is one wherever it opens a line. One that a sentence could start with, as in "2 men fight"
or "J. Smith runs", is a marker only where the lines around it count on from it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.caption_table import CAPTION_KEYS, column_key, listed_texts

_BULLETS = "•◦‣⁃∙·●○▪▫■□◆◇►▶➢➤→✓✔☐☑\uf0a7\uf0b7"  # The last two are Word's.
_NUMBER = r"\d{1,3}(?:\.\d{1,2})*"
_COUNTER = rf"(?:{_NUMBER}|[a-z]|[ivx]{{2,5}})"
_LABEL = r"(?:caption|description|sentence|no\.)\s*"
_MARKER = re.compile(
    rf"""\s*(?:[{_BULLETS}]\s* | [-*+>–—]+\s+ | [-–—](?=[^\W\d_]) | o\t)*(?:\[[ x]\]\s+)?
    (?:[*_]*(?:
        \({_COUNTER}\) | \[{_COUNTER}\] | {_COUNTER}\.?\) | {_NUMBER}[.．、](?![\d.]) | [①-⑳] | \#\d{{1,3}}[.:)]
      | {_LABEL}\#?\d{{1,3}}\s*[-–—.:)]
    )(?:[*_]+(?=\s))?\s*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_POSSIBLE_MARKER = re.compile(
    r"\s*#?(?:(?P<number>\d{1,6})(?P<mark>\.\s|\s*[\t;|]|\s*:(?!\d\d)|,(?!\d{3})|\s*[-–—]\s|[-–—](?=[^\W\d_])|\s)"
    r"|(?P<letter>[a-z]|[ivx]{2,5})(?:[.:]\s|\.?\t|\s[-–—]\s))\s*",
    re.IGNORECASE,
)
_INLINE_MARKER = re.compile(
    r"(?<!\S)[(\[]?(?:(?P<number>\d{1,3})|(?P<letter>[a-z]|[ivx]{2,5}))(?:\.?[)\]]|[.:](?=\s)|(?<=\d)\.(?=[^\W\d]))",
    re.IGNORECASE,
)
_INLINE_BULLET = re.compile(rf"[{_BULLETS}]|(?:^|(?<=[.!?:] ))[-*–] ")
_QUOTED = re.compile(r"""\s*(?:"((?:[^"]|"")+)"|“([^“”]+)”|«([^«»]+)»|['‘]((?:[^'‘’]|\b['’]\b)+)['’])[\s,;.]*""")
_OPENS_SENTENCE = re.compile(r"""["“'‘(]|[A-Z]|(?:an?|the|some\w*|one|two|three|there|\d+)\s""")
_ROMAN = [
    tens + units for tens in ("", "x", "xx") for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
_FRAME = re.compile(r"\s*(?:[\[\]],?|```\w*|[-*_=]{3,})\s*")  # A line that only opens, closes or rules off a list.
_MAX_INLINE_CHARACTERS = 100_000


class Item(NamedTuple):
    """A sentence of a list, with the number of the line that it starts on."""

    line: int
    text: str


def without_marker(text: str) -> str:
    """One item's sentence, without a marker that can be nothing else, and without quotation marks around the whole."""
    marker = _MARKER.match(text)
    rest = text[marker.end() if marker else 0 :].strip()
    return found[0] if len(found := _quoted(rest)) == 1 else rest


def is_marked_list(text: str) -> bool:
    """Whether every line under any title is a marker and one cell, though a tab or a comma may part the two."""
    lines = _untitled(_lines(text))
    pairs = zip(lines, rests := _unmarked(lines), strict=True)
    is_marked = all(rest != line.text.strip() and "\t" not in rest for line, rest in pairs)
    return bool(lines) and is_marked and not all(re.fullmatch(r"[-\d.,;:]*", rest) for rest in rests)


def list_items(text: str) -> list[Item]:
    """The sentences of a list, without their markers. An item that was wrapped over several lines is joined again."""
    lines = _lines(text)
    if lines and (listed := _in_brackets(text)):
        return [Item(lines[0].line, without_marker(one)) for one in listed]
    lines = _untitled(lines)
    items: list[Item] = []
    opening = ""  # The line that opened the last item, if it had a marker.
    for line, rest in zip(lines, _unmarked(lines), strict=True):
        is_marked = rest != line.text.strip()
        if opening and not is_marked and _continues(opening, items[-1].text, line.text):
            items[-1] = items[-1]._replace(text=f"{items[-1].text} {rest}")
        else:
            items += [Item(line.line, one) for one in _along_line(line.text) or [rest]]
            opening = line.text * is_marked
    return [Item(line, one) for line, item in items for one in _quoted(item) or _in_brackets(item) or [item]]


def _lines(text: str) -> list[Item]:
    return [
        Item(number, part)
        for number, line in enumerate(text.split("\n"), 1)
        for part in line.splitlines()
        if part.strip() and not _FRAME.fullmatch(part)
    ]


def _untitled(lines: list[Item]) -> list[Item]:
    """The lines without a first that announces the rest: "Five captions:", a heading, or the header of an index."""
    if len(lines) < 2:
        return lines
    top = lines[0].text.strip(" *_")
    *index, name = map(column_key, re.split(r"[\t,;]", top))
    is_header = index in ([""], ["no"], ["n"], ["number"], ["index"]) and name.removesuffix("s") in CAPTION_KEYS
    is_title = (top.endswith(":") or re.match("#+ ", top)) and _unmarked(lines[1:])[0] != lines[1].text.strip()
    return lines[1:] if is_header or is_title else lines


def _unmarked(lines: Sequence[Item]) -> list[str]:
    """Each line without its marker."""
    texts = [line.text.strip() for line in lines]
    found = {index: match for index, text in enumerate(texts) if (match := _POSSIBLE_MARKER.match(text))}
    rests = {index: texts[index][match.end() :] for index, match in found.items()}
    # After a bare number or a hyphen, only a sentence's opening tells "1 A man runs" from "1 man runs".
    bare = [rests[index] for index, match in found.items() if match["mark"] in (" ", "-")]
    is_list = _count_up(list(found.values())) and 2 * len(found) >= len(texts)
    if not is_list or 2 * sum(bool(_OPENS_SENTENCE.match(rest)) for rest in bare) < len(bare) + bool(bare):
        rests = {}
    markers = (_MARKER.match(text) for text in texts)
    ends = [marker.end() if marker else 0 for marker in markers]
    return [
        text[end:] if end else rests.get(index, text) for index, (text, end) in enumerate(zip(texts, ends, strict=True))
    ]


def _values(marker: re.Match[str]) -> dict[str, int]:
    """What a marker counts, as a number, a letter or a Roman numeral. "i" may be either of the last two."""
    if marker["number"]:
        return {"number": int(marker["number"])}
    letter = marker["letter"].lower()
    values = {"letter": ord(letter) - ord("a") + 1} if len(letter) == 1 else {}
    return values | ({"roman": _ROMAN.index(letter)} if letter in _ROMAN else {})


def _follows(marker: re.Match[str], before: re.Match[str]) -> bool:
    return any(_values(marker).get(kind) == value + 1 for kind, value in _values(before).items())


def _count_up(markers: Sequence[re.Match[str]]) -> bool:
    """Whether two or more markers count up by one. Of five or more, a few may skip, as when an item was deleted."""
    steps = [_follows(marker, before) for before, marker in pairwise(markers)]
    return bool(steps) and 4 * sum(steps) >= 3 * len(steps)


def _continues(opening: str, item: str, line: str) -> bool:
    """Whether a line with no marker is the rest of an unfinished item: indented, or in lower case after a capital."""
    is_indented = len(line) - len(line.lstrip()) > len(opening) - len(opening.lstrip())
    is_open = not item.rstrip("\"”'’ ").endswith((".", "!", "?"))
    return is_open and (is_indented or (line.lstrip()[:1].islower() and item[:1].isupper()))


def _along_line(line: str) -> list[str]:
    """The items of a line that holds two or more, each after its marker. Only a title may stand before the first."""
    line = line.strip()
    if len(line) > _MAX_INLINE_CHARACTERS:
        return []
    counted: list[re.Match[str]] = []
    for marker in _INLINE_MARKER.finditer(line):
        if (
            _follows(marker, counted[-1])
            if counted
            else line[max(marker.start() - 2, 0) : marker.start()] in ("", ": ")
        ):
            counted.append(marker)
    dashes = list(re.finditer(r"(?<!\S)[-*–] ", line)) if re.match(r"[-*–] ", line) else []
    dashes = [one for one in dashes if not one.start() or _OPENS_SENTENCE.match(line, one.end())]
    for markers in (counted, dashes * (len(dashes) > 2), list(_INLINE_BULLET.finditer(line))):
        if markers:
            ends = [marker.start() for marker in markers[1:]] + [len(line)]
            parts = [line[marker.end() : end] for marker, end in zip(markers, ends, strict=True)]
            before = line[: markers[0].start()].strip()
            parts = [part.strip(" \t,;") for part in [before * (not before.endswith(":")), *parts] if part.strip()]
            if len(parts) > 1 and all(" " in part or markers is counted for part in parts):
                return parts
    return []


def _quoted(text: str) -> list[str]:
    """The texts of a line that is nothing but one or more quotations."""
    texts, start = [], 0
    while found := _QUOTED.match(text, start):
        texts.append(found[found.lastindex or 0].replace('""', '"').strip())
        start = found.end()
    return texts if start == len(text) else []


def _in_brackets(text: str) -> list[str]:
    """The strings of a whole list in JSON's or Python's notation."""
    with suppress(VlparseError):
        texts, is_elided = listed_texts(text)
        return list(texts) if list(texts) != [text] and not is_elided else []
    return []
