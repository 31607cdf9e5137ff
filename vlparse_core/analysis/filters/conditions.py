"""Conditions on an item's fields, such as `gold_length>=8 head_tag=NN`."""

import json
import operator
import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from vlparse_core.analysis.causes import CAUSES
from vlparse_core.analysis.items import ARC_VERDICTS, DIRECTIONS, FIELDS, NUMBERS, RIGHT, WRONG
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.flat.boxes import TYPES
from vlparse_core.evaluation.flat.ragged import Mask
from vlparse_core.formats.names import folded

_CLOSED: dict[str, tuple[str, ...]] = {
    "arc": ARC_VERDICTS,
    "alignment": (RIGHT, WRONG),
    "cause": CAUSES,
    "type": TYPES,
    **dict.fromkeys(("direction", "gold_direction"), DIRECTIONS),
}
_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r'(\w+)\s*(<=|>=|!=|==?|<|>)\s*("(?:[^"\\]|\\["\\])*"|[^\s,"]+)[\s,]*(?:and\s+)?', re.I)


def where(**values: object) -> str:
    """The text of the conditions that each field has the given value."""
    written = {name: str(value) for name, value in values.items()}
    return " ".join(
        f"{name}={text if re.fullmatch(r'[A-Za-z0-9$?]+', text) else json.dumps(text, ensure_ascii=False)}"
        for name, text in written.items()
    )


def meets_conditions(items: Table, conditions: str) -> Mask:
    """Whether each item meets all the conditions. Letter case does not matter, and a missing value meets none."""
    meets = np.ones(len(items), bool)
    for name, sign, value in list(_parsed(conditions)):
        if name in NUMBERS:
            meets &= _TESTS[sign](items[name], _number(name, value)) & items.known(name)
        elif sign in ("=", "!="):
            if name in _CLOSED and folded(value) not in _CLOSED[name]:
                raise VlparseError(f"There is no {name} {value!r}. Choose from {', '.join(_CLOSED[name])}.")
            meets &= items.passing(name, partial(_passes, sign, folded(value)))
        else:
            raise VlparseError(f"{name} is no number, so it takes = or != alone.")
    return meets


def _passes(sign: str, wanted: str, text: str) -> bool:
    return _TESTS[sign](folded(text), wanted)


def _parsed(conditions: str) -> Iterator[tuple[str, str, str]]:
    rest = conditions.strip()
    while rest:
        if not (found := _CONDITION.match(rest)):
            raise VlparseError(f'{rest!r} is not a condition. Write such as: gold_length>=8 cause="wrong box"')
        name, value = found[1].lower(), found[3]
        if name not in FIELDS:
            raise VlparseError(f"There is no field {found[1]!r}. Choose from {', '.join(FIELDS)}.")
        yield name, found[2].replace("==", "="), json.loads(value, strict=False) if value[0] == '"' else value
        rest = rest[found.end() :]


def _number(name: str, value: str) -> float:
    try:
        number = float(value)
    except ValueError as error:
        raise VlparseError(f"{name} is a number, and {value!r} is not.") from error
    return int(number) if number.is_integer() and abs(number) < 2**31 else number  # A narrow column stays narrow.
