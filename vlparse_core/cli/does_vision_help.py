"""`vlparse does-vision-help`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from vlparse_core.cli import figures, options
from vlparse_core.progress import counted


def does_vision_help(
    dataset: options.DatasetFolder,
    output: Annotated[Path, Option(help="The folder that keeps the checkpoints and the runs.")],
    model: options.Model = None,
    config: options.Config = None,
    photos: Annotated[int | None, Option(min=2, help="Train on the first N photos.", show_default="all")] = None,
    split: Annotated[str, Option(help="The split to score.")] = "dev",
    gold: Annotated[Path | None, Option(help="Its trees.", show_default="the split's gold")] = None,
    seeds: Annotated[int, Option(min=1, max=100)] = 3,
    features: options.Features = None,
    as_json: Annotated[bool, Option("--json", help="Print one object.")] = False,
    device: options.Device = "auto",
) -> None:
    """Train and score a model with true photos, shuffled photos and none. Run it again to resume."""
    from vlparse_core.analysis.experiments.does_vision_help import does_vision_help as run_experiment
    from vlparse_core.analysis.experiments.experiment import Experiment
    from vlparse_core.inference.source import dataset_source
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.training.recipe import read_recipe

    data, source = Dataset.open(dataset), dataset_source(dataset, split, None, gold, features)
    experiment = Experiment(data, output, photos, features, device)
    effect = run_experiment(experiment, read_recipe(model, config, data.language), source, seeds)
    if as_json:
        echo(json.dumps(effect.record))
    else:
        figures.print_table(effect.rows)
    method = f"Means of {counted(seeds, 'seed')}, with 95% intervals that resample both seeds and photos."
    browse = f"Browse the runs with: vlparse app --runs {output / 'runs'}"
    figures.print_remarks([effect.verdict, method, source.note, browse], as_json)
