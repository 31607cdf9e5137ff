"""Changing the gold of a run or a dataset. What it had before is kept in `earlier-gold/N`, and can be put back."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from vlparse_core.errors import VlparseError
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.folder import FolderFormat, file_hash
from vlparse_core.store.kinds import DATASET, EARLIER_GOLD, RUN
from vlparse_core.store.run import Run, is_built_in

GoldHolder = Run | Dataset
_FOLDER, _LOCK = "earlier-gold", ".lock"


@dataclass(frozen=True)
class EarlierGold:
    """All the gold that a run or a dataset had until a change. With no `files`, it had none.

    `captions` is the hash of the file that held the sentences then, and `replaced` is the time of the change.
    """

    folder: Path
    files: tuple[Path, ...]
    captions: str
    note: str
    replaced: str
    replaced_by: str

    @classmethod
    def open(cls, folder: Path) -> "EarlierGold":
        record = EARLIER_GOLD.read(folder)
        files = tuple(folder / Path(str(name)).name for name in record["files"])
        return cls(folder, files, *(record[key] for key in ("captions", "note", "replaced", "replaced_by")))

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def title(self) -> str:
        """A line that tells it from the others."""
        what = "the gold" if self.files else "no gold, as"
        return f"{self.number}: {what} before {self.replaced_by} ({self.replaced})"

    def fits(self, holder: GoldHolder) -> bool:
        """Whether the run or the dataset holds the very sentences that it held then."""
        return self.captions == captions_hash(holder)


def open_holder(folder: Path) -> GoldHolder:
    """The run or the dataset in a folder."""
    if RUN.holds(folder):
        return Run.open(folder)
    if DATASET.holds(folder):
        return Dataset.open(folder)
    raise VlparseError(f"{folder} is neither a run nor a dataset. Name one of those.")


def earlier_golds(holder: GoldHolder) -> list[EarlierGold]:
    """The earlier golds that can be opened, newest first."""
    found = []
    for number in sorted(_numbers(holder), reverse=True):
        with suppress(VlparseError):
            found.append(EarlierGold.open(holder.folder / _FOLDER / str(number)))
    return found


def earlier_gold_files(folder: Path) -> set[str]:
    """The names, in a run or a dataset, of all that vlparse wrote to keep its earlier gold."""
    kept = (one for one in (folder / _FOLDER).glob("[0-9]*") if not one.is_symlink())
    return {
        f"{_FOLDER}/{_LOCK}",
        *(path.relative_to(folder).as_posix() for one in kept for path in EARLIER_GOLD.files_in(one)),
    }


@dataclass(frozen=True)
class GoldChange:
    """A change that is under way. New gold is written into `drafts`, under the names of the holder's own files."""

    holder: GoldHolder
    drafts: Path

    def commit(self, new: Mapping[str, Path | None], note: str, cause: str) -> EarlierGold | None:
        """Put these files in place, by their names in the folder, and remove those that are None.

        Returns the gold as it was, or None if nothing differs. `cause` names what the new gold comes from.
        """
        folder, kind = self.holder.folder, _kind(self.holder)
        changed = {name: file for name, file in new.items() if not _is_same(folder / name, file)}
        if not changed:
            return None
        kind.check_writable(folder, list(changed))
        kept = self._keep(cause)
        with ExitStack() as writing:  # No file takes its place until all are whole.
            for name, file in changed.items():
                if file:
                    shutil.copyfile(file, writing.enter_context(kind.writing_one(folder, name)))
        with kind.changing(folder) as manifest:
            manifest["note"] = note
            for name in (name for name, file in changed.items() if file is None):
                (folder / name).unlink()
                if name in manifest.get("files", ()):
                    manifest["files"].remove(name)
        return kept

    def put_back(self, earlier: EarlierGold) -> EarlierGold | None:
        """Commit an earlier gold that fits, byte for byte."""
        if lost := next((file for file in earlier.files if not file.is_file()), None):
            raise EARLIER_GOLD.damaged(lost)
        files = {file.name: file for file in earlier.files}
        new = {name: files.get(Path(name).name) for name in gold_names(self.holder)}
        return self.commit(new, earlier.note, f"the return to number {earlier.number}")

    def _keep(self, cause: str) -> EarlierGold:
        holder = self.holder
        files = [path for name in gold_names(holder) if (path := holder.folder / name).exists()]
        record = {"files": [file.name for file in files], "captions": captions_hash(holder), "note": holder.note}
        record |= {"replaced": f"{datetime.now().astimezone():%Y-%m-%d %H:%M}", "replaced_by": cause}
        folder = holder.folder / _FOLDER / str(max(_numbers(holder), default=0) + 1)
        with EARLIER_GOLD.writing(folder, record) as draft:
            for file in files:
                shutil.copyfile(file, draft / file.name)
        return EarlierGold.open(folder)


@contextmanager
def changing_gold(folder: Path) -> Iterator[GoldChange]:
    """Keep others from changing the gold of a run or a dataset, so that two changes at once both hold."""
    if is_built_in(open_holder(folder).folder):
        raise VlparseError("A built-in run is never changed, and has no earlier gold.")
    with FileLock(folder / _FOLDER / _LOCK), tempfile.TemporaryDirectory(prefix="vlparse-") as drafts:
        yield GoldChange(open_holder(folder), Path(drafts))


def gold_names(holder: GoldHolder) -> list[str]:
    """The names that gold has in the folder: a run's one, or one for each of a dataset's splits, in their order."""
    return [RUN.files[1]] if isinstance(holder, Run) else [DATASET.files[1].format(split=one) for one in holder.splits]


def _kind(holder: GoldHolder) -> FolderFormat:
    return RUN if isinstance(holder, Run) else DATASET


def captions_hash(holder: GoldHolder) -> str:
    """The hash of the file that holds the sentences."""
    return file_hash(holder.folder / _kind(holder).files[0])


def _numbers(holder: GoldHolder) -> list[int]:
    return [int(path.name) for path in (holder.folder / _FOLDER).glob("*") if path.name.isdecimal()]


def _is_same(present: Path, new: Path | None) -> bool:
    return present.exists() and filecmp.cmp(present, new, shallow=False) if new else not present.exists()
