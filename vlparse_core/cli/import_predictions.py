"""`vlparse import`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.cli import options
from vlparse_core.cli.report import finish, noting_failures
from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import Convention, Layout, Units

_WARNINGS_SHOWN = 5


def import_predictions(
    file: Annotated[Path, Argument(help="parses.jsonl, CoNLL-U/X, the paper's TSV, or a grounder's spans.")],
    output: Annotated[Path, Option(help="The run folder to write, such as runs/NAME.")],
    dataset: Annotated[Path | None, Option(help="The dataset whose captions were predicted.")] = None,
    split: Annotated[str | None, Option(help="The dataset's split.", show_default="dev")] = None,
    photos: options.Photos = None,
    gold: Annotated[Path | None, Option(help="Gold to keep with the run.", show_default="the split's")] = None,
    proposals: Annotated[Path | None, Option(help="JSON Lines of each photo's `image` and `boxes`.")] = None,
    boxes: Annotated[Layout, Option(case_sensitive=False, help="The order of a box's numbers.")] = Layout.XYXY,
    units: Annotated[Units, Option(case_sensitive=False, help="What a box's numbers measure.")] = Units.PIXELS,
    note: Annotated[str, Option(help="A line that the app shows with the run.", show_default="the file's name")] = "",
) -> None:
    """Turn another system's predictions into a run that the app can browse."""
    from vlparse_core.annotation.predictions.importing import captions_of, import_parses
    from vlparse_core.evaluation.join import join
    from vlparse_core.formats.by_suffix import each_usable_parse
    from vlparse_core.inference.source import dataset_source
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.store.predictions import dataset_note
    from vlparse_core.store.run import RUN, write_run
    from vlparse_core.workbench.indexing import index_run

    RUN.check_writable(output)
    of_gold: list[str] = []
    if dataset:
        work = dataset_source(dataset, split or "dev", photos, gold, None)
        captions, about = Dataset.open(dataset).pairs(split or "dev"), work.note
        truth = None if work.gold is None else list(work.gold)
        of_gold += dict.fromkeys(work.bad_gold)
    elif split or photos:
        raise VlparseError("--split and --photos choose from a dataset. Name it with --dataset.")
    elif gold:
        truth, about = list(each_usable_parse(gold, of_gold)), dataset_note(gold)
        captions = captions_of(truth, gold)
    else:
        captions, truth, about = None, None, ""
    imported = import_parses(file, captions, Convention(boxes, units), proposals)
    parses = imported.parses
    if photos:  # The whole split was joined, so that predictions for its other photos are no strangers.
        asked = {pair.id for pair in work.pairs}
        parses = [parse for parse in parses if parse.id in asked]
    if truth is not None:  # Gold that does not fit is refused.
        join(truth, parses)
    failed: list[str] = []
    parses = list(noting_failures(parses, failed))
    listed = set(imported.problems)  # An entry that cannot be read may stand in the run as a failure too.
    problems = [*of_gold, *imported.problems, *(one for one in failed if one.partition(": ")[2] not in listed)]
    note = f"{note or f'Imported from {file.name}.'} {about}".strip()
    write_run(output, parses, truth, note=note, problems=problems, warnings=imported.warnings)
    index_run(output)
    lines = [
        f"Wrote {output}, with predictions for {len(parses) - len(failed):,} of {len(parses):,} captions. "
        f"Browse it with: vlparse app --runs {output.parent}",
        *imported.warnings[:_WARNINGS_SHOWN],
    ]
    if problems or len(imported.warnings) > _WARNINGS_SHOWN:
        lines.append(f"{RUN.manifest(output)} lists every problem and warning.")
    finish("\n".join(lines), problems)
