"""The entry point, and the one place where the command line catches a user's mistake."""

import gc
import sys

import typer

from vlparse_core.cli import (
    annotate,
    app,
    compare,
    data,
    does_vision_help,
    evaluate,
    export,
    features,
    import_predictions,
    neighborhood,
    parse,
    predict,
    recognition,
    refinement,
    shapes,
    silver,
    syntax,
    train,
)
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console

commands = typer.Typer(
    help="Induce a caption's dependency tree, its photo's scene graph and the links between them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (app.app, parse.parse, features.features, train.train, predict.predict, evaluate.evaluate):
    commands.command()(command)
commands.command()(compare.compare)
commands.command()(does_vision_help.does_vision_help)
commands.command("import")(import_predictions.import_predictions)
commands.command()(export.export)
commands.command()(syntax.syntax)
data.commands.command()(shapes.shapes)
data.commands.command()(silver.silver)
commands.add_typer(data.commands, name="data")
annotate.commands.add_typer(refinement.commands)
commands.add_typer(annotate.commands, name="annotate")
neighborhood.commands.add_typer(recognition.commands)
commands.add_typer(neighborhood.commands, name="neighborhood")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # Or it scans a large file's millions of objects over and over.
    try:
        commands(arguments, prog_name="vlparse")
    except (VlparseError, OSError) as error:
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
