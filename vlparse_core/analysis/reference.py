"""The reference trees of a run: what the `supervised` checkpoint makes of its tokens, kept beside the run's index.

They let a run with no gold be analysed. They are never its gold, and nothing but scoring reads them.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.analysis.indexing import Report, spare_folder
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import REFERENCE
from vlparse_core.interchange.parser_trees import TreeParser, parser_trees
from vlparse_core.shipped import ASSETS
from vlparse_core.store.checkpoint import CHECKPOINT, find_checkpoint, weights_hash
from vlparse_core.store.drafts import writing_file
from vlparse_core.store.index import ReferenceTrees
from vlparse_core.store.run import INDEXES, Run, write_parquet
from vlparse_core.structure import Failure, JointParse
from vlparse_core.structure.sentence import ENGLISH
from vlparse_core.syntax.language import is_foreign

_COLUMNS = ("id", "error", "tokens", "heads", "sentences")
_SAMPLE = 500  # So many of the first parses tell a run's language, and whether it has trees.
_ENGLISH_ALONE = f"The checkpoint “{REFERENCE}” knows English alone, so agreement with it would mean nothing."
_Parses = Iterable[JointParse | Failure]


def reference_checkpoint() -> Path:
    """The folder of the checkpoint that makes the reference trees."""
    return find_checkpoint(REFERENCE)


def check_run(run: Run) -> None:
    """Refuse a run whose agreement with the reference trees would mean nothing."""
    language = (run.checkpoint.get("config") or {}).get("language", ENGLISH)
    if language != ENGLISH:
        raise VlparseError(f"This run's model is for the language {language!r}. {_ENGLISH_ALONE}")
    check_parses(run.parse_table.each(columns=_COLUMNS))


def check_parses(parses: _Parses) -> None:
    """Refuse parses that have no trees, or are mostly in another language than English."""
    sample = list(islice((one for one in parses if isinstance(one, JointParse)), _SAMPLE))
    if not any(one.has_tree for one in sample):
        raise VlparseError(f"These predictions have no trees to compare with those of “{REFERENCE}”.")
    if 2 * sum(is_foreign(one.tokens, ENGLISH) for one in sample) > len(sample):
        raise VlparseError(f"Most of these captions are in another language. {_ENGLISH_ALONE}")


def reference_trees(parser: TreeParser, parses: _Parses, ids: pa.Table) -> Iterator[JointParse | Failure]:
    """A tree for each parse, or a failure where that failed or is not in English. `ids` are those of all the parses.

    Where two share an id, the trees have none, and so are joined by order.
    """
    names = pc.utf8_normalize(ids["id"].combine_chunks().drop_null(), "NFD")
    are_distinct = pc.count_distinct(names).as_py() == len(names)
    captions = (
        Failure(one.id, _ENGLISH_ALONE) if isinstance(one, JointParse) and is_foreign(one.tokens, ENGLISH) else one
        for one in parses
    )
    return (tree if are_distinct else replace(tree, id=None) for tree in parser_trees(parser, captions))


def kept_reference(run: Run) -> ReferenceTrees | None:
    """The run's reference trees, if they have been made for these very parses by the present checkpoint."""
    if any(_folder(run).glob("reference-*")):  # Naming the file takes reading the run through.
        with suppress(VlparseError):
            if len(trees := ReferenceTrees(_file(run))) == len(run):
                return trees
    return None


def make_reference(run: Run, parser: TreeParser, report: Report = lambda _: None) -> ReferenceTrees:
    """Make and keep the reference trees of a run that passes `check_run`. `parser` is the reference checkpoint's."""
    path, table, size = _file(run), run.parse_table, len(run)

    def trees() -> Iterator[JointParse | Failure]:
        for done, tree in enumerate(reference_trees(parser, table.each(columns=_COLUMNS), table.ids())):
            report(done / size)
            yield tree

    path.parent.mkdir(exist_ok=True)
    with writing_file(path) as draft:
        write_parquet(draft, trees())
    return ReferenceTrees(path)


def _folder(run: Run) -> Path:
    """Beside the run's index or, for a run that is built in or cannot be written to, a temporary folder."""
    folder = run.folder.resolve() / INDEXES
    is_writable = os.access(folder if folder.exists() else folder.parent, os.W_OK)
    return folder if is_writable and not folder.is_relative_to(ASSETS.resolve()) else spare_folder()


def _file(run: Run) -> Path:
    folder = reference_checkpoint()
    made_by = _checkpoint_stamp(folder, CHECKPOINT.manifest(folder).stat().st_mtime_ns)
    stamp = hashlib.sha256(f"{made_by} {run.parse_table.digest}".encode()).hexdigest()
    return _folder(run) / f"reference-{stamp[:16]}.parquet"


@lru_cache(1)
def _checkpoint_stamp(folder: Path, written: int) -> str:
    return f"{version('vlparse')} {weights_hash(folder)}"
