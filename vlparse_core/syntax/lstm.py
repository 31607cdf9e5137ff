"""An LSTM's states for one sentence on the CPU. Torch lays its weights out anew for each call, which takes longer."""

from functools import cache
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import linear

from vlparse_core.device import uses_kernels


def lstm_states(layer: nn.LSTM, inputs: Float[Tensor, "sentence token _"]) -> Float[Tensor, "sentence token _"]:
    """The output of a one-layer LSTM that is batch first, as `layer(inputs)[0]` gives it."""
    if not (len(inputs) == 1 and inputs.is_cpu and torch.is_inference_mode_enabled() and uses_kernels()):
        return layer(inputs)[0]
    states = []
    for is_reversed, (from_input, from_state, bias, more_bias) in enumerate(layer.all_weights):
        gates = linear(inputs[0], from_input, bias + more_bias).numpy()
        states.append(_compiled()(gates, from_state.detach().numpy(), bool(is_reversed)))
    return torch.from_numpy(np.concatenate(states, 1))[None]


@cache
def _compiled() -> Any:
    from vlparse_core.kernels import kernel  # Numba is slow to import.

    return kernel(_recur)


def _recur(gates: np.ndarray, from_state: np.ndarray, is_reversed: bool) -> np.ndarray:
    """The states, from each token's share of the gates, which come in the order input, forget, candidate, output."""
    length, size = len(gates), from_state.shape[1]
    states, state, cell = np.empty((length, size), np.float32), np.zeros(size, np.float32), np.zeros(size, np.float32)
    for step in range(length):
        token = length - 1 - step if is_reversed else step
        own = np.dot(from_state, state)
        for unit in range(4 * size):
            # tanh(x) = 2 sigmoid(2x) - 1, so every gate takes one exponential.
            scale = np.float32(2 if 2 * size <= unit < 3 * size else 1)
            own[unit] = scale / (1 + np.exp(-scale * (own[unit] + gates[token, unit]))) - (scale - 1)
        for unit in range(size):
            cell[unit] = own[size + unit] * cell[unit] + own[unit] * own[2 * size + unit]
            states[token, unit] = state[unit] = own[3 * size + unit] * np.tanh(cell[unit])
    return states
