"""The training loop: seeded, and resumable at each epoch."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vlparse_core.progress import console, track
from vlparse_core.store.folder import writing_file

Batch = TypeVar("Batch")
_STATE_VERSION = 1


def state_path(output: Path) -> Path:
    """Where unfinished training for `output` is kept."""
    output = output.resolve()
    return output.with_name(f"{output.name}.unfinished.safetensors")


def fit(
    model: nn.Module,
    batches: Callable[[random.Random], Sequence[Batch]],
    losses: Callable[[Batch], dict[str, Tensor]],
    *,
    epochs: int,
    learning_rate: float,
    seed: int,
    state: Path,
    recipe: object,
) -> list[dict[str, float]]:
    """Minimise `losses(batch)["total"]` with Adam at a falling rate; return the mean losses of each epoch run.

    A `state` file left by the same `recipe` (settings and data, compared by `repr`) is resumed, to the same result.
    """
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    stamp = hashlib.sha256(repr((_STATE_VERSION, epochs, learning_rate, seed, recipe)).encode()).hexdigest()
    curve = []
    model.train()
    for epoch in range(_resume(state, stamp, model, optimiser), epochs):
        chance = random.Random(f"{seed} {epoch}")
        torch.manual_seed(chance.getrandbits(32))
        steps = batches(chance)
        means: dict[str, float] = defaultdict(float)
        for step, batch in enumerate(track(steps, f"Epoch {epoch + 1} of {epochs}")):
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - (epoch + step / len(steps)) / epochs)
            optimiser.zero_grad()
            named = losses(batch)
            named["total"].backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimiser.step()
            for name, loss in named.items():
                means[name] += loss.item() / len(steps)
        console.print("  " + ", ".join(f"{name} {mean:.3f}" for name, mean in means.items()))
        curve.append(dict(means))
        _save(state, {"recipe": stamp, "epochs": str(epoch + 1)}, model, optimiser)
    model.eval()
    return curve


def _save(path: Path, metadata: dict[str, str], model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = dict(model.state_dict())
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"adam/{index}/{name}": moment for name, moment in moments.items()}
    with writing_file(path) as draft:
        save_file(tensors, draft, metadata)


def _resume(path: Path, stamp: str, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Restore the model and the optimiser, and return the number of epochs that they have had."""
    if not path.exists():
        return 0
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    if metadata["recipe"] != stamp:
        console.print("The unfinished training here had other settings or data, so this one starts afresh.")
        return 0
    tensors = load_file(path)
    moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key in [key for key in tensors if key.startswith("adam/")]:
        _, index, name = key.split("/")
        moments[int(index)][name] = tensors.pop(key)
    model.load_state_dict(tensors)
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    console.print(f"Resuming after epoch {metadata['epochs']}.")
    return int(metadata["epochs"])
