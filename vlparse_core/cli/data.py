"""`vlparse data`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vlparse_core.cli.report import finish

commands = Typer(help="Make a dataset folder from outside files.", no_args_is_help=True)


@commands.command()
def flickr(
    source: Annotated[Path, Argument(help="A folder in Flickr8k's or Flickr30k Entities' layout.")],
    output: Annotated[Path, Option(help="The dataset folder to write.")],
    images: Annotated[Path | None, Option(help="The photos' folder, if it is not under SOURCE.")] = None,
) -> None:
    """Import Flickr8k or Flickr30k Entities."""
    from vlparse_core.annotation.datasets.flickr import import_flickr
    from vlparse_core.store.dataset import write_dataset

    imported = import_flickr(source, images)
    write_dataset(output, imported)
    lines = [
        f"  {split}: {len(pairs):,} captions of {len({pair.image for pair in pairs}):,} photos, "
        f"{len(imported.gold.get(split, ())):,} with gold"
        for split, pairs in imported.pairs.items()
    ]
    finish("\n".join([f"Wrote {output}.", *lines]), imported.left_out)
