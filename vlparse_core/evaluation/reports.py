"""Figures as rows of text for the terminal and the pages, and as the objects of `--json`, whose keys are public."""

import json
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean, stdev
from typing import Any

from vlparse_core.evaluation.agreement import REFERENCE, worded
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.comparison import Comparison
from vlparse_core.evaluation.metrics import BRACKETS, INSTANCES, METRICS, SUPPORT_ERROR, metric
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.evaluation.phrases import PHRASE_METRICS, PROTOCOLS, RECALL_RANKS
from vlparse_core.evaluation.rates import Difference, Interval, Rate
from vlparse_core.evaluation.scorecard import Scorecard
from vlparse_core.evaluation.spans import BASELINES
from vlparse_core.evaluation.tuples import commonest_tuples

Row = dict[str, str]  # Cells by their columns' titles.
INTERVAL = "95% interval"


def interval_text(interval: Interval | None, style: str = ".1f") -> str:
    return "" if interval is None else f"{interval[0]:{style}} to {interval[1]:{style}}"


def headline_rows(card: Scorecard, lenient: bool = False) -> list[Row]:
    """A row for each metric that has anything to score."""
    rows = []
    for name, rate in card.rates.items():
        is_lenient = lenient and metric(name).needs_boxes and name != INSTANCES
        title = card.worded(metric(name).title) + (" (lenient)" if is_lenient else "")
        figures = {"%": f"{rate.percent or 0:.1f}", INTERVAL: interval_text(rate.interval)}
        figures[card.worded("Right")] = "" if metric(name).is_mean else f"{rate.right:,}"
        if lack := card.coverage.unmeasured.get(name):
            figures = dict.fromkeys(figures, "") | {"%": lack}
        if rate.count:
            rows.append({"Metric": title, **figures, "Scored": f"{rate.count:,}"})
    if found := card.support:
        figures = {"%": f"{found.error:.1f}", INTERVAL: "", card.worded("Right"): "", "Scored": f"{found.count:,}"}
        rows.append({"Metric": "Support, calibration error", **figures})
    return rows


def length_rows(card: Scorecard) -> list[Row]:
    """A row for each bin of arc lengths, unless the predictions have no trees."""
    return [
        {"Arc length": length, "Arcs": f"{rates['dda'].count:,}"}
        | {card.worded(metric(name).title): _with_interval(rate.percent, rate.interval) for name, rate in rates.items()}
        for length, rates in card.by_length.items()
        if card.coverage.has_trees
    ]


def phrase_rows(card: Scorecard, protocol: str, between: str = " ") -> list[Row]:
    """A row for each category. A cell holds the percentage and, after `between`, its interval."""
    rows = []
    for category, rates in card.by_category(protocol).items():
        row = {"Category": "All phrases" if category is None else category, "Phrases": f"{rates['pointing'].count:,}"}
        for name, rate in rates.items():
            title = PHRASE_METRICS[name] + (f" (of {card.depth})" if RECALL_RANKS.get(name, 0) > card.depth else "")
            row[title] = _with_interval(rate.percent, rate.interval, between)
        rows.append(row)
    return rows


def baseline_rows(card: Scorecard) -> list[Row]:
    """A row for the system's brackets and one for each branching baseline, if brackets are scored."""
    names = [name for name, rate in card.rates.items() if metric(name).family == BRACKETS and rate.count]
    systems = {"The predictions": card.rates} | {BASELINES[name]: own for name, own in card.baselines.items()}
    return [
        {"Brackets": system} | {metric(name).title: _cell(rates.get(name)) for name in names}
        for system, rates in systems.items()
        if names
    ]


def recall_rows(title: str, rates: Mapping[str, Rate]) -> list[Row]:
    """A row for each label, or each length, of the gold's spans."""
    return [{title: name, "Spans": f"{rate.count:,}", "Recall": _cell(rate)} for name, rate in rates.items()]


def type_rows(card: Scorecard) -> list[Row]:
    """A row for the tuples of each node type, if tuples are scored."""
    return [
        {"Tuples": f"{kind.capitalize()}s", "Gold": f"{rates.get('recall', Rate(0, 0)).count:,}"}
        | {name.capitalize(): _cell(rates.get(name)) for name in ("f1", "precision", "recall")}
        for kind, rates in card.by_type.items()
    ]


def tuple_rows(listed: Table, match: str, most: int | None = None) -> list[Row]:
    """A row for each of the tuples that were most often missed, or invented."""
    found = commonest_tuples(listed, match, most)
    return [{"Tuple": f"({text})", "Type": kind, "Sentences": f"{count:,}"} for text, kind, count in found]


def _cell(rate: Rate | None) -> str:
    return _with_interval(rate.percent, rate.interval) if rate else ""


def comparison_rows(comparison: Comparison) -> list[Row]:
    """A row for each metric that two systems were compared on."""
    titled = {metric(name).title: difference for name, difference in comparison.differences.items()} | {
        f"{PHRASE_METRICS[key.name]}, {PROTOCOLS[key.protocol].lower()}": difference
        for key, difference in comparison.phrases.items()
    }
    return [_difference_row(worded(title, comparison.is_agreement), own) for title, own in titled.items()]


def _with_interval(percent: float | None, interval: Interval | None, between: str = " ") -> str:
    return f"{percent:.1f}" + (f"{between}({interval[0]:.1f}–{interval[1]:.1f})" if interval else "")


def _difference_row(title: str, difference: Difference) -> Row:
    return {
        "Metric": title,
        "A": f"{difference.a.percent:.1f}",
        "B": f"{difference.b.percent:.1f}",
        "B − A": f"{difference.points:+z.1f}",
        INTERVAL: interval_text(difference.interval, "+z.1f"),
        "p": "" if difference.p is None else f"{difference.p:.3f}",
        "Scored": " and ".join(dict.fromkeys(f"{rate.count:,}" for rate in (difference.a, difference.b))),
    }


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


Record = dict[str, Any]


def scorecard_record(card: Scorecard, *, intervals: bool, by_length: bool, phrases: bool, lenient: bool) -> Record:
    """The object of `evaluate --json`: the headline percentages, and one more key for each thing asked for."""
    record: Record = {name: rate.percent for name, rate in card.rates.items()}
    if card.support:
        record[SUPPORT_ERROR] = card.support.error
    if intervals:
        record["intervals"] = {name: _rate(rate) for name, rate in card.rates.items()}
    if by_length:
        record["by_length"] = {length: _length(rates) for length, rates in card.by_length.items()}
    if phrases:
        record["phrases"] = {"candidates": card.depth} | {one: _protocol(card, one) for one in PROTOCOLS}
    if lenient:
        record["lenient"] = True
    return {"agreement_with": REFERENCE, "agreement": _as_agreement(record)} if card.coverage.is_agreement else record


def brackets_record(card: Scorecard) -> Record:
    """The object under `brackets`: the recall of the gold's spans, and the baselines."""
    return {
        "by_label": _rates(card.by_label),
        "by_length": _rates(card.by_span_length),
        "baselines": {name: _rates(own) for name, own in card.baselines.items()},
    }


def tuples_record(card: Scorecard, listed: Table) -> Record:
    """The object under `tuples`: the figures of each node type, and all that was missed and invented."""
    return {"by_type": {kind: _rates(own) for kind, own in card.by_type.items()}} | {
        match: [{"tuple": text, "type": kind, "count": count} for text, kind, count in commonest_tuples(listed, match)]
        for match in (MISSED, INVENTED)
    }


def _rates(rates: Mapping[str, Rate]) -> Record:
    return {name: _rate(rate) for name, rate in rates.items()}


def _as_agreement(record: Record) -> Record:
    """The record with keys that no program takes for DDA and UDA."""
    names = {"dda": "directed", "uda": "undirected"}
    names |= {f"{old}_interval": f"{new}_interval" for old, new in names.items()}
    return {names.get(key, key): _as_agreement(own) if isinstance(own, dict) else own for key, own in record.items()}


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
