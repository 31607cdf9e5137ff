"""A run's scores as tiles and tables. Their figures are those of `vlparse evaluate` and `vlparse compare`."""

import pandas as pd
import streamlit as st

from vlparse_app.shell import exports, loaders
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.widgets import plain, remarks
from vlparse_core import VlparseError
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.evaluation import reports
from vlparse_core.evaluation.agreement import REFERENCE
from vlparse_core.evaluation.comparison import compare
from vlparse_core.evaluation.metrics import metric
from vlparse_core.evaluation.phrases import PROTOCOLS, depth_remarks
from vlparse_core.evaluation.scorecard import Scorecard

_TARGETS = {"merged": "the union of the phrase's gold boxes", "any": "any one of the phrase's gold boxes"}


def headline(card: Scorecard) -> None:
    """Show a tile for each metric that measures something and is no detail."""
    row = st.container(horizontal=True, gap="xsmall", key="tiles of scores")
    for name, rate in card.measured.items():
        if metric(name).is_detail:
            continue
        tile = row.container(gap=None, width="content")
        tile.metric(card.worded(metric(name).short_title or metric(name).title), f"{rate.percent:.1f}%")
        count = f"mean of {rate.count:,}" if metric(name).is_mean else f"{rate.right:,} of {rate.count:,}"
        tile.caption(f"{count}  \n{reports.interval_text(rate.interval)}")


def about_the_scores(card: Scorecard) -> None:
    """Show the scores' downloads, and remarks on what they rest on."""
    with st.sidebar:
        exports.heading(card.worded("Scores"), lambda: _figures(card))
        legend = "Under each figure: how many are right, and the 95% bootstrap interval over photos."
        remarks([card.worded(legend), card.coverage.of_gold])
    if card.coverage.of_predictions:
        remarks(card.coverage.of_predictions)


def _figures(card: Scorecard) -> pd.DataFrame:
    rows = [
        (card.worded(metric(name).title), rate.percent, *(rate.interval or (None, None)), rate.right, rate.count)
        for name, rate in card.measured.items()
    ]
    return pd.DataFrame(rows, columns=["Metric", "%", "From", "To", card.worded("Right"), "Scored"]).round(1)


def comparison(a: OpenRun, b: OpenRun, names: tuple[str, str]) -> None:
    """Show the paired comparison of two runs as a table, or why they cannot be compared."""
    try:
        with st.spinner("Comparing the runs…"):
            compared = loaders.computed(compare, a.analysis, b.analysis)
    except VlparseError as error:  # The rest of the page stays.
        st.warning(plain(f"{names[0]} cannot be scored against {names[1]}. {error}"))
    else:
        title = f"{names[0]} (A) against {names[1]} (B)" + f", in agreement with {REFERENCE}" * compared.is_agreement
        exports.text_table(title, reports.comparison_rows(compared))
        remarks(["Intervals and p are of the paired bootstrap over photos.", *compared.remarks])


def phrases(card: Scorecard) -> None:
    """Show the table of phrase grounding, under a protocol of the user's choice."""
    if not card.phrases:
        st.info("Phrase grounding needs gold with boxed phrases, as Flickr30k Entities has, and a run with boxes.")
        return
    protocol = st.radio(
        "Phrase protocol", PROTOCOLS, format_func=PROTOCOLS.__getitem__, horizontal=True, key="protocol", **IN_URL
    )
    exports.text_table(f"Phrase grounding, {PROTOCOLS[protocol].lower()}", reports.phrase_rows(card, protocol))
    legend = f"Percentages, with 95% intervals. A box is right at IoU ≥ 0.5 with {_TARGETS[protocol]}."
    remarks([legend, *depth_remarks(card.depth)])
