"""Training the default model on generated features: a step's cost, an epoch's pace, and two ranks against one."""

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from time import perf_counter

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.profiler import ProfilerActivity, profile

from benchmarks.cost import seconds
from benchmarks.dense import DenseMatcher
from benchmarks.generated_corpus import CAPTIONS_A_PHOTO, MIXED_LENGTHS, TWELVE_WORDS, RandomExtractor, generate
from vlparse_core import progress
from vlparse_core.charts import DMVDistribution
from vlparse_core.fitting import state_path, update
from vlparse_core.models.batch import texts_to_embed
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.ranks import ALONE, Ranks, joined
from vlparse_core.store.checkpoint import CHECKPOINT, find_checkpoint
from vlparse_core.syntax.analyser import analyse
from vlparse_core.training.corpus import Example
from vlparse_core.training.feed import Feed
from vlparse_core.training.objective import Objective
from vlparse_core.training.recipe import PRESETS
from vlparse_core.training.trainer import train_vlgae
from vlparse_core.vision.regions import photo_key

_RECIPE = PRESETS["context-rules"]


def step_costs(work: Path, batch: int = 16) -> list[tuple[float, float]]:
    """The seconds and peak bytes of a step, from loading to Adam's update: ours, and the dense reference's."""

    def stepper(is_dense: bool) -> Callable[[int], None]:
        objective = _objective(work, batch, TWELVE_WORDS, is_dense)
        optimiser = torch.optim.Adam(objective.model.parameters(), fused=True)

        def step(call: int) -> None:
            torch.manual_seed(call)
            objective.losses(objective.feed.load(range(batch)))["total"].backward()
            update(objective.model, optimiser)

        return step

    return [(seconds(step, repeats=15), _peak_bytes(step)) for step in (stepper(False), stepper(True))]


def captions_a_second(work: Path, photos: int, batch: int, device: torch.device, by_length: bool = False) -> float:
    """Over the second of three epochs of `train`, with its loading, its held-out scores and its saved state."""
    pairs, cache = generate(work, photos)
    starts: dict[str, float] = {}

    def note(description: str, *_: object) -> None:
        starts.setdefault(description, perf_counter())

    progress.listeners.append(note)
    recipe = _RECIPE.changed(batch_size=batch, epochs=3, by_length=by_length)
    state_path(work / "model").unlink(missing_ok=True)
    train_vlgae(pairs, recipe, cache, RandomExtractor(), work / "model", device)
    progress.listeners.remove(note)
    return CHECKPOINT.read(work / "model")["training"]["captions"] / (starts["Epoch 3 of 3"] - starts["Epoch 2 of 3"])


def rank_differences(work: Path) -> tuple[float, float]:
    """Of two ranks from one process on one batch, with dropout: in the loss, and in the gradient. Both are relative."""
    alone = _loss_and_gradient(work, ALONE)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"}
    meeting = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    subprocess.run([*torchrun, *meeting, "-m", __spec__.name, str(work)], env=os.environ | loopback, check=True)
    shared = load_file(work / "two-ranks.safetensors")
    loss, gradient = (float((shared[name] - own).norm() / own.norm()) for name, own in alone.items())
    return loss, gradient


def _loss_and_gradient(work: Path, ranks: Ranks, batch: int = 33) -> dict[str, Tensor]:
    objective = _objective(work, batch, MIXED_LENGTHS)
    losses = ranks.averaging(objective.model, objective.losses)
    (loss := losses(objective.feed.load(range(batch), ranks))["total"]).backward()
    gradients = [own.grad.flatten() for own in objective.model.parameters() if own.grad is not None]
    return {"loss": ranks.mean(loss), "gradient": torch.cat(gradients)}


def _objective(work: Path, batch: int, shapes: Sequence[str], is_dense: bool = False) -> Objective:
    """With the shipped model's weights, so that the parts are as many as in training under way."""
    pairs, cache = generate(work, batch, shapes)
    model = load_checkpoint(find_checkpoint("default")).train()
    if is_dense:
        assert model.matcher is not None
        model.matcher.__class__ = DenseMatcher
        model.decoder.register_forward_hook(_on_reference_charts)
    examples = [
        Example(
            photo_key(str(pair.image)),
            analyse(pair.tokens or (), pair.tags, model.config.language, model.config.tagger),
        )
        for pair in pairs[::CAPTIONS_A_PHOTO]
    ]
    wanted = sorted({text for _, caption in examples for text in texts_to_embed(caption, model.config).values()})
    feed = Feed(examples, model, cache, cache.phrase_vectors(wanted, RandomExtractor()), torch.device("cpu"))
    torch.manual_seed(0)
    return Objective(model, _RECIPE.training, feed)


def _on_reference_charts(grammar: object, inputs: object, trees: DMVDistribution) -> DMVDistribution:
    root, attach, decision = trees.scores
    return DMVDistribution(root, attach, decision, trees.lengths, "reference")


def _peak_bytes(step: Callable[[int], None]) -> float:
    """The most that the step's tensors hold at once, plus the most that its arrays and objects do."""
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiler:
        step(0)
    assert profiler.profiler is not None
    events = [event for event in profiler.profiler.kineto_results.events() if event.name() == "[memory]"]
    tracemalloc.start()
    step(0)
    arrays = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return arrays + max(accumulate(event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())))


if __name__ == "__main__":  # As one of `rank_differences`' two ranks.
    with joined("cpu") as (group, _):
        progress.console.quiet = True
        found = _loss_and_gradient(Path(sys.argv[1]), group)
        if group.is_first:
            save_file(found, Path(sys.argv[1]) / "two-ranks.safetensors")
