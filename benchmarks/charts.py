"""The chart kernels against torch-struct's `DependencyCRF`, which `pip install ".[bench]"` brings."""

import warnings

import torch
from torch_struct import DependencyCRF

from benchmarks.cost import seconds
from vlparse_core.charts import DMVDistribution

WORDS = (12, 20, 40)


def against_torch_struct(batch: int, words: int, device: torch.device) -> list[float]:
    """The seconds of theirs and of ours, for the log partition and the marginals.

    Their `marginals` would run the inside pass a second time, so they are spared that: the gradient is the same.
    Their chart has no valence, and so does less.
    """
    with device:
        arcs = torch.randn(batch, words, words, requires_grad=True)
        scores = torch.randn(batch, words), torch.randn(batch, words, words, 2), torch.randn(batch, words, 2, 2, 2)
    lengths = torch.full((batch,), words)

    def theirs(_: int) -> float:
        with warnings.catch_warnings(action="ignore"):  # That their distribution declares no constraints.
            log_partition = DependencyCRF(arcs, lengths, multiroot=False).partition
        return torch.autograd.grad(log_partition.sum(), arcs)[0][0, 0, 0].item()  # A number waits for the GPU.

    def ours(_: int) -> float:
        trees = DMVDistribution(*scores, lengths)
        return (trees.log_partition[0] + trees.marginals[0, 0, 0]).item()

    return [seconds(work, repeats=101) for work in (theirs, ours)]
