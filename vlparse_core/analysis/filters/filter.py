"""A filter, as the URL, the sidebar and `vlparse export` give it, and the orders to sort by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import parse_qs, urlencode

from vlparse_core.analysis.filters.conditions import checked_conditions, checked_pattern, fields_in
from vlparse_core.analysis.run_tables import CAUSES, FIELDS, LISTED_FIELDS, Unit
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.structure import NodeType
from vlparse_core.structure.scene_graph import SUPPORTED

WRONG_HEAD, REVERSED_ARC, WRONG_ALIGNMENT = "wrong head", "reversed arc", "wrong alignment"
LISTED_ERRORS = {  # Each is the `match` of a span or a tuple.
    f"{match} {unit.removesuffix('s')}": (unit, match) for unit in LISTED_FIELDS for match in (MISSED, INVENTED)
}
ERRORS = (WRONG_HEAD, REVERSED_ARC, WRONG_ALIGNMENT, *CAUSES, *LISTED_ERRORS)
LONGEST = 60  # A range that ends here has no end.
RUN_ORDER, IN_TURN = "run order", "each photo in turn"
SORTS = {
    RUN_ORDER: ("sentence", True),
    IN_TURN: ("turn", True),  # Or the five captions of one photo would fill the screen.
    "most matches": ("matches", False),
    "lowest DDA": ("dda", True),
    "lowest Zero-AA": ("zero_aa", True),
    "least confident": ("confidence", True),
    "most confident": ("confidence", False),
    "longest": ("length", False),
    "shortest": ("length", True),
    "least supported": ("support", True),
    "most supported": ("support", False),
    "lowest score": ("score", True),
    "highest score": ("score", False),
    "lowest sentence F1": ("sentence_f1", True),
    "lowest tuple F1": ("tuple_f1", True),
}
FLAGS = {"unsupported": f"support<{SUPPORTED}", "reattached": "reattached=yes"}  # Each stands for its condition.
CHOICES = {
    "type": [kind.value for kind in NodeType],
    "error": ERRORS,
    "flag": list(FLAGS),
    "unit": [unit.value for unit in Unit],
}
RANGES = ("length", "dda", "zero_aa", "confidence", "support", "score", "sentence_f1", "tuple_f1")


@dataclass(frozen=True)
class Filter:
    """What to keep of a run. The fields are the URL's keys.

    A sentence passes if it lies in the ranges and one of its items meets all the rest.
    """

    words: str = ""
    tags: tuple[str, ...] = ()
    pattern: str = ""
    type: tuple[str, ...] = ()
    error: tuple[str, ...] = ()
    where: str = ""
    unit: str = Unit.WORDS.value
    length: tuple[int, int] = (1, LONGEST)
    dda: tuple[int, int] = (0, 100)
    zero_aa: tuple[int, int] = (0, 100)
    confidence: tuple[float, float] = (0.0, 1.0)
    flag: tuple[str, ...] = ()
    support: tuple[float, float] = (0.0, 1.0)
    score: tuple[float, float] = (0.0, 1.0)
    sentence_f1: tuple[int, int] = (0, 100)
    tuple_f1: tuple[int, int] = (0, 100)

    @property
    def settings(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        return {one.name: getattr(self, one.name) for one in fields(self) if getattr(self, one.name) != one.default}

    @property
    def picks_items(self) -> bool:
        """Whether the filter asks anything of items, beyond the ranges of whole sentences."""
        return bool(self.settings.keys() - set(RANGES))

    @property
    def needs_gold(self) -> bool:
        names_gold = re.search("gold|reference", self.where + self.pattern)
        judged = self.settings.keys() & {"error", "dda", "zero_aa", "sentence_f1", "tuple_f1"}
        return bool(judged or self.unit in (Unit.PAIRS, Unit.TRIPLES) or names_gold)

    def with_unit(self) -> "Filter":
        """The filter with the unit that it implies, where it names the errors or the fields of spans or of tuples."""
        units = {LISTED_ERRORS[kind][0] if kind in LISTED_ERRORS else None for kind in self.error}
        named = fields_in(self.where) - {*FIELDS, "match"}
        units |= {unit for unit, own in LISTED_FIELDS.items() if named.intersection(own)}
        if self.unit != Unit.WORDS:
            units.add(Unit(self.unit) if self.unit in LISTED_FIELDS else None)
        if len(units) > 1:
            raise VlparseError(
                "A filter looks at words, at spans or at tuples. Keep the errors and fields of just one."
            )
        return replace(self, unit=unit.value) if (unit := next(iter(units), None)) else self

    def checked(self) -> "Filter":
        """This filter, if it can be applied to a run. Otherwise it is refused as applying it would be."""
        checked_conditions(self.where, Unit(self.with_unit().unit))
        if self.pattern.strip():
            checked_pattern(self.pattern)
        return self

    def in_words(self, is_agreement: bool = False) -> str:
        """The filter as a short text for the screen."""

        def shown(name: str, value: Any) -> str:
            text = value if isinstance(value, str) else (" to " if name in RANGES else " or ").join(map(str, value))
            return worded(f"{name}: {text}", is_agreement and name in ("error", "dda"))

        return " · ".join(shown(name, value) for name, value in self.settings.items())

    @property
    def query(self) -> str:
        """The filter as a URL's query, which `parse` reads back."""
        return urlencode(self.settings, doseq=True)

    @classmethod
    def parse(cls, text: str) -> "Filter":
        """Read a filter from a query such as `pattern=VBG > IN&length=10&length=20`, or from the app's whole URL."""
        text = text.strip()
        is_url = text.startswith(("http://", "https://", "/", "?"))
        given = parse_qs(text.partition("#")[0].partition("?")[2] if is_url else text, keep_blank_values=True)
        values = {name.strip().lower(): own for name, own in given.items()}
        names = [one.name for one in fields(cls)]
        if not is_url and (unknown := values.keys() - set(names)):  # A URL holds the run and the view too.
            raise VlparseError(f"A filter has no {min(unknown)!r}. Give NAME=VALUE&…, with {', '.join(names)}.")
        return cls(**{name: _value(name, values[name], getattr(cls, name)) for name in names if name in values})

    def narrowed(self, conditions: str) -> "Filter":
        """A copy with these further conditions in `where`."""
        return replace(self, where=f"{self.where} {conditions}".strip())

    def worded(self, is_agreement: bool) -> "Filter":
        """The same filter. With `is_agreement`, fields such as `gold_head` go by their other name, `reference_head`."""
        return (
            replace(self, where=re.sub(r"\bgold_(?=\w+\s*[<>=!])", "reference_", self.where)) if is_agreement else self
        )


def _value(name: str, given: Sequence[str], default: Any) -> Any:
    if name in RANGES:
        try:
            low, high = sorted(type(default[0])(end) for one in given for end in re.split(r"(?<!e)-", one))
        except ValueError as error:
            raise VlparseError(f"Give {name} as its two ends, such as {name}={default[0]}-{default[1]}.") from error
        if not default[0] <= low <= high <= default[1]:
            raise VlparseError(f"The ends of {name} lie from {default[0]} to {default[1]}.")
        return low, high
    if name in CHOICES:
        given = [choice.strip().lower() for one in given for choice in one.split(",") if choice.strip()]
        if unknown := set(given) - set(CHOICES[name]):
            raise VlparseError(f"There is no {name} {min(unknown)!r}. Choose from {', '.join(CHOICES[name])}.")
    elif name == "tags":
        given = [tag for one in given for tag in one.replace(",", " ").split()]
    return tuple(given) if isinstance(default, tuple) else given[-1] if given else default
