"""`vlparse data`: a command for each dataset layout, and those that draw, describe or add to a dataset."""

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
from vlparse_core.errors import VlparseError
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.progress import console, counted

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
    language: Annotated[str, Option(help="A code such as de. A treebank that is not English needs UPOS tags.")] = "en",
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
        _write(given.pop("output"), lambda: layout.read(**given), bool(given.get("split")))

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


def _write(output: Path, read: Callable[[], "Contents"], has_split: bool) -> None:
    """Read a dataset, write it and report on it.

    The output's place is checked first, since reading may take minutes.
    """
    from vlparse_core.datasets.language import language_doubt, language_of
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
    lines.append(contents.note)
    if contents.are_splits_drawn and not has_split:
        lines.append("The files name no splits. To keep every photo in one, use --split dev.")
    lines.append(language_doubt(contents.language, language_of(contents)))
    finish("\n".join(filter(None, lines)), contents.left_out)


@commands.command()
def shapes(
    output: Annotated[Path, Option(help="The dataset folder to write. It holds the photos too.")],
    photos: Annotated[int, Option(help="How many to draw, from 5 to 10,000. Each has five captions.")] = 300,
    seed: int = 0,
    ambiguous: Annotated[
        bool, Option("--ambiguous", help="Draw twin pictures, whose captions have an attachment that only they settle.")
    ] = False,
) -> None:
    """Draw a synthetic corpus of coloured shapes, with exact gold."""
    from vlparse_core.datasets.shapes.corpus import write_corpus

    corpus = write_corpus(output, photos, seed, ambiguous)
    sizes = ", ".join(f"{len(scenes):,} {split}" for split, scenes in corpus.scenes.items())
    console.print(f"Wrote {output}, with five captions for each photo: {sizes}.\n{corpus.note}")


@commands.command()
def silver(
    dataset: options.DatasetFolder,
    trees: Annotated[Path | None, Argument(help=f"A parser's trees, as {listed_suffixes()}.")] = None,
    spacy: Annotated[str | None, Option(metavar="MODEL", help="Parse with spaCy, such as en_core_web_sm.")] = None,
    split: Annotated[list[str] | None, Option(help="A split. May be repeated.", show_default="all")] = None,
    checkpoint: Annotated[str | None, Option(help="Parse with a checkpoint that gives relations: supervised.")] = None,
    device: options.Device = "auto",
) -> None:
    """Attach a parser's trees to a dataset, as silver. Training never reads them."""
    from vlparse_core.interchange.silver import attach_silver, trees_from_file, trees_from_parser, trees_from_spacy
    from vlparse_core.store.dataset import Dataset

    if sum(map(bool, (trees, spacy, checkpoint))) != 1:
        raise VlparseError("Give either a file of trees or --spacy MODEL or --checkpoint supervised.")
    opened = Dataset.open(dataset)
    captions = {name: opened.pairs(name) for name in split or opened.splits}
    if checkpoint:
        from vlparse_core.inference.parser import Parser

        parser = Parser.load(checkpoint, device)
        if (own := parser.config.language) != opened.language:
            raise VlparseError(
                f"The checkpoint {checkpoint} knows the language {own!r}, and the dataset declares "
                f"{opened.language!r}. Give a file of trees, or --spacy MODEL."
            )
        result = trees_from_parser(parser, checkpoint, captions)
    else:
        result = trees_from_file(trees, captions) if trees else trees_from_spacy(spacy or "", captions)
    lines = [f"Attached silver trees to {dataset}."]
    for name, found in result.found.items():
        if found:
            attach_silver(opened, name, found)
        lines.append(f"  {name}: {len(found):,} of {len(captions[name]):,} captions")
    if untagged := sum(not tree.tags for found in result.found.values() for tree in found):
        lines.append(f"Trees without tags, which cannot be rewritten: {untagged:,}.")
    if result.cycles:
        lines.append(f"Trees in which a cycle was cut: {len(result.cycles):,}. The first: {result.cycles[0]}")
    lines.append(f"They replace any earlier silver of these captions. To link them: vlparse annotate align {dataset}")
    finish("\n".join(lines), result.problems)
