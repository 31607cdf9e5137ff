"""How a batch tells its caller of the inputs that failed."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

from vlparse_core.structure import Failure, JointParse


def noting_failures(results: Iterable[JointParse | Failure], problems: list[str]) -> Iterator[JointParse | Failure]:
    """The results, unchanged. `problems` gets a message for each failure as it passes."""
    for number, result in enumerate(results, 1):
        if isinstance(result, Failure):
            problems.append(f"{f'Input {number}' if result.id is None else result.id}: {result.error}")
        yield result


def warn_of(problems: Sequence[str]) -> None:
    """Warn the caller of a public function once, if any inputs failed."""
    if problems:
        message = f"{len(problems):,} of the inputs failed, and any others were kept. The first: {problems[0]}"
        warnings.warn(message, stacklevel=3)
