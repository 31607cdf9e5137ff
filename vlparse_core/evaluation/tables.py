"""Figures as rows of text, which the terminal and the pages lay out."""

from vlparse_core.evaluation.bootstrap import Difference
from vlparse_core.evaluation.comparison import Comparison
from vlparse_core.evaluation.metrics import metric
from vlparse_core.evaluation.outcomes import Interval
from vlparse_core.evaluation.phrases import PHRASE_METRICS, PROTOCOLS, RECALL_RANKS
from vlparse_core.evaluation.scorecard import Scorecard

Row = dict[str, str]  # Cells by their columns' titles.
INTERVAL = "95% interval"


def interval_text(interval: Interval | None, style: str = ".1f") -> str:
    return "" if interval is None else f"{interval[0]:{style}} to {interval[1]:{style}}"


def headline_rows(card: Scorecard, lenient: bool = False) -> list[Row]:
    """A row for each metric that has anything to score."""
    rows = []
    for name, rate in card.rates.items():
        title = metric(name).title + (" (lenient)" if lenient and metric(name).needs_boxes else "")
        figures = {"%": f"{rate.percent or 0:.1f}", INTERVAL: interval_text(rate.interval), "Right": f"{rate.right:,}"}
        if lack := card.coverage.unmeasured.get(name):
            figures = dict.fromkeys(figures, "") | {"%": lack}
        if rate.count:
            rows.append({"Metric": title, **figures, "Scored": f"{rate.count:,}"})
    return rows


def length_rows(card: Scorecard) -> list[Row]:
    """A row for each bin of arc lengths, unless the predictions have no trees."""
    return [
        {"Arc length": length, "Arcs": f"{rates['dda'].count:,}"}
        | {metric(name).title: _with_interval(rate.percent, rate.interval) for name, rate in rates.items()}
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


def comparison_rows(comparison: Comparison) -> list[Row]:
    """A row for each metric that two systems were compared on."""
    titled = {metric(name).title: difference for name, difference in comparison.differences.items()} | {
        f"{PHRASE_METRICS[key.name]}, {PROTOCOLS[key.protocol].lower()}": difference
        for key, difference in comparison.phrases.items()
    }
    return [_difference_row(title, difference) for title, difference in titled.items()]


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
