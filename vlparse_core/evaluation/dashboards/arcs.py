"""Where trees go wrong: by arc length and direction, by sentence length, and by tags."""

from collections.abc import Hashable, Mapping
from typing import Literal

import numpy as np

from vlparse_core.evaluation.arcs import LONGEST_ARC, length_bin
from vlparse_core.evaluation.dashboards.chart import Bin, Chart, Mark, accuracy_marks, of_run, rates_by
from vlparse_core.evaluation.slices.analysis import Analysis
from vlparse_core.evaluation.slices.conditions import meeting, where
from vlparse_core.evaluation.slices.filters import LONGEST, WRONG_HEAD, Filter
from vlparse_core.evaluation.slices.items import RIGHT
from vlparse_core.evaluation.slices.reasons import attachments

Measure = Literal["recall", "precision"]
_SIDES: dict[Measure, tuple[str, str]] = {"recall": ("gold_", "gold"), "precision": ("", "predicted")}
_DIRECTIONS = {"left": "child on the left", "right": "child on the right", "root": "root"}
_SENTENCE_LENGTHS = ((1, 5), (6, 10), (11, 15), (16, 20), (21, 30), (31, LONGEST))
_WRONG = Filter(error=(WRONG_HEAD,))
_MOST_TAGS, _MOST_ATTACHMENTS = 10, 12


def by_arc_length(runs: Mapping[str, Analysis], measure: Measure, direction: str | None = None) -> Chart:
    """Figure 4 of Lou et al. (2022). Recall goes by the gold arc, and precision by the predicted one."""
    prefix, whose = _SIDES[measure]
    field, side = f"{prefix}length", where(**{f"{prefix}direction": direction}) if direction else ""
    bins: dict[Hashable, Bin] = {
        length: (length_bin(length), _WRONG.narrowed(f"{field}{'>=' if length == LONGEST_ARC else '='}{length} {side}"))
        for length in range(LONGEST_ARC + 1)
    }
    marks = []
    for name, analysis in runs.items():
        arcs = analysis.arcs[analysis.arcs[field].notna() & meeting(analysis.arcs, side)]
        rates = rates_by(analysis, arcs, arcs[field].clip(upper=LONGEST_ARC), arcs.arc == RIGHT)
        marks += of_run(name, accuracy_marks(name, rates, bins))
    return Chart(
        f"{measure.capitalize()} by arc length" + (f", {_DIRECTIONS[direction]}" if direction else ""),
        "bars",
        f"Length of the {whose} arc, in words",
        f"{measure.capitalize()} (%)",
        marks,
        places=[x for x, _ in bins.values()],
    )


def by_direction(runs: Mapping[str, Analysis]) -> Chart:
    marks, places = [], []
    for measure, (prefix, _) in _SIDES.items():
        field = f"{prefix}direction"
        bins: dict[Hashable, Bin] = {
            side: (f"{side} {measure}", _WRONG.narrowed(where(**{field: side}))) for side in _DIRECTIONS
        }
        places += [x for x, _ in bins.values()]
        for name, analysis in runs.items():
            rates = rates_by(analysis, analysis.arcs, analysis.arcs[field], analysis.arcs.arc == RIGHT)
            marks += of_run(name, accuracy_marks(name, rates, bins))
    return Chart("Recall and precision by direction", "bars", "The child's side", "Right (%)", marks, places=places)


def by_sentence_length(runs: Mapping[str, Analysis]) -> Chart:
    bins: dict[Hashable, Bin] = {
        number: (f"{low}+" if high == LONGEST else f"{low}–{high}", Filter(error=(WRONG_HEAD,), length=(low, high)))
        for number, (low, high) in enumerate(_SENTENCE_LENGTHS, 1)
    }
    marks = []
    for name, analysis in runs.items():
        arcs = analysis.arcs
        keys = np.digitize(analysis.sentences.length[arcs.sentence], [low for low, _ in _SENTENCE_LENGTHS])
        marks += of_run(name, accuracy_marks(name, rates_by(analysis, arcs, keys.tolist(), arcs.arc == RIGHT), bins))
    places = [x for x, _ in bins.values()]
    return Chart("DDA by sentence length", "bars", "Words in the sentence", "DDA (%)", marks, places=places)


def head_tags(analysis: Analysis) -> Chart:
    """Of the wrong heads alone, since the right ones would drown them. The diagonal is another word of the same tag."""
    arcs = analysis.arcs
    wrong = arcs[(arcs.arc != RIGHT) & arcs.head_tag.notna()]
    rows, columns = (
        wrong[name].value_counts()[lambda n: n > 0].index[:_MOST_TAGS] for name in ("gold_head_tag", "head_tag")
    )
    marks = []
    for column in columns:
        taken = (arcs.arc != RIGHT) & (arcs.head_tag == column)
        rates = rates_by(analysis, arcs, arcs.gold_head_tag, taken)
        marks += [
            Mark(row, column, rates[row].right, rates[row], _WRONG.narrowed(where(gold_head_tag=row, head_tag=column)))
            for row in rows
            if rates[row].right
        ]
    return Chart(
        "Gold against predicted head tags",
        "cells",
        "Tag of the predicted head",
        "Wrong heads",
        sorted(marks, key=lambda mark: list(rows).index(mark.series)),
        f"Wrong heads only, for the {_MOST_TAGS} commonest tags. A cell's share is of all arcs with that gold head.",
        rows="Tag of the gold head",
        places=list(columns),
    )


def wrong_attachments(analysis: Analysis) -> Chart:
    wrong = analysis.arcs[analysis.arcs.arc != RIGHT]
    marks = []
    for theme in sorted(attachments(wrong, _WRONG), key=lambda theme: -theme.errors)[:_MOST_ATTACHMENTS]:
        rate = rates_by(analysis, wrong, [0] * len(wrong), meeting(wrong, theme.filter.where))[0]
        marks.append(Mark("Wrong heads", theme.name, rate.percent or 0, rate, theme.filter))
    return Chart(
        "The commonest wrong attachments", "ranking", "Attachment", "Share of wrong heads (%)", marks, digits=1
    )
