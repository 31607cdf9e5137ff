"""`vlparse plot`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import figures, options
from vlparse_core.cli.report import finish, list_problems
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console, counted


def plot(
    run: Annotated[str, Argument(help=figures.SYSTEM)],
    names: Annotated[list[str] | None, Argument(help="The plots' names.", show_default="all that apply")] = None,
    output: Annotated[
        Path | None,
        Option(help="For one plot, NAME.pdf, .svg or .png, or its table as NAME.csv or .tex. Or else a new folder."),
    ] = None,
    kind: Annotated[
        str | None, Option("--format", help="For a folder: pdf, svg, png, csv or tex.", show_default="pdf")
    ] = None,
    width: Annotated[str, Option(help="column (7.7 cm) or page (16 cm).")] = "column",
    against: Annotated[
        list[str] | None, Option(help="Another run, or NAME=RUN, to draw beside it. May be repeated.")
    ] = None,
    gold: figures.GoldFile = None,
    agreement: Annotated[bool, Option("--agreement", help="Plot agreement with the checkpoint supervised.")] = False,
    device: options.Device = "auto",
) -> None:
    """Write plots of the Errors page, or their tables. Without --output, list those that a run has."""
    from vlparse_core.analysis.inputs import ScoringInputs
    from vlparse_core.analysis.plots.files import FORMATS, plot_file
    from vlparse_core.api.plotting import plots_of
    from vlparse_core.store.outputs import write_new_folder

    if agreement and gold:
        raise VlparseError("--agreement plots trees, with no gold. Leave out --gold.")
    inputs, kind = ScoringInputs(), kind and kind.lower().replace("latex", "tex")
    plots, remarks = plots_of([run, *(against or ())], names or (), gold, inputs, device if agreement else None)
    if output is None:
        for name, one in plots.items():
            echo(f"{name:{max(map(len, plots))}}  {one.title}")
        console.print("Write one with NAME --output FILE.pdf, or all with --output FOLDER.")
        return list_problems(inputs.problems)
    if (suffix := output.suffix[1:].lower()) not in FORMATS and (kind or not suffix.isalpha()):
        kind = kind or "pdf"
        write_new_folder(output, ((f"{name}.{kind}", plot_file(one, kind, width)) for name, one in plots.items()))
    elif kind not in (None, suffix):
        raise VlparseError(f"{output} is no name for {kind}. End it with .{kind}.")
    elif len(plots) > 1:
        raise VlparseError(f"{output} holds one plot. Name one of {', '.join(plots)}, or write to a folder.")
    else:
        next(iter(plots.values())).save(output, width)
    figures.print_remarks(remarks, as_json=True)
    finish(f"Wrote {output}, with {counted(len(plots), 'plot')}.", inputs.problems)
