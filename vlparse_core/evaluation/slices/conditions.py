"""Conditions on an item's fields, such as `gold_length>=8 head_tag=NN`."""

import json
import operator
import re
from collections.abc import Iterator

import pandas as pd

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.slices.analysis import NUMBERS
from vlparse_core.evaluation.slices.causes import Cause
from vlparse_core.evaluation.slices.items import REVERSED, RIGHT, WRONG, Item
from vlparse_core.structure import NodeType

FIELDS = tuple(name for name in Item._fields if name not in ("unit", "tokens"))
_CLOSED: dict[str, tuple[str, ...]] = {
    "arc": (RIGHT, REVERSED, WRONG),
    "alignment": (RIGHT, WRONG),
    "cause": tuple(Cause),
    "type": tuple(NodeType),
    **dict.fromkeys(("direction", "gold_direction"), ("left", "right", "root")),
}
_TESTS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(r'(\w+)\s*(<=|>=|!=|==?|<|>)\s*("(?:[^"\\]|\\["\\])*"|[^\s,"]+)[\s,]*(?:and\s+)?', re.I)


def where(**values: object) -> str:
    """The conditions that each field has its value."""
    written = {name: str(value) for name, value in values.items()}
    return " ".join(
        f"{name}={text if re.fullmatch(r'[A-Za-z0-9$?]+', text) else json.dumps(text, ensure_ascii=False)}"
        for name, text in written.items()
    )


def meeting(items: pd.DataFrame, conditions: str) -> pd.Series:
    """Whether each item meets them all. Letter case does not matter, and a field with no value meets none."""
    meets = pd.Series(True, items.index)
    for name, sign, value in list(_parsed(conditions)):
        column = items[name]
        if name in NUMBERS:
            meets &= _TESTS[sign](column, _number(name, value))
        elif sign in ("=", "!="):
            if name in _CLOSED and value.casefold() not in _CLOSED[name]:
                raise VlparseError(f"There is no {name} {value!r}. Choose from {', '.join(_CLOSED[name])}.")
            same = [own for own in column.cat.categories if own.casefold() == value.casefold()]
            meets &= column.isin(same) == (sign == "=")
        else:
            raise VlparseError(f"{name} is no number, so it takes = or != alone.")
        meets &= column.notna()
    return meets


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
        return float(value)
    except ValueError as error:
        raise VlparseError(f"{name} is a number, and {value!r} is not.") from error
