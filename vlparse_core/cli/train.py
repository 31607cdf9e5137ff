"""`vlparse train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vlparse_core.cli import options
from vlparse_core.progress import console


def train(
    dataset: options.DatasetFolder,
    output: Annotated[Path, Option(help="The checkpoint folder to write.")],
    photos: options.Photos = None,
    features: options.Features = None,
    epochs: Annotated[int, Option(min=1)] = 4,
    seed: int = 0,
    tree_prior: Annotated[bool, Option(help="Favour English head rules and short arcs.")] = True,
    box_prior: Annotated[bool, Option(help="Favour confident and large regions.")] = True,
    device: options.Device = "auto",
) -> None:
    """Train VLGAE on the cached photos of a dataset's train split. Run it again to resume."""
    from vlparse_core.models.config import ModelConfig
    from vlparse_core.models.device import pick_device
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.training.vlgae import TrainingConfig, train_vlgae
    from vlparse_core.vision.cache import FeatureCache
    from vlparse_core.vision.owlvit import OwlVit

    source, place = Dataset.open(dataset), pick_device(device)
    cache = FeatureCache(features or source.features)
    model = ModelConfig().with_priors(tree=tree_prior, box=box_prior)
    config = TrainingConfig(epochs=epochs, seed=seed)
    train_vlgae(source.pairs("train", photos), cache, OwlVit(place), output, model, config, place)
    console.print(f"Wrote {output}.")
