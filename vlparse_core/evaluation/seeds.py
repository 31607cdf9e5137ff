"""Runs that differ only in their training seed, as a mean and a spread."""

import json
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean, stdev
from typing import Any

from vlparse_core.evaluation.metrics import METRICS, metric
from vlparse_core.evaluation.scorecard import Scorecard
from vlparse_core.evaluation.tables import Row

_Manifest = Mapping[str, Any]
_FROM_THE_SEED = ("seed", "stamp", "chosen_epoch")


def seed_groups(runs: Mapping[str, tuple[_Manifest, _Manifest]]) -> list[dict[int, str]]:
    """The groups of two or more runs that differ only in seed, each as its runs' names by seed.

    `runs` has each run's `checkpoint` and `prediction`. A run that does not record its settings and its inputs joins no
    group. Of two with one seed, the first counts.
    """
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for name, (checkpoint, prediction) in runs.items():
        if (training := checkpoint.get("training")) and "seed" in training and "inputs" in prediction:
            settings = {key: value for key, value in training.items() if key not in _FROM_THE_SEED}
            same = [checkpoint["config"], checkpoint["extractor"], settings, prediction["inputs"]]
            groups[json.dumps(same, sort_keys=True)].setdefault(training["seed"], name)
    return [dict(sorted(group.items())) for group in groups.values() if len(group) > 1]


def spread_row(cards: Mapping[str, Scorecard]) -> Row:
    """The mean ± the sample standard deviation of each metric that all these runs have."""
    row = {"Runs": ", ".join(cards)}
    for name in METRICS:
        rates = [card.rates.get(name) for card in cards.values() if name not in card.coverage.unmeasured]
        percents = [rate.percent for rate in rates if rate and rate.percent is not None]
        if len(percents) == len(cards):
            row[metric(name).title] = f"{fmean(percents):.1f} ± {stdev(percents):.1f}"
    return row
