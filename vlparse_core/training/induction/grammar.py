"""EM for the grammar over induced classes, on a sample of the shorter captions."""

import random
from collections.abc import Sequence

import torch

from vlparse_core.models.batch import batch_captions
from vlparse_core.models.grammars.induced import InducedDMV
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.progress import track
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.training.objective import ExpectationMaximisation

_STEPS, _SMOOTHING = 10, 0.5
_LONGEST, _MOST_CAPTIONS, _BATCH = 20, 3000, 256  # The tables are small, so more captions teach them nothing more.


def induce_grammar(model: VLGAE, captions: Sequence[TypedCaption], seed: int) -> None:
    """Fit the tables of a model's `InducedDMV`, on the CPU. Any tree prior guides the E-step too."""
    grammar = model.decoder
    assert isinstance(grammar, InducedDMV)
    short = [one for one in captions if len(one.tokens) <= _LONGEST] or list(captions)
    sample = random.Random(seed).sample(short, min(len(short), _MOST_CAPTIONS))
    batches = [
        batch_captions([sample[row] for row in rows], model.vocabulary, model.config, torch.device("cpu"))
        for rows in alike((len(one.tokens) for one in sample), _BATCH)
    ]
    optimiser = ExpectationMaximisation(grammar.requires_grad_().parameters(), _SMOOTHING)
    for _ in track(range(_STEPS), "Inducing the grammar", _STEPS):
        for batch in batches:
            trees = model.prior(grammar.biased(batch), batch) if model.config.tree_prior else grammar.biased(batch)
            (-trees.log_partition.sum()).backward()
        optimiser.step()
        optimiser.zero_grad()
    grammar.requires_grad_(False)
