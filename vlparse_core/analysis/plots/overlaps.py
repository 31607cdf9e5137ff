"""Plots of the spans and the tuples that a run finds, misses and invents. A run that is not scored on them has none."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from vlparse_core.analysis.filters.conditions import where
from vlparse_core.analysis.filters.filter import LISTED_ERRORS, Filter
from vlparse_core.analysis.plots.plot import Mark, Plot
from vlparse_core.analysis.run_tables import Analysis, Unit
from vlparse_core.evaluation.metrics import metric
from vlparse_core.evaluation.overlaps import INVENTED, MISSED, RIGHT
from vlparse_core.evaluation.rates import Totals, rates_with_intervals
from vlparse_core.evaluation.spans import (
    BASELINES,
    LONGEST_SPAN,
    SPAN_BINS,
    baseline_totals,
    recall_by_label,
    totals_by_span_length,
)
from vlparse_core.evaluation.tuples import commonest_tuples, totals_by_type

_MOST_LABELS, _MOST_TUPLES = 12, 12
_ERRORS = {own: name for name, own in LISTED_ERRORS.items()}


def by_label(analysis: Analysis) -> Plot:
    """The recall of the gold's spans, for its commonest labels."""
    every = recall_by_label(analysis.judged(Unit.SPANS), analysis.photos)
    totals = sorted(every, key=lambda item: -item[1].scored.sum())
    marks = _span_marks(totals[:_MOST_LABELS], MISSED, {label: where(label=label) for label, _ in totals})
    note = f"The {_MOST_LABELS} commonest of {len(totals)} labels." if len(totals) > _MOST_LABELS else ""
    return Plot("Recall by label", "bars", "The gold's label", "Recall (%)", marks, note)


def by_span_length(analysis: Analysis, error: str) -> Plot:
    """The recall of the gold's spans by their length or, if the `error` is to invent one, the precision."""
    bins = {name: f"span_length{'>=' if length == LONGEST_SPAN else '='}{length}" for length, name in SPAN_BINS.items()}
    marks = _span_marks(totals_by_span_length(analysis.judged(Unit.SPANS), analysis.photos, error), error, bins)
    measure, whose = ("Recall", "gold") if error == MISSED else ("Precision", "predicted")
    title, x_title = f"{measure} by span length", f"Words in the {whose} span"
    return Plot(title, "bars", x_title, f"{measure} (%)", marks, places=[*bins])


def _span_marks(totals: Iterable[tuple[str, Totals]], error: str, conditions: Mapping[str, str]) -> list[Mark]:
    """A bar leads to its wrong spans or, with none, to those that are right."""
    marks = []
    for x, rate in rates_with_intervals(totals).items():
        wrong, right = Filter(error=(_ERRORS[Unit.SPANS, error],)), Filter(where=where(match=RIGHT))
        leads = (wrong if rate.right < rate.count else right).narrowed(conditions[x])
        marks.append(Mark("Recall" if error == MISSED else "Precision", x, rate.percent or 0, rate, leads))
    return marks


def beside_baselines(analysis: Analysis) -> Plot:
    """The run's sentence F1 and corpus F1, beside those of the branching baselines."""
    totals, names = dict[tuple[str, str], Totals](), ("sentence_f1", "corpus_f1")
    if analysis.judges(Unit.SPANS):
        totals = {("This run", name): metric(name).totals(analysis.tables, analysis.photos) for name in names}
        for baseline, *own in baseline_totals(analysis.tables, analysis.photos):
            totals |= {(BASELINES[baseline], name): one for name, one in zip(names, own, strict=True)}
    missed = Filter(error=(_ERRORS[Unit.SPANS, MISSED],))
    marks = [
        Mark(metric(name).title, system, rate.percent or 0, rate, missed if system == "This run" else None)
        for (system, name), rate in rates_with_intervals(totals.items()).items()
    ]
    return Plot("Beside the baselines", "bars", "Brackets", "F1 (%)", marks, digits=1)


def by_tuple_type(analysis: Analysis, measures: tuple[str, ...]) -> Plot:
    """The F1, or the precision and recall, of the objects, the attributes and the relationships."""
    errors = {"f1": (MISSED, INVENTED), "recall": (MISSED,), "precision": (INVENTED,)}
    every = totals_by_type(analysis.judged(Unit.TUPLES), analysis.photos)
    marks = []
    for (kind, measure), rate in rates_with_intervals(one for one in every if one[0][1] in measures).items():
        wrong = Filter(type=(kind,), error=tuple(_ERRORS[Unit.TUPLES, match] for match in errors[measure]))
        leads = wrong if rate.right < rate.count else replace(wrong, error=(), unit=Unit.TUPLES.value)
        marks.append(Mark(measure.capitalize(), f"{kind}s", rate.percent or 0, rate, leads))
    title = " and ".join(measures).capitalize()
    return Plot(f"{title} by type of tuple", "bars", "Tuples of all sentences", f"{title} (%)", marks, digits=1)


def commonest(analysis: Analysis, error: str) -> Plot:
    """The tuples that are most often missed, or invented, with the number of their sentences."""
    marks = [
        Mark(error.capitalize(), text, count, None, of_tuple(text, error))
        for text, _, count in commonest_tuples(analysis.judged(Unit.TUPLES), error, _MOST_TUPLES)
    ]
    return Plot(f"The commonest {error} tuples", "ranking", "Tuple", "Sentences", marks)


def tuple_table(analysis: Analysis, error: str) -> pd.DataFrame:
    """A table of all the tuples that are missed, or invented, the commonest first."""
    return pd.DataFrame(commonest_tuples(analysis.judged(Unit.TUPLES), error), columns=["Tuple", "Type", "Sentences"])


def of_tuple(text: str, error: str) -> Filter:
    """The filter of the sentences in which this tuple is missed, or invented."""
    return Filter(error=(_ERRORS[Unit.TUPLES, error],), where=where(tuple=text))
