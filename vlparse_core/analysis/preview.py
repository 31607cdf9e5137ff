"""What an import would make, told before it starts."""

from dataclasses import dataclass, field
from typing import Any

Options = dict[str, Any]  # Of the import's command, by their names in Python.


@dataclass(frozen=True)
class Doubt:
    """A thing that an import would do and its user may not want. The `options` mend it, and `mend` says how."""

    text: str
    mend: str = ""
    options: Options = field(default_factory=dict)


@dataclass(frozen=True)
class Preview:
    """What was read of a source, or the `error` that stopped the reading. Its messages are worded as the command's.

    Unless it `is_whole`, it tells of the files' first records alone. `counts` and `rows` are tables, and `facts` are
    sentences by their subjects. `problems` are the first of `problem_count`. `options` were left open, and are settled
    by what was read, so the import must be given them.
    """

    counts: list[dict[str, str]] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    rows: list[dict[str, str]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0
    options: Options = field(default_factory=dict)
    is_whole: bool = True
    error: str = ""
