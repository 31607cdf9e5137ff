"""A list of texts in one cell of a table, as Python, pandas, NumPy or JSON write it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import NamedTuple

from vlparse_core.errors import VlparseError

ELIDED = (
    "NumPy wrote `...` for the middle of this list, so those texts are not in the file. "
    "Call .tolist() on each array, and save the table again."
)
_STRING = r"""[bu]?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_ITEM = rf"(?:(?:np|numpy)\.(?:str|bytes)_\({_STRING}\)|{_STRING}|\.\.\.|None|null|(?:np\.)?nan|NaN|<NA>)"
_ITEMS = rf"\s*(?:{_ITEM}(?:\s*,\s*|\s+|(?=[\])])))*+"  # NumPy prints no commas.
_LIST = re.compile(
    rf"""\[(?P<plain>{_ITEMS})\]
    | (?:(?:np\.|numpy\.)?array|list)\(\[(?P<array>{_ITEMS})\](?:,\s*(?:shape=\([\d,\ ]*\)|dtype=[\w<>|'".()]+?))*\)
    | \((?=\s*{_ITEM}\s*,)(?P<tuple>{_ITEMS})\)""",
    re.VERBOSE | re.DOTALL,
)
_PART = re.compile(rf"{_STRING}|\.\.\.", re.DOTALL)
_LIST_START = re.compile(r"""(?:(?:np\.)?array\(|list\(|\[\s*)*\[\s*(?:np\.str_\()?[bu]?['"]""")
_BETWEEN_ITEMS = re.compile(r"""['"][\])]*(?:,\s*|\s+)(?:\[|np\.str_\()?[bu]?['"]""")
_LIST_END = re.compile(r"""['"]\)?\s*\][\])]*(?:,\s*dtype=\S+)?\Z""")


class CellTexts(NamedTuple):
    """The texts in one cell. `is_elided` says that NumPy wrote `...` in place of some."""

    texts: list[str]
    is_elided: bool = False


def listed_texts(cell: str) -> CellTexts:
    """The texts of a list, or else the cell itself, such as `[Left] A dog`. Missing values are passed over."""
    text = cell.strip()
    if found := _LIST.fullmatch(text):
        parts = _PART.findall(found[found.lastgroup or 0])
        strings = [part for part in parts if part != "..."]
        if strings or not parts:
            return CellTexts(list(map(_string_value, strings)), len(strings) < len(parts))
    elif _looks_like_a_list(text):
        raise _broken_list()
    return CellTexts([cell])


def _looks_like_a_list(text: str) -> bool:
    """Whether a text that is no well-formed list was meant as one.

    A word processor may have curled its quotation marks. With words after its last bracket, it is a caption.
    """
    text = re.sub("[‘’“”]", "'", text)
    return bool(_LIST_START.match(text) and _BETWEEN_ITEMS.search(text) and ("]" not in text or _LIST_END.search(text)))


def _string_value(literal: str) -> str:
    """The text of a quoted string.

    JSON is tried first, since it writes an emoji as two escapes that Python would leave apart.
    """
    with suppress(ValueError):
        return str(json.loads(literal))
    try:
        with warnings.catch_warnings(action="ignore"):  # Of a backslash that starts no escape.
            value = ast.literal_eval(literal.replace("\n", "\\n"))
        return value.decode() if isinstance(value, bytes) else str(value)
    except (ValueError, SyntaxError) as error:
        raise _broken_list() from error


def _broken_list() -> VlparseError:
    return VlparseError(
        "The cell looks like a list of texts, but is cut short, nested or wrongly quoted. "
        "Write it as ['One text.', 'Another.'], or give each text its own row."
    )
