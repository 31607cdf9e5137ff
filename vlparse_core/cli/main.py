"""The entry point, and the one place where the command line catches a user's mistake."""

import sys

import typer

from vlparse_core.cli import app, data, evaluate, features, parse, predict, train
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
commands.add_typer(data.commands, name="data")


def main(arguments: list[str] | None = None) -> None:
    try:
        commands(arguments, prog_name="vlparse")
    except (VlparseError, OSError) as error:
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
