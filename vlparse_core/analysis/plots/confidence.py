"""How far a run's confidence can be trusted."""

from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.filter import WRONG_ALIGNMENT, WRONG_HEAD, Filter
from vlparse_core.analysis.items import REVERSED, RIGHT, WRONG
from vlparse_core.analysis.plots.plot import Bin, Chart, Mark, accuracy_marks
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.bootstrap import rates_with_intervals
from vlparse_core.evaluation.flat.ragged import NONE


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
    words, values = analysis.words, analysis.words[side.field]
    is_scored = words.known(side.field) & words.known(side.verdict)
    is_scored &= not (is_scored & ((values < 0) | (values > 1))).any()
    errors, field = Filter(error=(side.error,)), side.field
    bins: dict[Hashable, Bin] = {
        number: (f"{low}–{high}", errors.narrowed(f"{field}>={low}" + (f" {field}<{high}" if high < 1 else "")))
        for number, (low, high) in enumerate(pairwise((*side.edges, 1)), 1)
    }
    keys = np.where(is_scored, sum((values >= edge).view(np.int8) for edge in side.edges), NONE)
    totals = analysis.photos.totals_by(keys, words["sentence"], words.among(side.verdict, [RIGHT]))
    rates = rates_with_intervals(totals)
    right, means = (
        list(accuracy_marks("Right", rates, bins)),
        [100 * float(values[keys == key].mean()) for key in rates],
    )
    claimed = [Mark(f"Mean {field}", mark.x, mean, None, mark.filter) for mark, mean in zip(right, means, strict=True)]
    gaps = (mark.rate.count * abs(mark.value - mean) for mark, mean in zip(right, means, strict=True) if mark.rate)
    note = f"Expected calibration error over these bins: {sum(gaps) / max(int(is_scored.sum()), 1):.1f} points."
    title = f"Calibration of the {side.name} {field}s"
    return Chart(title, "bars", f"The {side.name}'s {field}", "Percent", [*right, *claimed], note)


def surest_wrong(analysis: Analysis, side: Side, most: int = 50) -> list[int]:
    """Their rows among the words, the surest first."""
    words = analysis.words
    rows = np.flatnonzero(words.known(side.field) & words.among(side.verdict, (WRONG, REVERSED)))
    return rows[np.argsort(-words[side.field][rows], kind="stable")[:most]].tolist()


def mistakes_table(analysis: Analysis, side: Side, rows: list[int]) -> pd.DataFrame:
    """Of some words, by their sentence and their confidence."""
    wrong = analysis.words.take(rows)
    about = {"Under": "head_tag", "Gold": "gold_head_tag"} if side == ARCS else {"Cause": "cause"}
    table = {
        "Word": wrong.texts("word").to_pylist(),
        side.field.capitalize(): wrong[side.field].round(4),
        **{title: wrong.texts(name).to_pylist() for title, name in about.items()},
        "Caption": analysis.sentences.take(wrong["sentence"]).texts("caption").to_pylist(),
    }
    return pd.DataFrame(table, pd.MultiIndex.from_arrays([wrong["sentence"], wrong[side.field]]))
