"""The project's error."""

from collections.abc import Iterator
from contextlib import contextmanager

SOME_FAILED, STOPPED = 3, 130  # Exit statuses.


class VlparseError(ValueError):
    """A mistake in what the user gave. The message names the place, the cause and the mend."""


class SetupError(VlparseError):
    """A cause that lies in the machine and would fail every input alike, so a batch stops at it."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place, such as a file and a line, before the message of any project error raised inside."""
    try:
        yield
    except VlparseError as error:
        raise (SetupError if isinstance(error, SetupError) else VlparseError)(f"{place}: {error}") from error


@contextmanager
def noted(problems: list[str]) -> Iterator[None]:
    """End the block at a project error and keep its message, so that a batch goes on to its next row."""
    try:
        yield
    except VlparseError as error:
        problems.append(str(error))
