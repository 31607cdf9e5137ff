"""`vlparse import`: another system's predictions as a run."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vlparse_core.cli import options
from vlparse_core.cli.report import PROBLEMS_SHOWN, finish
from vlparse_core.formats.box_conventions import BoxOrder, BoxUnits
from vlparse_core.formats.parse_formats import listed_suffixes

if TYPE_CHECKING:
    from vlparse_core.api.importing import PredictionImport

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
    only_predicted: Annotated[
        bool, Option("--only-predicted", help="Leave out the photos that have no prediction, and their gold.")
    ] = False,
) -> None:
    """Turn another system's predictions into a run that the app can browse."""
    from vlparse_core.analysis.error_notes import pin_notes_beside
    from vlparse_core.analysis.indexing import index_run
    from vlparse_core.api.importing import PredictionImport
    from vlparse_core.store.kinds import RUN

    RUN.check_writable(output)
    pin_notes_beside(output)
    work = PredictionImport(
        file,
        dataset=dataset,
        split=split,
        photos=photos,
        gold=gold,
        proposals=proposals,
        boxes=boxes,
        units=units,
        only_predicted=only_predicted,
    )
    ending = _write(output, work, f"{note or f'Imported from {file.name}.'} {work.note}".strip())
    del work  # Indexing takes more memory than all before it, so nothing else is held meanwhile.
    gc.collect()
    index_run(output)
    finish(*ending)


def _write(output: Path, work: "PredictionImport", note: str) -> tuple[str, list[str], int]:
    """Write the run, and return what to say of it, its first problems, and their whole number."""
    from vlparse_core.store.kinds import RUN
    from vlparse_core.store.run import write_run

    gold, problems = work.gold.parses if work.gold else None, work.problems
    write_run(output, work.rows(), gold, note=note, problems=problems, warnings=work.imported.warnings)
    lines = [
        f"Wrote {output}, with predictions for {work.predicted:,} of {work.count:,} captions. "
        f"Browse it with: vlparse app --runs {output.parent}",
        *([str(work.shortfall)] if work.shortfall else []),
        *work.remarks[:_WARNINGS_SHOWN],
    ]
    if problems or len(work.remarks) > _WARNINGS_SHOWN:
        lines.append(f"{RUN.manifest(output)} lists every problem and warning.")
    return "\n".join(lines), problems[:PROBLEMS_SHOWN], len(problems)
