"""The entry point, and the one place where the command line catches a user's mistake."""

import errno
import gc
import io
import sys
from collections.abc import Callable

import typer

from vlparse_core.cli import (
    annotate,
    app,
    comparing,
    data,
    export,
    gold,
    import_predictions,
    neighborhood,
    parsing,
    plotting,
    prepare,
    relink,
    scoring,
    syntax,
    training,
)
from vlparse_core.errors import STOPPED, VlparseError
from vlparse_core.progress import console

commands = typer.Typer(
    help="Induce a caption's dependency tree, its photo's scene graph and the links between them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PLAIN: dict[str, Callable[..., None]] = {
    "app": app.app,
    "prepare": prepare.prepare,
    "parse": parsing.parse,
    "features": training.features,
    "train": training.train,
    "predict": parsing.predict,
    "evaluate": scoring.evaluate,
    "compare": comparing.compare,
    "does-vision-help": scoring.does_vision_help,
    "import": import_predictions.import_predictions,
    "gold": gold.gold,
    "export": export.export,
    "plot": plotting.plot,
    "relink": relink.relink,
    "syntax": syntax.syntax,
}
for name, command in _PLAIN.items():
    commands.command(name)(command)
commands.add_typer(data.commands, name="data")
commands.add_typer(annotate.commands, name="annotate")
commands.add_typer(neighborhood.commands, name="neighborhood")
_RESUMING = ("prepare", "features", "train", "does-vision-help")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # Or it scans a large file's millions of objects over and over.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Or Windows writes a redirected output in its code page.
    try:
        commands(arguments, prog_name="vlparse")
    except BaseException as error:
        if _follows_ctrl_c(error):
            resumes = next(iter(arguments or sys.argv[1:]), None) in _RESUMING
            console.print("Stopped." + " Run the same command again to go on." * resumes, style="yellow")
            sys.exit(STOPPED)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            console.print("Error: The disk is full. Free some space, and run the same command again.", style="red")
        elif isinstance(error, VlparseError | OSError):
            console.print(f"Error: {error}", style="red")
        else:
            raise
        sys.exit(1)


def _follows_ctrl_c(error: BaseException | None) -> bool:
    """Typer turns it into an exit, and a numba kernel that is returning into a SystemError."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
