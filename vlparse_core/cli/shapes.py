"""`vlparse data shapes`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vlparse_core.progress import console


def shapes(
    output: Annotated[Path, Option(help="The dataset folder to write. It holds the photos too.")],
    photos: Annotated[int, Option(help="How many to draw, from 5 to 10,000. Each has five captions.")] = 300,
    seed: int = 0,
) -> None:
    """Draw a synthetic corpus of coloured shapes, with exact gold."""
    from vlparse_core.datasets.shapes.corpus import write_corpus

    corpus = write_corpus(output, photos, seed)
    sizes = ", ".join(f"{len(scenes):,} {split}" for split, scenes in corpus.scenes.items())
    console.print(f"Wrote {output}, with five captions for each photo: {sizes}.\n{corpus.note}")
