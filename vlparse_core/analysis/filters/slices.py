"""Slices, which are filters with names: the saved ones, and the examples that stand in until one is saved."""

from collections.abc import Mapping
from typing import NamedTuple

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.errors import VlparseError

EXAMPLE_SLICES = {
    "long arcs": Filter(where="gold_length>=4"),
    "prepositions": Filter(tags=("IN", "ADP")),
    "plural nouns": Filter(tags=("NNS",)),
    "small things": Filter(type=("object",), where="box_size<64"),
    "long sentences": Filter(length=(14, 60)),
}


class Slices(NamedTuple):
    """The usable slices' filters by name, and what is wrong with each of the others."""

    filters: dict[str, Filter]
    problems: dict[str, str]

    @classmethod
    def read(cls, queries: Mapping[str, str]) -> "Slices":
        """The slices with these saved queries. One that is no valid filter costs only itself."""
        filters, problems = {}, {}
        for name, query in queries.items():
            try:
                filters[name] = Filter.parse(query).checked()
            except VlparseError as error:
                problems[name] = f"The slice “{name}” cannot be used. {error}"
        return cls(filters, problems)
