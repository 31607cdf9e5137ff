"""`vlparse data`: a command for each dataset layout, and those that describe or add to a dataset."""

import json
from collections.abc import Callable
from dataclasses import asdict
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer, echo
from typer.core import TyperGroup
from typer.main import get_command

from vlparse_core.cli import options
from vlparse_core.cli.report import finish
from vlparse_core.progress import counted

if TYPE_CHECKING:
    from vlparse_core.store.dataset import Contents


class _DataCommands(TyperGroup):
    """A group that makes a layout's command when it is asked for, so that other commands never read the registry."""

    def list_commands(self, ctx: Any) -> list[str]:
        from vlparse_core.datasets.layouts import LAYOUTS

        return list(dict.fromkeys([*LAYOUTS, *self.commands]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in (names := self.list_commands(ctx)):
            ctx.fail(f"There is no dataset layout or command {cmd_name!r}. Choose from {', '.join(names)}.")
        return self.commands.get(cmd_name) or _layout_command(cmd_name)


commands = Typer(
    cls=_DataCommands, help="Make a dataset folder from outside files, or describe one.", no_args_is_help=True
)


def _every_layout_option(
    *,
    output: Annotated[Path, Option(help="The dataset folder to write.")],
    captions: Annotated[
        list[Path] | None,
        Option(help="A CSV, TSV or JSON file of captions, or a folder with a PHOTO.txt for each. May be repeated."),
    ] = None,
    language: Annotated[str, Option(help="A code such as fr. Other languages than English need UPOS tags.")] = "en",
    prefix: Annotated[str, Option(help="Take only the folder's files whose names start so.")] = "",
    images: Annotated[Path | None, Option(help="The photos' folder, if it is not under SOURCE.")] = None,
    instances: Annotated[
        Path | None, Option(help="Boxes.", show_default="instances_*.json beside the captions")
    ] = None,
    photo_column: Annotated[str | None, Option(help="The column that names the photo.")] = None,
    caption_column: Annotated[str | None, Option(help="The column that holds the caption.")] = None,
    split: Annotated[
        str | None,
        Option(
            help="One split for every photo, such as train, or percentages for train, dev and test, such as 70/15/15.",
            show_default="the files' own splits, or else drawn by photo",
        ),
    ] = None,
    seed: Annotated[int, Option(help="Seeds the drawing of splits.")] = 0,
) -> None:
    """Declares the options from which each layout takes its own."""


def _layout_command(name: str) -> Any:
    """The command that imports a dataset of this layout."""
    from vlparse_core.datasets.layouts import layout_named

    layout, declared = layout_named(name), signature(_every_layout_option).parameters
    source = Parameter("source", Parameter.KEYWORD_ONLY, annotation=Annotated[Path, Argument(help=layout.source_help)])

    def run(**given: Any) -> None:
        _write(given.pop("output"), lambda: layout.read(**given))

    own = [option for key, option in declared.items() if key in ("output", *layout.options)]
    run.__signature__ = Signature([source, *own])  # type: ignore[attr-defined]
    (single := Typer(add_completion=False)).command(name, help=layout.summary)(run)
    return get_command(single)


@commands.command()
def stats(
    dataset: options.DatasetFolder, as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False
) -> None:
    """Count photos, sentences and instances, as the paper's Table 1 does."""
    from vlparse_core.cli.figures import print_remarks, print_table
    from vlparse_core.evaluation.statistics import split_statistics, statistics_table
    from vlparse_core.store.dataset import Dataset

    data = Dataset.open(dataset)
    splits = {
        name: split_statistics(data.pairs(name), data.gold(name), data.silver(name), data.scenes(name))
        for name in data.splits
    }
    if as_json:
        echo(json.dumps({name: asdict(figures) for name, figures in splits.items()}))
    else:
        print_table(statistics_table(splits))
    print_remarks([data.note], as_json)


def _write(output: Path, read: Callable[[], "Contents"]) -> None:
    """Read a dataset, write it and report on it.

    The output's place is checked first, since reading may take minutes.
    """
    from vlparse_core.store.dataset import DATASET, write_dataset

    DATASET.check_writable(output)
    contents = read()
    had_layers = any(name.startswith(("gold/", "silver/")) for name in DATASET.own_files(output))
    write_dataset(output, contents)
    lines = [f"Wrote {output}."]
    if had_layers:
        lines.append(
            "The gold and silver that vlparse wrote are replaced. `vlparse annotate merge` puts refined gold back."
        )
    for split, pairs in contents.pairs.items():
        scenes = contents.scenes.get(split, ())
        photos = {pair.image for pair in pairs if pair.image} | {scene.image for scene in scenes}
        counts = [
            counted(len(pairs), "caption") + (f" of {counted(len(photos), 'photo')}" if photos else ""),
            f"{len(contents.gold.get(split, ())):,} with gold",
            *([counted(len(scenes), "scene")] if scenes else []),
        ]
        lines.append(f"  {split}: {', '.join(counts)}")
    finish("\n".join(filter(None, [*lines, contents.note])), contents.left_out)
