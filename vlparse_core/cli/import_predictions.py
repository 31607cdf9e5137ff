"""`vlparse import`: another system's predictions as a run."""

import gc
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from vlparse_core.cli import options
from vlparse_core.cli.report import PROBLEMS_SHOWN, finish, noting_failures
from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import BoxConvention, BoxOrder, BoxUnits
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.structure import Failure, JointParse, Pair

if TYPE_CHECKING:
    from vlparse_core.interchange.importing import SpooledGold

_WARNINGS_SHOWN = 5


def import_predictions(
    file: Annotated[
        Path,
        Argument(help=f"Parses as {listed_suffixes()}, triples, the paper's TSV, or a grounder's output."),
    ],
    output: Annotated[Path, Option(help="The run folder to write, such as runs/NAME.")],
    dataset: Annotated[Path | None, Option(help="The dataset whose captions were predicted.")] = None,
    split: Annotated[str | None, Option(help="The dataset's split.", show_default="dev")] = None,
    photos: options.Photos = None,
    gold: Annotated[Path | None, Option(help="Gold to keep with the run.", show_default="the split's")] = None,
    proposals: Annotated[Path | None, Option(help="Each photo's `image` and `boxes`, or {id: boxes}, as JSON.")] = None,
    boxes: Annotated[BoxOrder, Option(case_sensitive=False, help="The order of a box's numbers.")] = BoxOrder.XYXY,
    units: Annotated[
        BoxUnits | None,
        Option(case_sensitive=False, help="What a box's numbers measure.", show_default="pixels, or the model's own"),
    ] = None,
    note: Annotated[str, Option(help="A line that the app shows with the run.", show_default="the file's name")] = "",
) -> None:
    """Turn another system's predictions into a run that the app can browse."""
    from vlparse_core.analysis.indexing import index_run
    from vlparse_core.formats.by_suffix import format_of
    from vlparse_core.store.kinds import RUN

    RUN.check_writable(output)
    if not (dataset or gold) and format_of(file).read_gold:
        gold = file
    target = _target(dataset, split, photos, gold)
    note = f"{note or f'Imported from {file.name}.'} {target.note}".strip()
    ending = _write(output, file, target, boxes, units, proposals, note)
    del target  # Indexing takes more memory than all before it, so nothing else is held meanwhile.
    gc.collect()
    index_run(output)
    finish(*ending)


class _Target(NamedTuple):
    """The captions and gold that a file is imported onto. With `asked`, only the captions of those ids are kept."""

    captions: Iterable[Pair] | None
    gold: "SpooledGold | None"
    bad_gold: list[str]
    note: str = ""
    asked: set[str | int | None] | None = None
    tagged: Iterable[JointParse | Failure] | None = None  # The gold, where the captions are its own.

    def keeps(self, row: Pair | JointParse | Failure) -> bool:
        return self.asked is None or row.id in self.asked


def _target(dataset: Path | None, split: str | None, photos: int | None, gold: Path | None) -> _Target:
    from vlparse_core.formats.by_suffix import each_usable_parse
    from vlparse_core.inference.source import dataset_source
    from vlparse_core.interchange.importing import SpooledGold
    from vlparse_core.store.dataset import Dataset, with_present_photos
    from vlparse_core.store.predictions import dataset_note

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


def _write(
    output: Path,
    file: Path,
    target: _Target,
    boxes: BoxOrder,
    units: BoxUnits | None,
    proposals: Path | None,
    note: str,
) -> tuple[str, list[str], int]:
    """Write the run, and return what to say of it, its first problems, and their whole number."""
    from vlparse_core.interchange.importing import ImportedPredictions
    from vlparse_core.store.kinds import RUN
    from vlparse_core.store.run import write_run

    convention = BoxConvention(boxes, units or BoxUnits.PIXELS)
    imported = ImportedPredictions(
        file, target.captions, convention, proposals, has_units=bool(units), gold=target.tagged
    )
    if target.gold:
        target.gold.check_fits(filter(target.keeps, imported.captions()))
    problems, failed, count = list[str](), list[str](), 0

    def rows() -> Iterator[JointParse | Failure]:
        nonlocal count
        for row in noting_failures(filter(target.keeps, imported.parses()), failed):
            count += 1
            yield row
        listed = set(imported.problems)  # An entry that cannot be read may stand in the run as a failure too.
        unlisted = (one for one in failed if one.partition(": ")[2] not in listed)
        problems.extend(chain((one for one in target.bad_gold if one not in listed), imported.problems, unlisted))

    gold = target.gold.parses if target.gold else None
    write_run(output, rows(), gold, note=note, problems=problems, warnings=imported.warnings)
    lines = [
        f"Wrote {output}, with predictions for {count - len(failed):,} of {count:,} captions. "
        f"Browse it with: vlparse app --runs {output.parent}",
        *imported.warnings[:_WARNINGS_SHOWN],
    ]
    if problems or len(imported.warnings) > _WARNINGS_SHOWN:
        lines.append(f"{RUN.manifest(output)} lists every problem and warning.")
    return "\n".join(lines), problems[:PROBLEMS_SHOWN], len(problems)
