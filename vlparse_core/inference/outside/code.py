"""The user's own code: how it is named, imported and called, and how its faults are told.

This is the one place that imports code by a name. Only the command line and Python may give it one.
"""

import hashlib
import inspect
import json
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module, invalidate_caches
from itertools import islice
from pathlib import Path
from traceback import StackSummary, TracebackException
from types import ModuleType
from typing import Any, TypeVar

from PIL import Image

from vlparse_core.errors import VlparseError
from vlparse_core.formats.jsonl import Record, as_record
from vlparse_core.formats.photo import Pixels

# The environment variable of a process whose arguments came from a page or a stored job. If its value is a model's
# name, which `vlparse app --model` gave, that one alone may be imported.
NO_CODE = "VLPARSE_NO_CODE"
HOW_TO_NAME = "FILE.py:MyParser or package.module:MyParser"
_NAME = re.compile(r"(?P<file>.+\.py)(?::(?P<in_file>.*))?|(?P<module>\w+(?:\.\w+)*):(?P<in_module>[\w.]+)")
_Item = TypeVar("_Item")
_METHOD = "a method `parse(self, tokens, photo)`"
_OURS = (f"{Path(__file__).parents[2]}{os.sep}", "<frozen importlib", inspect.getfile(import_module))


class OutsideModel:
    """One instance of the user's class, which one thread at a time may call.

    `name` is as it was given, and `code` is its `full_name`.
    """

    def __init__(self, given: object) -> None:
        """Take a name such as `FILE.py:MyParser`, a class or an instance."""
        kind = given if isinstance(given, type) else type(given)
        self.name = given if isinstance(given, str) else f"{kind.__module__}:{kind.__qualname__}"
        self.code, self._lock = full_name(self.name), threading.Lock()
        found = _imported(given) if isinstance(given, str) else given
        if isinstance(found, type):
            with _guarded(f"Making {self.name} with no arguments"):
                found = found()
        with _guarded(self.name):
            self._parse: Any = getattr(found, "parse", None)
        if not callable(self._parse):
            raise VlparseError(f"{self.name} has no method `parse`. A model is a class with {_METHOD}.")
        try:
            with suppress(ValueError):  # A compiled method may have no signature.
                inspect.signature(self._parse).bind([], None)
        except TypeError as error:
            raise VlparseError(f"The `parse` of {self.name} takes other arguments. It needs {_METHOD}.") from error

    def record(self, tokens: Sequence[str], pixels: Pixels | None) -> Record:
        """What the model returns for one sentence, with lists for its arrays and tensors. It gets its own copies."""
        photo = None if pixels is None else Image.fromarray(pixels)
        with self._lock:  # Until the answer is copied, since the model may use its arrays again.
            with _guarded(self.name):
                answer = self._parse(list(tokens), photo)
            if not isinstance(answer, Mapping):
                what = "None" if answer is None else f"a value of the type {type(answer).__name__}"
                raise VlparseError(f'{self.name} returned {what}. Return a dict, such as {{"heads": [2, 0]}}.')
            with _guarded(f"Reading the answer of {self.name}"):
                return as_record(json.loads(json.dumps(dict(answer), default=_as_plain)))


def names_code(checkpoint: object) -> bool:
    """Whether a checkpoint's name means code. A `Path` never does, and neither does the name of a folder."""
    return isinstance(checkpoint, str) and bool(_NAME.fullmatch(checkpoint)) and not os.path.isdir(checkpoint)  # noqa: PTH112


def full_name(name: str) -> str:
    """A model's name with its file's absolute path, which is the same from any folder. Nothing is imported."""
    parts = _NAME.fullmatch(name)
    return f"{Path(parts['file']).expanduser().resolve()}:{parts['in_file']}" if parts and parts["file"] else name


@contextmanager
def printing_aside() -> Iterator[None]:
    """Send to standard error whatever the block prints, also through a library or a child process."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def each_printing_aside(items: Iterator[_Item]) -> Iterator[_Item]:
    """The items, each made under `printing_aside`. Their reader may still write to standard output."""
    while True:
        with printing_aside():
            made = list(islice(items, 1))
        if not made:
            return
        yield made[0]


def _imported(name: str) -> object:
    """The class, or whatever else the name means."""
    if os.environ.get(NO_CODE, "") not in ("", name):
        raise VlparseError(f"There is no checkpoint {name}. A job of the app imports no code, so use the command line.")
    if not (parts := _NAME.fullmatch(name)):
        raise VlparseError(f"{name} names no model. Give {HOW_TO_NAME}.")
    place, attribute = parts["file"] or parts["module"], parts["in_file"] or parts["in_module"]
    if not attribute:
        raise VlparseError(f"Name the class too, as in {place}:MyParser.")
    module = _file_module(place) if parts["file"] else _named_module(place)
    found: object = module
    for part in attribute.split("."):
        with _guarded(name):
            found = getattr(found, part, None)
    if found is None:
        models = [key for key, one in vars(module).items() if isinstance(one, type) and hasattr(one, "parse")]
        mend = f"It has: {', '.join(models)}." if models else f"Write one with {_METHOD}."
        raise VlparseError(f"{place} has no class {attribute}. {mend}")
    return found


def _file_module(file: str) -> ModuleType:
    """The file as it is now, run under a name of its own, so that a `random.py` does not take the place of Python's."""
    if not (path := Path(file).expanduser().resolve()).is_file():
        raise VlparseError(f"There is no file {file}.")
    module = ModuleType(f"vlparse_model_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    with _looking_in(path.parent), _guarded(f"Importing {file}"):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _named_module(name: str) -> ModuleType:
    with _looking_in(Path.cwd()), _guarded(f"Importing {name}"):
        try:
            return import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):  # The module is there, and lacks another.
                raise
    raise VlparseError(f"There is no module {name}, installed or in this folder. Give {HOW_TO_NAME}.")


@contextmanager
def _looking_in(folder: Path) -> Iterator[None]:
    """Let the block import from the folder first. Later it comes last, and so hides nothing that vlparse imports."""
    sys.path.insert(0, entry := str(folder))
    invalidate_caches()
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(entry)
        if entry not in sys.path:
            sys.path.append(entry)


@contextmanager
def _guarded(doing: str) -> Iterator[None]:
    """Turn what the user's code raises, but Ctrl+C, into an error of one line with their traceback beneath."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        told = TracebackException.from_exception(error)
        _drop_our_frames(told)
        if isinstance(error, SystemExit):
            mend = 'Raise an exception instead, and keep a script\'s own work under `if __name__ == "__main__":`.'
            summary = f"{doing} called sys.exit({error.code!r}). {mend}"
        else:
            cause = next(line for line in told.format_exception_only() if not line.startswith(" "))
            summary = f"{doing} raised {cause.splitlines()[0]}"
        traceback = "".join(told.format()) if told.stack or isinstance(error, SyntaxError) else ""
        raise VlparseError(f"{summary}\n{traceback}".strip().encode(errors="replace").decode()) from error


def split_traceback(message: str) -> tuple[str, str]:
    """A message without the traceback that an outside model's fault puts beneath it, and that traceback."""
    summary, _, rest = message.partition("\n")
    starts = ("Traceback (most recent call last)", "  File ", "  + Exception Group")
    return (summary, rest) if any(line.startswith(starts) for line in rest.splitlines()) else (message, "")


def _drop_our_frames(told: TracebackException) -> None:
    theirs = [frame for frame in told.stack if not frame.filename.startswith(_OURS)]
    while theirs and theirs[0].filename == contextmanager.__code__.co_filename:
        del theirs[0]
    told.stack = StackSummary.from_list(theirs)
    for other in filter(None, (told.__cause__, told.__context__, *(told.exceptions or ()))):
        _drop_our_frames(other)


def _as_plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterator | range | set | frozenset) else str(value)
