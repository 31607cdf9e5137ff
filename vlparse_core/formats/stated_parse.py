"""A sentence as a file of parses states it, and the two ways to take a file that has a bad one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.structure import Failure, JointParse


class RawParse(NamedTuple):
    """A sentence as a file of parses states it, which may be a bad one.

    `fault` has a place and a cause. With it comes a failure, or a parse whose heads form a cycle.
    """

    parse: JointParse | Failure
    fault: str = ""


def all_or_nothing(sentences: Iterable[RawParse]) -> Iterator[JointParse | Failure]:
    """The parses. A sentence that cannot be read is an error."""
    for parse, fault in sentences:
        if fault and isinstance(parse, Failure):
            raise VlparseError(fault)
        yield parse


def lenient_parses(
    sentences: Iterable[RawParse], problems: list[str], cycles: list[str] | None = None
) -> Iterator[JointParse | Failure]:
    """The parses, with a failure in place of each bad sentence, so that a join by order does not shift.

    Its fault goes into `problems`.

    A greedy parser's heads may form a cycle and still be scored. With `cycles`, they are named there and stay.
    """
    has_good_one, first_fault = False, ""
    for parse, fault in sentences:
        if fault and cycles is not None and isinstance(parse, JointParse):
            cycles.append(fault)
        elif fault:
            problems.append(fault)
            first_fault = first_fault or fault
            yield Failure(parse.id, fault)
            continue
        has_good_one = True
        yield parse
    if first_fault and not has_good_one:
        raise VlparseError(first_fault)
