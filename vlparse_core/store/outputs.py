"""What a command may replace with the single file that it writes, and what a result that failed may not."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.formats.factual import EXPORTED_COLUMNS
from vlparse_core.formats.photo import check_photo, photo_path
from vlparse_core.store.drafts import is_vacant, write_target, writing_file, writing_folder
from vlparse_core.store.kinds import store_of
from vlparse_core.structure import Failure

_Result = TypeVar("_Result")
# The columns of an exported table of sentences: those that it starts with, and those that may follow.
FIRST_COLUMNS = ("Sentence", "Id", "Caption")
LATER_COLUMNS = (
    *("Score", "Support", "Unsupported", "Words", "DDA", "Zero-AA", "Confidence", "Sentence F1", "Tuple F1"),
    *("Matches", "Not parsed", "File", "Problem"),
)
_HEAD_BYTES = 2**16
_BINARY_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".feather")
_STORED_FILE = re.compile(r'\{\s*"format":\s*"vlparse (?P<kind>\w+)"')
_TABULAR = re.compile(r"\\begin\{(tabular|longtable)")
_OUR_TABULAR = re.compile(r"(%.*\n)?\\begin\{tabular\}.*\n\\toprule\n(?P<header>.*) \\\\\n")
_JSON_CAPTIONS = re.compile(r'\s*[{\[].*?"(captions?|text|raw|file_name)"\s*:', re.DOTALL | re.IGNORECASE)
_OUR_VLPARSE_JSON = re.compile(r'\{"[^"]*": \{"image": \{"coco_id"')
_OUR_OTHER_TEXT = re.compile(r'\{"|\([A-Z]+ |<svg|<\?xml')  # Parses, trees and SVG may be given any name.


@dataclass(frozen=True)
class OutputFile:
    """An output file that the user named, which is refused if writing it would lose their data.

    `inputs` are the files that it is made from, and `photos` lists those files' photos.

    `kind` is that of a stored file, such as a grammar, which only another of its kind may replace. `is_own_table` tells
    from a file's start whether it is an earlier export of this kind of table, if that is no table of sentences.
    """

    path: Path
    inputs: tuple[Path, ...] = ()
    photos: Callable[[], Iterable[str | None]] = tuple
    kind: str = ""
    is_own_table: Callable[[str], bool] = lambda _: False

    def __post_init__(self) -> None:
        """Refuse the path at once, since the work that makes the file may be long."""
        if self._file.is_file() and (what := self._protected_as()):
            raise VlparseError(f"{self.path} is {what}, and would be lost. Choose another name.")
        if any(_is_same_file(self._file, one) for one in self.inputs):
            raise VlparseError(f"The output would replace the input, {self.path}. Give it another name.")

    @property
    def has_result(self) -> bool:
        """Whether an earlier result lies at the path."""
        return self._file.is_file() and self._file.stat().st_size > 0

    def writing(self) -> AbstractContextManager[Path]:
        """A context that gives a draft, which takes the file's place when the block succeeds."""
        return writing_file(self.path)

    def write_text(self, text: str) -> None:
        with self.writing() as draft:
            draft.write_text(text, encoding="utf-8")

    def unless_all_failed(self, results: Iterable[_Result]) -> Iterable[_Result]:
        """The results, to be read inside `writing`, so that failures alone replace no earlier result."""
        return unless_all_failed(results, self.path) if self.has_result else results

    @property
    def _file(self) -> Path:
        return write_target(self.path)

    def _protected_as(self) -> str | None:
        """A description of the existing file if it must not be replaced, and otherwise None."""
        if store := store_of(self._file):
            return f"part of the {store[0].kind} {store[1]}"
        with self._file.open("rb") as file:
            head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if (stored := _STORED_FILE.match(head)) and stored["kind"] != self.kind:
            return f"a stored {stored['kind']}"
        if _is_foreign_table(head, self._file.resolve().suffix.lower()) and not self.is_own_table(head):
            return "a table that vlparse did not export"
        if _JSON_CAPTIONS.match(head) and not _OUR_VLPARSE_JSON.match(head):
            return "a file of captions that vlparse did not export"
        return "one of the source's photos" if self._is_among_photos() else None

    def _is_among_photos(self) -> bool:
        """Whether the file is one of the inputs' photos. Those are listed only if it is a photo at all."""
        try:
            check_photo(str(self._file.absolute()))
        except VlparseError:
            return False
        for image in filter(None, self.photos()):
            with suppress(OSError, ValueError):
                if photo_path(image).samefile(self._file):
                    return True
        return False


def write_new_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write files, by name, as all that a folder holds. It must be new or empty."""

    def refuse_if_taken() -> tuple[()]:
        if not is_vacant(folder):
            raise VlparseError(f"{folder} already exists. Choose a new folder, or NAME.zip.")
        return ()

    refuse_if_taken()
    with writing_folder(folder, lambda _: refuse_if_taken()) as draft:
        for name, content in files:
            (draft / name).write_bytes(content)


def unless_all_failed(results: Iterable[_Result], earlier: Path) -> Iterator[_Result]:
    """The results, ending in an error if none is good. A writer that reads them then leaves `earlier` as it was."""
    has_good_one, cause = False, ""
    for result in results:
        has_good_one |= not isinstance(result, Failure)
        cause = cause or (result.error if isinstance(result, Failure) else "")
        yield result
    if not has_good_one:
        raise all_failed(earlier, cause)


def all_failed(earlier: Path, cause: str) -> VlparseError:
    """The error for a batch in which no input succeeded. `cause` is that of the first failure."""
    outcome = f"{earlier} is left as it was" if earlier.exists() else "nothing was written"
    return VlparseError(f"Every input failed, so {outcome}.{cause and f' The first failure: {cause}'}")


def _is_same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _is_foreign_table(head: str, suffix: str) -> bool:
    """Whether a file that begins with `head` is a table that vlparse did not export.

    One of our tables to which somebody has added a column counts as theirs.
    """
    if suffix == ".tex":
        ours = _OUR_TABULAR.match(head)
        return bool(_TABULAR.search(head)) and not (ours and _is_our_header(ours["header"].split(" & ")))
    if not head.strip() or _OUR_OTHER_TEXT.match(head):
        return False
    if suffix in (".csv", ".tsv"):
        names = next(csv.reader(head.replace("\0", "").splitlines()))
        return not (_is_our_header(names) or tuple("\t".join(names).split("\t")) == EXPORTED_COLUMNS)
    if suffix in (".txt", ".token"):
        # Flickr's captions come so: a photo's name or a header, and then a tab or a comma.
        return all(re.match(r"[^\t]+\t\S|[^\s,;|]+[,;|] ?\S", line) for line in head.strip().splitlines()[:2])
    return suffix in _BINARY_TABLES


def _is_our_header(names: list[str]) -> bool:
    first, later = names[: len(FIRST_COLUMNS)], names[len(FIRST_COLUMNS) :]
    return tuple(first) == FIRST_COLUMNS and "Words" in later and set(later) <= set(LATER_COLUMNS)
