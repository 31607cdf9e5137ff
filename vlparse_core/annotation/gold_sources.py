"""What gold can be taken from: a refinement, a dataset, a run or a file of parses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from vlparse_core.annotation.refinement import merging
from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import each_parse, each_usable_parse
from vlparse_core.store.dataset import Dataset, with_present_photos
from vlparse_core.store.earlier_gold import EarlierGold, GoldHolder
from vlparse_core.store.kinds import DATASET, REFINEMENT, RUN
from vlparse_core.store.predictions import dataset_note
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run, StoredParses
from vlparse_core.structure import Failure, JointParse


@dataclass(frozen=True)
class GoldSource:
    """Gold on its way to a run or a dataset. Its `parses` may be gone through only once.

    `title` is what messages call it, and `note` says who made it. `problems` gets its bad sentences as they are read.
    """

    title: str
    parses: Iterable[JointParse | Failure]
    note: str = ""
    remarks: Sequence[str] = ()
    problems: list[str] = field(default_factory=list)


def read_gold(path: Path, split: str | None = None) -> GoldSource:
    """The gold at a path. A dataset gives that of every split, or of `split`."""
    name = path.resolve().name
    if DATASET.holds(path):
        dataset = Dataset.open(path)
        dataset.check_split(split) if split else None
        if not (splits := [one for one in ([split] if split else dataset.splits) if dataset.gold_file(one)]):
            raise VlparseError(f"{path} has no gold{f' in its split {split}' if split else ''}. Choose another source.")
        parses = chain.from_iterable(dataset.each_parse("gold", one) for one in splits)
        return GoldSource(f"the dataset “{name}”", parses, dataset.note)
    if split:
        raise VlparseError(f"--split chooses from a dataset, and {path} is none. Leave it out.")
    if REFINEMENT.holds(path):
        return refined_gold(Refinement.open(path))
    if RUN.holds(path):
        if not (run := Run.open(path)).has_gold:
            raise VlparseError(f"{path} has no gold. Choose another source.")
        return GoldSource(f"the run “{name}”", run.gold_table.each())
    if path.is_dir():
        raise VlparseError(f"{path} is no refinement, dataset or run. Give one of those, or a file of parses.")
    problems: list[str] = []
    parses_in_file = with_present_photos(each_usable_parse(path, problems), path)
    return GoldSource(f"the file “{path.name}”", parses_in_file, dataset_note(path), problems=problems)


def refined_gold(refinement: Refinement, needed: int | None = None) -> GoldSource:
    """A refinement's agreed and settled samples. `needed` replaces its number of annotators."""
    samples = merging.sample_statuses(refinement, needed=needed)
    gold, missing = merging.merged_gold(refinement, samples), merging.not_in_gold(samples)
    if not gold:
        advice = "Go on with the Refine page, whose Results can also take one person's answers."
        raise VlparseError(" ".join([f"No sample of {refinement.folder} is ready.", *missing, advice]))
    waiting = f"Samples that are unsettled or have too few answers, and gave none: {len(samples) - len(gold):,}."
    return GoldSource(refinement_title(refinement), gold.values(), remarks=[waiting] if missing else [])


def refinement_title(refinement: Refinement) -> str:
    return f"the refinement “{refinement.folder.resolve().name}”"


def earlier_source(holder: GoldHolder, earlier: EarlierGold) -> GoldSource:
    """An earlier gold of a run or a dataset, to be matched anew."""

    def parses() -> Iterator[JointParse | Failure]:
        for file in earlier.files:
            yield from map(
                holder.links.found, StoredParses(file).each() if isinstance(holder, Run) else each_parse(file)
            )

    return GoldSource(f"its earlier gold number {earlier.number}", parses())
