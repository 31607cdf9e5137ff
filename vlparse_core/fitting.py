"""The training loop: seeded, and resumable at each epoch."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count
from math import isnan
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load as load_tensors
from safetensors.torch import save
from torch import Tensor, nn

from vlparse_core.errors import VlparseError
from vlparse_core.prefetch import ahead
from vlparse_core.progress import console, track
from vlparse_core.ranks import ALONE, Ranks
from vlparse_core.store.drafts import writing_file
from vlparse_core.store.folder import too_new
from vlparse_core.store.training import TrainingLog, state_metadata

Batch = TypeVar("Batch")
Curve = list[dict[str, float]]  # A row an epoch.
HELD_OUT = "held_out_total"
_UNSHOWN = ("grammar", "matching", "held_out_grammar", "held_out_matching")  # The curves have them.
_STATE_VERSION = 2


def state_path(output: Path) -> Path:
    """Where unfinished training for `output` is kept: beside it, under a name that no other file has."""
    output = output.resolve()
    marks = chain([""], (f"-{number}" for number in count(2)))
    paths = (output.with_name(f"{output.name}.unfinished{mark}.safetensors") for mark in marks)
    while (path := next(paths)).exists() and "recipe" not in state_metadata(path):
        console.print(f"{path} is damaged or is another program's, so this training leaves it alone.")
    return path


def best_epoch(curve: Curve) -> int:
    """The epoch with the least held-out loss, or the last if nothing was held out."""
    return int(min(reversed(curve), key=lambda row: row.get(HELD_OUT, 0))["epoch"]) if curve else 0


def fit(
    model: nn.Module,
    batches: Callable[[random.Random, int], Sequence[Batch]],
    losses: Callable[[Any], dict[str, Tensor]],
    *,
    epochs: int,
    learning_rate: float,
    seed: int,
    state: Path,
    recipe: object,
    held_out: Callable[[], dict[str, float]] = dict,
    optimiser: torch.optim.Optimizer | None = None,
    load: Callable[[Batch], Any] | None = None,
    one_update_an_epoch: bool = False,
    ranks: Ranks = ALONE,
    log: TrainingLog | None = None,
) -> Curve:
    """Minimise `losses(batch)["total"]`, by default with Adam at a falling rate. The model ends at its best epoch.

    A `state` file left by the same `recipe` (settings and data, compared by `repr`) is resumed, to the same result.
    With `load`, `losses` gets what that makes of a batch, on another thread and ahead of the step.
    The `log` is told the curve as it grows.
    """
    optimiser = optimiser or torch.optim.Adam(model.parameters(), learning_rate, fused=True)
    stamp = hashlib.sha256(repr((_STATE_VERSION, epochs, learning_rate, seed, recipe)).encode()).hexdigest()
    curve, best = _resume(state, stamp, model, optimiser)
    losses = ranks.averaging(model, losses)
    for epoch in range(len(curve), epochs):
        if log:
            log.note_curve(curve)
        generator = random.Random(f"{seed} {epoch}")
        torch.manual_seed(generator.getrandbits(32))
        steps = batches(generator, epoch)
        sums: dict[str, Tensor | float] = defaultdict(float)  # Tensors, since a number would wait for the GPU.
        model.train()
        loaded = ahead(load, steps) if load else steps
        for step, batch in enumerate(track(loaded, f"Epoch {epoch + 1} of {epochs}", len(steps))):
            optimiser.param_groups[0]["lr"] = learning_rate * (1 - (epoch + step / len(steps)) / epochs)
            named = losses(batch)
            (named["total"] / len(steps) if one_update_an_epoch else named["total"]).backward()
            if not one_update_an_epoch or step == len(steps) - 1:
                update(model, optimiser)
            for name, loss in named.items():
                sums[name] += loss.detach().double()
            if log:
                log.note_step(epoch, step + 1, len(steps), sums["total"])
        model.eval()
        means = {name: ranks.mean(torch.as_tensor(own)).item() / len(steps) for name, own in sums.items()} | held_out()
        console.print("  " + ", ".join(f"{name} {mean:.3f}" for name, mean in means.items() if name not in _UNSHOWN))
        curve.append({"epoch": epoch + 1, **means})
        if best_epoch(curve) == epoch + 1:
            if isnan(means["total"]):
                raise VlparseError(f"The loss of epoch {epoch + 1} is NaN. Lower the learning rate, or mend the model.")
            best = {name: tensor.clone() for name, tensor in model.state_dict().items()}
        if ranks.is_first:
            metadata = {"version": str(_STATE_VERSION), "recipe": stamp, "curve": json.dumps(curve)}
            _save(state, metadata, model, optimiser, best)
    model.load_state_dict(best or model.state_dict())
    model.eval()
    return curve


def update(model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    """Take one step of the optimiser, with the gradient's norm clipped."""
    nn.utils.clip_grad_norm_(model.parameters(), 5.0)
    optimiser.step()
    optimiser.zero_grad()


def _save(
    path: Path, metadata: dict[str, str], model: nn.Module, optimiser: torch.optim.Optimizer, best: dict[str, Tensor]
) -> None:
    tensors = dict(model.state_dict()) | {f"best/{name}": tensor for name, tensor in best.items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"adam/{index}/{name}": moment for name, moment in moments.items()}
    with writing_file(path) as draft:
        draft.write_bytes(save(tensors, metadata))  # `save_file` would hide a full disk in an error of its own.


def _resume(
    path: Path, stamp: str, model: nn.Module, optimiser: torch.optim.Optimizer
) -> tuple[Curve, dict[str, Tensor]]:
    """Restore the model and the optimiser, and return the curve and the best weights so far."""
    if not (metadata := state_metadata(path)):
        return [], {}
    if (version := metadata.get("version", "")).isdecimal() and int(version) > _STATE_VERSION:
        raise too_new(path, "training", version, _STATE_VERSION)
    if metadata.get("recipe") != stamp:
        console.print("The unfinished training here had other settings or data, so this one starts afresh.")
        return [], {}
    tensors = load_tensors(path.read_bytes())  # Not mapped, or Windows could not replace the file.
    curve = json.loads(metadata["curve"])
    best = {key.removeprefix("best/"): tensors.pop(key) for key in list(tensors) if key.startswith("best/")}
    moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key in [key for key in tensors if key.startswith("adam/")]:
        _, index, name = key.split("/")
        moments[int(index)][name] = tensors.pop(key)
    model.load_state_dict(tensors)
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    console.print(f"Resuming after epoch {len(curve)}.")
    return curve, best
