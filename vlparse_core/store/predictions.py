"""A system's predictions, from a run or a file, with the gold to score them on and the notes that go with both."""

from dataclasses import dataclass
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import each_usable_parse
from vlparse_core.formats.parse_table import GOLD_COLUMNS, RANKED_COLUMNS, SCORED_COLUMNS, PackedParses, ParseTable
from vlparse_core.formats.photo import SAMPLE, synthetic_folder
from vlparse_core.shipped import ASSETS
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.drafts import finish_replacing
from vlparse_core.store.run import Run

SYNTHETIC_RUNS = ("shipped", "trained")
SAMPLE_RUNS = {f"{SAMPLE}default": ASSETS / "samples", f"{SAMPLE}label-free": ASSETS / "samples-label-free"}


@dataclass(frozen=True)
class Gold:
    """The parses to score against, with the note that says where they are from."""

    parses: ParseTable
    note: str

    @classmethod
    def read(cls, path: Path, problems: list[str]) -> "Gold":
        """The gold in a file of parses. `problems` gets a message for each one that is unusable."""
        if DATASET.holds(path):
            files = " or ".join(map(str, sorted(path.glob("gold/*.jsonl")))) or "but it has no gold"
            raise VlparseError(f"{path} is a dataset. Give one split's file of gold, {files}.")
        return cls(PackedParses.of(each_usable_parse(path, problems), GOLD_COLUMNS), dataset_note(path))


@dataclass(frozen=True)
class Predictions:
    """A system's parses, with the run that holds them, or None if they come from a file."""

    parses: ParseTable
    run: Run | None

    @classmethod
    def read(cls, path: Path, ranked: bool, problems: list[str], cycles: list[str]) -> "Predictions":
        """The predictions in a file, a run folder or a built-in run.

        `ranked` keeps a file's candidates and proposals.
        """
        built_in = built_in_runs()
        if str(path).startswith(SAMPLE) and str(path) not in built_in:
            shapes, photos = " or ".join(synthetic_runs()), " or ".join(SAMPLE_RUNS)
            raise VlparseError(f"There is no built-in run {path}. Choose {shapes} for shapes, and {photos} for photos.")
        finish_replacing(path := built_in.get(str(path), path))
        if path.is_dir():
            if not len((run := Run.open(path)).parse_table):
                raise VlparseError(f"{path} holds no sentence. Make the run again, or give another.")
            return cls(run.parse_table, run)
        return cls(
            PackedParses.of(each_usable_parse(path, problems, cycles), SCORED_COLUMNS + RANKED_COLUMNS * ranked), None
        )

    @property
    def note(self) -> str:
        return "" if self.run is None else self.run.note

    def own_gold(self) -> Gold | None:
        """The gold that is stored with the run, if there is any."""
        return Gold(self.run.gold_table, self.note) if self.run is not None and self.run.has_gold else None


def built_in_runs() -> dict[str, Path]:
    """The runs that are shipped, by the names that commands take: those on photos, and then those on shapes."""
    return SAMPLE_RUNS | synthetic_runs()


def synthetic_runs() -> dict[str, Path]:
    """The built-in runs on the corpus of shapes, by name."""
    return {f"{SAMPLE}synthetic-{name}": synthetic_folder() / name for name in SYNTHETIC_RUNS}


def dataset_note(path: Path) -> str:
    """The note of the dataset whose gold or silver this file is, if it is any's."""
    return dataset.note if (dataset := Dataset.holding(path)) else ""
