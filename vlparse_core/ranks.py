"""The processes that `torchrun` starts on one piece of work. Without it there is one, and nothing here communicates."""

import atexit
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch import distributed as dist
from torch.nn.parallel import DistributedDataParallel

from vlparse_core.device import pick_device
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console

_Batch = TypeVar("_Batch")
_Losses = TypeVar("_Losses")
_PATIENCE = timedelta(days=7)  # A rank may wait hours for another's share. If one dies, torchrun ends the rest.


@dataclass(frozen=True)
class Ranks:
    """The processes of one job. All call the same methods in order and see the same files, and the first writes."""

    index: int = 0
    count: int = 1

    @property
    def is_first(self) -> bool:
        return self.index == 0

    def share(self, total: int) -> slice:
        """This rank's stretch of so many items."""
        return slice(total * self.index // self.count, total * (self.index + 1) // self.count)

    def gathered(self, own: Tensor, total: int) -> Tensor:
        """The `total` rows of which each rank has its share. Gradients flow back to the rows' owners."""
        return own if self.count == 1 else _Gathered.apply(own, self, total)

    def mean(self, own: Tensor) -> Tensor:
        """The mean over the ranks. It carries no gradient."""
        if self.count == 1:
            return own.detach()
        dist.all_reduce(summed := own.detach().clone())
        return summed / self.count

    def joined_lists(self, own: list[str]) -> list[str]:
        """The ranks' lists, end to end. They travel as JSON, since `all_gather_object` would unpickle them."""
        if self.count == 1:
            return own
        data = json.dumps(own).encode()
        longest = int(self.gathered(torch.tensor([len(data)]), self.count).max())
        rows = self.gathered(torch.frombuffer(bytearray(data.ljust(longest)), dtype=torch.uint8)[None], self.count)
        return [text for row in rows.numpy() for text in json.loads(row.tobytes())]

    def wait(self) -> None:
        """Wait until every rank has come this far."""
        self.mean(torch.zeros(1))

    @contextmanager
    def first_alone(self) -> Iterator[None]:
        """A block that the others enter when the first rank has left it, so that they find what it has cached."""
        if not self.is_first:
            self.wait()
        yield
        if self.is_first:
            self.wait()

    def averaging(self, model: nn.Module, losses: Callable[[_Batch], _Losses]) -> Callable[[_Batch], _Losses]:
        """`losses`, whose backward pass leaves the mean of the ranks' gradients in `model`."""
        if self.count == 1:
            return losses
        return DistributedDataParallel(_Step(model, losses), find_unused_parameters=True)


ALONE = Ranks()


@contextmanager
def joined(device: str) -> Iterator[tuple[Ranks, torch.device]]:
    """Join any other ranks, and give them and this one's device. Each takes its own GPU, and only the first prints."""
    place = pick_device(device)
    if "LOCAL_RANK" not in os.environ or int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE, place
        return
    if place.type == "cuda":
        if place.index is not None or (own := int(os.environ["LOCAL_RANK"])) >= torch.cuda.device_count():
            raise VlparseError(
                f"Under torchrun each process takes its own GPU, and this machine has {torch.cuda.device_count()}. "
                "Start no more than that, and give --device cuda or --device cpu."
            )
        torch.cuda.set_device(place := pick_device(f"cuda:{own}"))
    if not dist.is_initialized():
        dist.init_process_group("cpu:gloo,cuda:nccl" if place.type == "cuda" else "gloo", timeout=_PATIENCE)
        atexit.register(dist.destroy_process_group)
    ranks = Ranks(dist.get_rank(), dist.get_world_size())
    console.quiet = not ranks.is_first
    try:
        yield ranks, place
        ranks.wait()
    finally:
        console.quiet = False


def is_first_process() -> bool:
    """Whether this process is alone, or the first of those that have been `joined`."""
    return not (dist.is_available() and dist.is_initialized() and dist.get_rank())


class _Step(nn.Module):
    def __init__(self, model: nn.Module, losses: Callable[[Any], Any]) -> None:
        super().__init__()
        self.model, self._losses = model, losses
        # Only some steps leave parameters unused. If the first leaves none, DDP warns users against looking for them.
        self.unused = nn.Parameter(next(model.parameters()).new_zeros(1))

    def forward(self, batch: Any) -> Any:
        return self._losses(batch)


class _Gathered(torch.autograd.Function):
    """A differentiable `all_gather`. It wants equal shares, which may differ by a row, so they travel padded."""

    @staticmethod
    def forward(context: Any, own: Tensor, ranks: Ranks, total: int) -> Tensor:
        context.share = ranks.share(total)
        shares = [Ranks(index, ranks.count).share(total) for index in range(ranks.count)]
        padded = own.new_zeros(-(-total // ranks.count), *own.shape[1:])
        padded[: len(own)] = own
        dist.all_gather(parts := [torch.empty_like(padded) for _ in shares], padded)
        return torch.cat([part[: share.stop - share.start] for part, share in zip(parts, shares, strict=True)])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        dist.all_reduce(summed := gradient.clone(memory_format=torch.contiguous_format))
        return summed[context.share], None, None
