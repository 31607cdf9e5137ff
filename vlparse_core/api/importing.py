"""Another system's predictions on their way into a run, as `vlparse import` and its preview read them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, takewhile
from pathlib import Path
from typing import NamedTuple

from vlparse_core.api.failures import noting_failures
from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import BoxConvention, BoxOrder, BoxUnits
from vlparse_core.formats.by_suffix import each_usable_parse, format_of
from vlparse_core.inference.source import dataset_source
from vlparse_core.interchange.importing import ImportedPredictions, SpooledGold
from vlparse_core.progress import counted
from vlparse_core.store.dataset import Dataset, with_present_photos
from vlparse_core.store.predictions import dataset_note
from vlparse_core.structure import Failure, JointParse, Pair


class _Target(NamedTuple):
    """The captions and gold that a file is imported onto. With `asked`, only the captions of those ids are kept."""

    captions: Iterable[Pair] | None
    gold: SpooledGold | None
    bad_gold: list[str]
    note: str = ""
    asked: set[str | int | None] | None = None
    tagged: Iterable[JointParse | Failure] | None = None  # The gold, where the captions are its own.

    def keeps(self, row: Pair | JointParse | Failure) -> bool:
        return self.asked is None or row.id in self.asked


@dataclass(frozen=True)
class Shortfall:
    """The captions of a run whose photos have no prediction at all, of which there are `count`.

    `first_photos` is the number of photos that have one, if those are the first of a dataset's split.
    """

    count: int
    first_photos: int | None

    def __str__(self) -> str:
        mend = f"--photos {self.first_photos}" if self.first_photos else "--only-predicted"
        lacking = counted(self.count, "caption")
        return f"The file leaves out {lacking}, which will be scored as wrong. To leave those out too, use {mend}."


class PredictionImport:
    """A file of predictions, read and joined to its captions. The keywords are the options of `vlparse import`.

    `problems` and the counts are complete once `rows` has been gone through.
    """

    def __init__(
        self,
        file: Path,
        *,
        dataset: Path | None = None,
        split: str | None = None,
        photos: int | None = None,
        gold: Path | None = None,
        proposals: Path | None = None,
        boxes: BoxOrder = BoxOrder.XYXY,
        units: BoxUnits | None = None,
        only_predicted: bool = False,
    ) -> None:
        if not (dataset or gold) and format_of(file).read_gold:
            gold = file
        if only_predicted and not (dataset or gold):
            raise VlparseError("--only-predicted chooses among captions. Name them with --dataset or --gold.")
        self._target = target = _target(dataset, split, photos, gold)
        convention = BoxConvention(boxes, units or BoxUnits.PIXELS)
        self.imported = ImportedPredictions(
            file, target.captions, convention, proposals, has_units=bool(units), gold=target.tagged
        )
        self.gold, self.note, self.has_captions = target.gold, target.note, target.captions is not None
        self.problems: list[str] = []
        self.count = self.predicted = 0
        self.shortfall: Shortfall | None = None
        self.passed_over = 0  # Predictions for the photos past `photos`.
        if self.gold:
            self.gold.check_fits(filter(target.keeps, self.imported.captions()))
        self._is_kept = self._weigh_coverage(only_predicted, is_split=bool(dataset))

    @property
    def remarks(self) -> list[str]:
        """What was passed over, and what was read but may be misread."""
        passed = f"Passed over {counted(self.passed_over, 'prediction')} for the photos past --photos."
        return [passed] * bool(self.passed_over) + self.imported.warnings

    def rows(self) -> Iterator[JointParse | Failure]:
        """The run's rows, once."""
        failed: list[str] = []
        asked = filter(self._target.keeps, self.imported.parses())
        kept = (row for place, row in enumerate(asked) if self._is_kept is None or self._is_kept[place])
        for row in noting_failures(kept, failed):
            self.count += 1
            yield row
        self.predicted = self.count - len(failed)
        listed = set(self.imported.problems)  # An entry that cannot be read may stand in the run as a failure too.
        unlisted = (one for one in failed if one.partition(": ")[2] not in listed)
        bad_gold = (one for one in self._target.bad_gold if one not in listed)
        self.problems.extend(chain(bad_gold, self.imported.problems, unlisted))

    def _weigh_coverage(self, only_predicted: bool, is_split: bool) -> list[bool] | None:
        """Note which photos the file leaves out, and return whether each caption is kept, unless all are.

        A caption with no photo stands for itself.
        """
        if self.imported.is_complete and self._target.asked is None:
            return None
        owners: list[str | int] = []
        is_covered: dict[str | int, bool] = {}
        for caption, is_attempted in self.imported.attempts():
            if not self._target.keeps(caption):
                self.passed_over += is_attempted
                continue
            owners.append(owner := caption.image or len(owners))
            is_covered[owner] = is_covered.get(owner, False) or is_attempted
        is_kept = [is_covered[owner] for owner in owners]
        if all(is_kept) or not any(is_kept):
            return None
        if not only_predicted:
            first = len(list(takewhile(bool, is_covered.values())))
            are_first = is_split and first == sum(is_covered.values()) and isinstance(owners[0], str)
            self.shortfall = Shortfall(is_kept.count(False), first if are_first else None) if self.gold else None
            return None
        share = f"{sum(is_kept):,} of {counted(len(is_kept), 'caption')}"
        self.note = f"It keeps the {share} that the file covers. {self.note}".strip()
        if self.gold:
            has_caption = self.gold.has_caption(filter(self._target.keeps, self.imported.captions()), is_kept)
            self.gold = SpooledGold(compress(self.gold.parses, has_caption)) if any(has_caption) else None
        return is_kept


def _target(dataset: Path | None, split: str | None, photos: int | None, gold: Path | None) -> _Target:

    if dataset:
        work = dataset_source(dataset, split or "dev", photos, gold, None)
        truth = None if work.gold is None else SpooledGold(work.gold)
        # The whole split is joined, so that predictions for its other photos are no strangers.
        captions = Dataset.open(dataset).each_pair(split or "dev")
        asked = {pair.id for pair in work.pairs} if photos else None
        return _Target(captions, truth, list(dict.fromkeys(work.bad_gold)), work.note, asked)
    if split or photos:
        raise VlparseError("--split and --photos choose from a dataset. Name it with --dataset.")
    if not gold:
        return _Target(None, None, [])
    bad_gold: list[str] = []
    truth = SpooledGold(with_present_photos(each_usable_parse(gold, bad_gold), gold))
    return _Target(truth.as_captions(gold.parent), truth, bad_gold, dataset_note(gold), tagged=truth.parses)
