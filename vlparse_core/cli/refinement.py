"""The commands `vlparse annotate start`, `status` and `merge`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Argument, Option, Typer

from vlparse_core.cli import options
from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError
from vlparse_core.progress import counted

if TYPE_CHECKING:
    from vlparse_core.annotation.refinement.merging import Score

commands = Typer()

_Folder = Annotated[Path, Argument(help="A folder made by `vlparse annotate start`.")]
_Without = Annotated[list[str] | None, Option(help="Leave this annotator out, this time only. May be repeated.")]


@commands.command()
def start(
    source: Annotated[Path, Argument(help="A run, a dataset folder, or a file of parses or CoNLL trees.")],
    output: Annotated[Path, Option(help="The refinement folder to make, such as refinements/NAME.")],
    annotators: Annotated[int, Option(min=1, help="How many must answer each sample. 1 for a person alone.")] = 2,
    split: Annotated[str, Option(help="The dataset's split.")] = "dev",
    photos: options.Photos = None,
) -> None:
    """Set out samples for people to correct on the Refine page."""
    from vlparse_core.annotation.refinement.starting import start_refinement
    from vlparse_core.store.dataset import DATASET

    refinement, left_out, treeless = start_refinement(source, output, annotators, split, photos)
    command = f"vlparse app --refinements {output.parent}"
    part = f" of the {split} split" if DATASET.holds(source) else ""
    lines = [f"Wrote {output}, with {counted(len(refinement), 'sample')}{part}. Open the Refine page of: {command}"]
    if treeless:
        advice = "`vlparse data silver` gives trees."
        lines.append(f"Samples with no tree, which annotators must draw: {treeless:,}. {advice}")
    finish("\n".join(lines), left_out)


@commands.command()
def status(refinement: _Folder, without: _Without = None) -> None:
    """Show a refinement's progress, its disagreements, and each annotator's scores against the merged gold."""
    from vlparse_core.annotation.refinement import merging
    from vlparse_core.store.refinement import Refinement

    opened = Refinement.open(refinement)
    samples = merging.standings(opened, without or ())
    out = Console(markup=False, highlight=False, emoji=False)
    stages = ", ".join(f"{stage} {len(numbers):,}" for stage, numbers in merging.by_stage(samples).items())
    out.print(f"Of {len(samples):,} samples: {stages}.", *merging.not_in_gold(samples), sep="\n", soft_wrap=True)
    if scores := merging.scores(samples, merging.merged_gold(opened, samples)):
        out.print("", _score_table(scores))


@commands.command()
def merge(
    refinement: _Folder,
    output: Annotated[Path, Option(help="A .jsonl, .conllu or .json file, or a dataset to take it as gold.")],
    without: _Without = None,
    annotators: Annotated[
        int | None, Option(min=1, help="How many answers a sample needs.", show_default="as at the start")
    ] = None,
) -> None:
    """Export the agreed and the settled samples as gold."""
    from vlparse_core.annotation.refinement import merging
    from vlparse_core.annotation.refinement.gold import export_gold
    from vlparse_core.store.dataset import DATASET
    from vlparse_core.store.refinement import Refinement

    opened = Refinement.open(refinement)
    samples = merging.standings(opened, without or (), annotators)
    gold, missing = list(merging.merged_gold(opened, samples).values()), merging.not_in_gold(samples)
    if not gold:
        advice = "Go on with the Refine page, or give --annotators 1 to take one person's answers."
        raise VlparseError(" ".join(["No sample is ready, so nothing was written.", *missing, advice]))
    lost = export_gold(opened, gold, output)
    if DATASET.holds(output):
        missing.append(
            "It replaces any earlier gold of these captions. All others keep theirs, from any earlier merge too."
        )
    finish("\n".join([f"Wrote the gold of {len(gold):,} of {len(samples):,} samples to {output}.", *missing]), lost)


def _score_table(scores: Sequence["Score"]) -> Table:
    """The scores with a column for each annotator, since a terminal has no room for the metrics side by side."""
    columns = [score.cells() for score in scores]
    table = Table("", *(Column(score.title, justify="right", overflow="fold") for score in scores), box=None)
    for title in dict.fromkeys(title for cells in columns for title in cells):
        table.add_row(title, *(cells.get(title, "") for cells in columns))
    return table
