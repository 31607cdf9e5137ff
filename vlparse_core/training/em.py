"""Expectation maximisation for tables of log probabilities."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

_SMOOTHING = 1e-7  # As a count a word of the corpus.


class ExpectationMaximisation(torch.optim.Optimizer):
    """The M-step. The likelihood loss's gradient is minus the expected counts, so a backward pass is the E-step."""

    def __init__(self, tables: Iterable[nn.Parameter]) -> None:
        super().__init__(tables, {})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for table in self.param_groups[0]["params"]:
            table.copy_((_SMOOTHING - table.grad).log().log_softmax(-1))
