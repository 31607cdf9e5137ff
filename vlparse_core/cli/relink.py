"""The command `vlparse relink`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError


def relink(
    folders: Annotated[list[Path], Argument(help="Datasets, runs or refinements, or folders that hold them.")],
    images: Annotated[Path, Option(help="The folder that the photos are in now, at any depth.")],
) -> None:
    """Say where the photos of datasets, runs and refinements have moved to. Nothing is predicted again."""
    from vlparse_core.formats.photo_names import PhotoFolders
    from vlparse_core.store import relinking

    stores = []
    for folder in folders:
        if not (found := list(relinking.stores_in(folder))):
            raise VlparseError(f"{folder} is no dataset, run or refinement, and holds none.")
        stores += found
    photos = PhotoFolders([images])
    results = {store.folder: relinking.relink(store, photos) for store in stores}
    lost = list(dict.fromkeys(message for result in results.values() for message in result.lost))
    if lost and not any(result.found for result in results.values()):
        raise VlparseError(f"Found none of the photos, so nothing was changed. {lost[0]}")
    finish("\n".join(f"{folder}: {result.summary}" for folder, result in results.items()), lost)
