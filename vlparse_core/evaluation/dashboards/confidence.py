"""How far a run's confidence can be trusted."""

from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.evaluation.dashboards.chart import Bin, Chart, Mark, accuracy_marks, rates_by
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.evaluation.slices.filters import WRONG_ALIGNMENT, WRONG_HEAD, Filter
from vlparse_core.evaluation.slices.items import RIGHT


class Side(NamedTuple):
    """Arcs or alignments: the fields of their confidence and their verdict, and where their bins start."""

    name: str
    field: str
    verdict: str
    error: str
    edges: tuple[float, ...]


ARCS = Side("arc", "posterior", "arc", WRONG_HEAD, (0, 0.5, 0.7, 0.9, 0.99, 0.999))  # Most posteriors lie near 1.
ALIGNMENTS = Side("alignment", "score", "alignment", WRONG_ALIGNMENT, (0, 0.2, 0.4, 0.6, 0.8))


def calibration(analysis: Analysis, side: Side) -> Chart:
    """It has no marks if the run's scores are missing, or are no probabilities."""
    items = _with_confidence(analysis, side)
    items = items if items[side.field].between(0, 1).all() else items[:0]
    errors, field = Filter(error=(side.error,)), side.field
    bins: dict[Hashable, Bin] = {
        number: (f"{low}–{high}", errors.narrowed(f"{field}>={low}" + (f" {field}<{high}" if high < 1 else "")))
        for number, (low, high) in enumerate(pairwise((*side.edges, 1)), 1)
    }
    keys = np.digitize(items[field], side.edges)
    rates = rates_by(analysis, items, keys.tolist(), items[side.verdict] == RIGHT)
    right, means = list(accuracy_marks("Right", rates, bins)), 100 * items[field].groupby(keys).mean()
    claimed = [Mark(f"Mean {field}", mark.x, mean, None, mark.filter) for mark, mean in zip(right, means, strict=True)]
    gaps = (mark.rate.count * abs(mark.value - mean) for mark, mean in zip(right, means, strict=True) if mark.rate)
    note = f"Expected calibration error over these bins: {sum(gaps) / max(len(items), 1):.1f} points."
    title = f"Calibration of the {side.name} {field}s"
    return Chart(title, "bars", f"The {side.name}'s {field}", "Percent", [*right, *claimed], note)


def confident_mistakes(analysis: Analysis, side: Side, most: int = 50) -> pd.DataFrame:
    """By sentence and token, the surest first."""
    items = _with_confidence(analysis, side)
    wrong = items[items[side.verdict] != RIGHT].sort_values(side.field, ascending=False, kind="stable")[:most]
    about = {"Under": wrong.head_tag, "Gold": wrong.gold_head_tag} if side == ARCS else {"Cause": wrong.cause}
    captions = analysis.sentences.caption[wrong.sentence].to_numpy()
    table = {"Word": wrong.word, side.field.capitalize(): wrong[side.field].round(4), **about, "Caption": captions}
    return pd.DataFrame(table).set_axis(pd.MultiIndex.from_frame(wrong[["sentence", "token"]]))


def _with_confidence(analysis: Analysis, side: Side) -> pd.DataFrame:
    return analysis.words.dropna(subset=[side.field, side.verdict])
