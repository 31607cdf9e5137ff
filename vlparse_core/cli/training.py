"""`vlparse features` and `vlparse train`"""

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
    no_patches: Annotated[
        bool, Option("--no-patches", help="Leave out OWL-ViT's patches, 300 KB a photo. Training never reads them.")
    ] = False,
) -> None:
    """Find the regions of a dataset's photos and cache them. Run it again to resume."""
    from vlparse_core.progress import console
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
        own = images[ranks.share(len(images))]
        problems = ranks.joined_lists(cache.add_photos(own, chosen, patches=not no_patches))
        error = None if no_patches else cache.add_patches(own, chosen)
        for cause in ranks.joined_lists([str(error)] if error else [])[:1]:
            console.print(f"Warning: the cached regions stay without their patches. {cause}", style="yellow")
    if ranks.is_first:
        finish(f"{cache.folder} holds the regions of {len(images) - len(problems):,} of these photos.", problems)


def train(
    dataset: options.DatasetFolder,
    output: Annotated[Path, Option(help="The checkpoint folder to write.")],
    model: options.Model = None,
    config: options.Config = None,
    photos: options.Photos = None,
    features: options.Features = None,
    vectors: Annotated[str | None, Option(help="A text encoder on the hub, or a GloVe text file.")] = None,
    epochs: Annotated[int | None, Option(min=0, help="0 keeps the untrained weights.")] = None,
    batch_size: Annotated[int | None, Option(min=2, help="Captions a step, over all ranks. 256 suits a GPU.")] = None,
    by_length: Annotated[bool | None, Option(help="Batch captions of like length: faster, less accurate.")] = None,
    seed: int | None = None,
    tree_prior: Annotated[bool | None, Option(help="Favour head rules and short arcs.")] = None,
    box_prior: Annotated[bool | None, Option(help="Favour confident, large and overlapping regions.")] = None,
    posterior_weighting: Annotated[bool | None, Option(help="Weigh each part by its posterior.")] = None,
    joint_decoding: Annotated[bool | None, Option(help="Choose a caption's boxes together.")] = None,
    second_order: Annotated[bool | None, Option(help="Match subject-relationship-object triples too.")] = None,
    device: options.Device = "auto",
) -> None:
    """Train a model on a dataset's train split, with its cached photos. Run it again to resume.

    A setting that is not given is the config file's, or else the model's own.
    """
    from vlparse_core.api import models
    from vlparse_core.ranks import is_first_process

    problems: list[str] = []
    models.train(
        dataset,
        output,
        model=model,
        config=config,
        photos=photos,
        features=features,
        device=device,
        problems=problems,
        vectors=vectors,
        epochs=epochs,
        batch_size=batch_size,
        by_length=by_length,
        seed=seed,
        tree_prior=tree_prior,
        box_prior=box_prior,
        posterior_weighting=posterior_weighting,
        joint_decoding=joint_decoding,
        second_order=second_order,
    )
    if is_first_process():
        finish(f"Wrote {output}.", problems)
