"""`vlparse features`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vlparse_core.cli import options
from vlparse_core.cli.report import advise_relinking, finish
from vlparse_core.vision.extractors import EXTRACTORS, open_extractor

*_OTHERS, _LAST = EXTRACTORS


def features(
    dataset: options.DatasetFolder,
    split: Annotated[list[str] | None, Option(help="May be repeated.", show_default="every split")] = None,
    photos: options.Photos = None,
    features: options.Features = None,
    extractor: Annotated[str, Option(help=f"{', '.join(_OTHERS)} or {_LAST}.")] = "owlvit",
    source: Annotated[
        Path | None, Option("--from", help="Faster R-CNN's weights, or the folder of .npz files.")
    ] = None,
    device: options.Device = "auto",
    exact: options.Exact = False,
) -> None:
    """Find the regions of a dataset's photos and cache them. Run it again to resume."""
    from vlparse_core.ranks import joined
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.vision.cache import FeatureCache

    data = Dataset.open(dataset)
    advise_relinking(dataset)
    pairs = (pair for name in split or data.splits for pair in data.pairs(name, photos))
    images = list(dict.fromkeys(pair.image for pair in pairs if pair.image))
    with joined(device) as (ranks, place):
        chosen = open_extractor(extractor.lower(), source, place, exact)
        with ranks.first_alone():
            cache = FeatureCache.open_or_create(features or data.features, chosen.record)
        problems = ranks.joined_lists(cache.add_photos(images[ranks.share(len(images))], chosen))
    if ranks.is_first:
        finish(f"{cache.folder} holds the regions of {len(images) - len(problems):,} of these photos.", problems)
