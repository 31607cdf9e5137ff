"""`vlparse data`"""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from vlparse_core.cli import options
from vlparse_core.cli.report import finish
from vlparse_core.datasets.splits import Splitting
from vlparse_core.progress import counted

if TYPE_CHECKING:
    from vlparse_core.store.dataset import Contents

commands = Typer(help="Make a dataset folder from outside files, or describe one.", no_args_is_help=True)

Output = Annotated[Path, Option(help="The dataset folder to write.")]
Images = Annotated[Path | None, Option(help="The photos' folder, if it is not under SOURCE.")]
Captions = Annotated[
    list[Path] | None,
    Option(help="A CSV, TSV or JSON file of captions, or a folder with a PHOTO.txt for each. May be repeated."),
]
Split = Annotated[
    str | None,
    Option(
        help="One split for every photo, such as train, or percentages for train, dev and test, such as 70/15/15.",
        show_default="the files' own splits, or else drawn by photo",
    ),
]
Seed = Annotated[int, Option(help="Seeds the drawing of splits.")]


@commands.command()
def flickr(
    source: Annotated[Path, Argument(help="A Flickr8k or Flickr30k folder, or its file of captions.")],
    output: Output,
    images: Images = None,
) -> None:
    """Import Flickr8k or Flickr30k Entities."""
    from vlparse_core.datasets.flickr import import_flickr

    _write(output, lambda: import_flickr(source, images))


@commands.command()
def coco(
    source: Annotated[Path, Argument(help="COCO's or Karpathy's captions, or a folder that holds them.")],
    output: Output,
    images: Images = None,
    instances: Annotated[
        Path | None, Option(help="Boxes.", show_default="instances_*.json beside the captions")
    ] = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import COCO's captions, with its photos and instance boxes if they are there."""
    from vlparse_core.datasets.coco import import_coco

    _write(output, lambda: import_coco(source, images, instances, Splitting.parse(split, seed)))


@commands.command()
def genome(
    source: Annotated[Path, Argument(help="Visual Genome's folder, or its scene_graphs.json.")],
    output: Output,
    captions: Captions = None,
    images: Images = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import Visual Genome's scene graphs, with its region descriptions or other captions."""
    from vlparse_core.datasets.scene_graphs import import_genome

    _write(output, lambda: import_genome(source, captions or [], images, Splitting.parse(split, seed)))


@commands.command()
def gqa(
    source: Annotated[Path, Argument(help="A file of GQA's scene graphs, or a folder that holds *sceneGraphs.json.")],
    output: Output,
    captions: Captions = None,
    images: Images = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import GQA's scene graphs, with any captions of their photos."""
    from vlparse_core.datasets.scene_graphs import import_gqa

    _write(output, lambda: import_gqa(source, captions or [], images, Splitting.parse(split, seed)))


@commands.command()
def folder(
    source: Annotated[Path, Argument(help="A folder of photos with their captions, or the file of captions.")],
    output: Output,
    captions: Captions = None,
    images: Images = None,
    photo_column: Annotated[str | None, Option(help="The column that names the photo.")] = None,
    caption_column: Annotated[str | None, Option(help="The column that holds the caption.")] = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import your own photos, with a file of captions or a .txt beside each."""
    from vlparse_core.datasets.folder import import_folder
    from vlparse_core.formats.caption_columns import ColumnNames

    names = ColumnNames(photo_column, caption_column)
    _write(output, lambda: import_folder(source, captions or [], images, names, Splitting.parse(split, seed)))


@commands.command()
def vlparse(
    source: Annotated[Path, Argument(help="A vlparse.json, or a folder that holds one.")],
    output: Output,
    images: Images = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import the paper's vlparse.json as gold."""
    from vlparse_core.datasets.vlparse import import_vlparse

    _write(output, lambda: import_vlparse(source, images, Splitting.parse(split, seed)))


@commands.command()
def conllu(
    source: Annotated[Path, Argument(help="A CoNLL-U/X file, or a folder with one for each split.")],
    output: Output,
    language: Annotated[str, Option(help="A code such as fr. Other languages than English need UPOS tags.")] = "en",
    prefix: Annotated[str, Option(help="Take only the folder's files whose names start so.")] = "",
    images: Images = None,
    split: Split = None,
    seed: Seed = 0,
) -> None:
    """Import tokenised sentences in any language, with their trees as gold and any photos that they name."""
    from vlparse_core.datasets.treebank import import_treebank

    _write(output, lambda: import_treebank(source, prefix, language, images, Splitting.parse(split, seed)))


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
    """The place is checked first, since reading may take minutes."""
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
