"""`vlparse features`"""

from typing import Annotated

from typer import Option

from vlparse_core.cli import options
from vlparse_core.cli.report import finish


def features(
    dataset: options.DatasetFolder,
    split: Annotated[list[str] | None, Option(help="May be repeated.", show_default="every split")] = None,
    photos: options.Photos = None,
    features: options.Features = None,
    device: options.Device = "auto",
    exact: options.Exact = False,
) -> None:
    """Find the regions of a dataset's photos and cache them. Run it again to resume."""
    from vlparse_core.models.device import pick_device
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.vision.cache import FeatureCache
    from vlparse_core.vision.owlvit import OwlVit

    source = Dataset.open(dataset)
    images = [pair.image for name in split or source.splits for pair in source.pairs(name, photos) if pair.image]
    extractor = OwlVit(pick_device(device), exact)
    cache = FeatureCache.open_or_create(features or source.features, extractor.record)
    problems = cache.add_photos(images, extractor)
    finish(f"{cache.folder} holds the regions of {len(set(images)) - len(problems):,} of these photos.", problems)
