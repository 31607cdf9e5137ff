"""A tiny training, of which `version_2` holds the state after one epoch of two."""

import torch

from vlparse_core.fitting import fit


def fit_line(state, batches=lambda chance, epoch: [1.0, 2.0]):
    model = torch.nn.Linear(1, 1)
    model.load_state_dict({"weight": torch.zeros(1, 1), "bias": torch.zeros(1)})

    def losses(x):
        return {"total": (model(torch.tensor([x])) - 2 * x).square().sum()}

    return fit(model, batches, losses, epochs=2, learning_rate=0.1, seed=0, state=state, recipe="line")
