"""From a dataset to runs, keeping each update's gradients. `test_ranks` runs this alone, and under torchrun."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from safetensors.torch import save_file

from vlparse_core import fitting
from vlparse_core.cli.main import commands
from vlparse_core.training import trainer

MODELS = ("label-free", "paper", "maf", "dmv")


def vlparse(*arguments):
    return commands([*map(str, arguments), "--device", "cpu"], standalone_mode=False) or 0


def train(work, output, model):
    gradients, update = [], fitting.update

    def watched(module, optimiser):
        gradients.append({name: own.grad.clone() for name, own in module.named_parameters() if own.grad is not None})
        update(module, optimiser)

    options = ["--model", model, "--config", work / "settings.toml", "--features", output / "features"]
    options += ["--by-length"] * (model == "paper")
    options += [] if model == "dmv" else ["--vectors", work / "vectors.txt"]
    with patch.object(fitting, "update", watched), patch.object(trainer, "_EM_BATCH", 7):
        vlparse("train", work / "data", "--output", output / model, *options)
    flat = {f"{step} {name}": own for step, named in enumerate(gradients) for name, own in named.items()}
    save_file(flat, output / f"{model}-{os.environ.get('RANK', 0)}.safetensors")


def run(work, output):
    """Returns the exit statuses of `features` and `predict`."""
    extractor = "--extractor", "npz", "--from", work / "npz"
    statuses = [vlparse("features", work / "data", "--split", "train", "--features", output / "features", *extractor)]
    for model in MODELS:
        train(work, output, model)
    options = "--checkpoint", work / "one" / "label-free", "--features", output / "features"
    with patch("vlparse_core.inference.batch._CHUNK", 4):
        return [*statuses, vlparse("predict", work / "data", "--output", output / "run", *options)]


if __name__ == "__main__":
    print(f"rank {os.environ['RANK']}: {run(*map(Path, sys.argv[1:]))}")
