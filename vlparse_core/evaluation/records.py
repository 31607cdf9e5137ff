"""Figures as the objects that `--json` prints. Their keys are public."""

from typing import Any

from vlparse_core.evaluation.bootstrap import Difference
from vlparse_core.evaluation.comparison import Comparison
from vlparse_core.evaluation.outcomes import Rate
from vlparse_core.evaluation.phrases import PROTOCOLS
from vlparse_core.evaluation.scorecard import Scorecard

Record = dict[str, Any]


def scorecard_record(card: Scorecard, *, intervals: bool, by_length: bool, phrases: bool, lenient: bool) -> Record:
    """The object of `evaluate --json`: the headline percentages, and one more key for each thing asked for."""
    record: Record = {name: rate.percent for name, rate in card.rates.items()}
    if intervals:
        record["intervals"] = {name: _rate(rate) for name, rate in card.rates.items()}
    if by_length:
        record["by_length"] = {length: _length(rates) for length, rates in card.by_length.items()}
    if phrases:
        record["phrases"] = {"candidates": card.depth} | {one: _protocol(card, one) for one in PROTOCOLS}
    if lenient:
        record["lenient"] = True
    return record


def comparison_record(comparison: Comparison) -> Record:
    """The object of `compare --json`."""
    record: Record = {name: _difference(difference) for name, difference in comparison.differences.items()}
    for key, difference in comparison.phrases.items():
        record.setdefault("phrases", {}).setdefault(key.protocol, {})[key.name] = _difference(difference)
    return record


def _length(rates: dict[str, Rate]) -> Record:
    percents = {name: rate.right / rate.count * 100 for name, rate in rates.items()}
    return {"arcs": rates["dda"].count, **percents, **{f"{name}_interval": one.interval for name, one in rates.items()}}


def _protocol(card: Scorecard, protocol: str) -> Record:
    rows = {
        category: {name: _rate(rate) for name, rate in rates.items()}
        for category, rates in card.by_category(protocol).items()
    }
    return rows.pop(None, {}) | {"categories": rows}


def _rate(rate: Rate) -> Record:
    return {"percent": rate.percent, "interval": rate.interval, "right": rate.right, "count": rate.count}


def _difference(difference: Difference) -> Record:
    return {
        "a": difference.a.percent,
        "b": difference.b.percent,
        "difference": difference.points,
        "interval": difference.interval,
        "p": difference.p,
        "count": difference.a.count,
    } | ({} if difference.a.count == difference.b.count else {"count_b": difference.b.count})
