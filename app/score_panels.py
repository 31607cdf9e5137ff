"""The parts of the Errors page. Their figures are those of `vlparse evaluate` and `vlparse compare`."""

from collections.abc import Iterable, Sequence

import streamlit as st

from vlparse_app import loaders
from vlparse_app.charts import arc_length_chart
from vlparse_app.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.evaluation import tables
from vlparse_core.evaluation.metrics import TITLES
from vlparse_core.evaluation.phrases import PROTOCOLS, depth_remarks
from vlparse_core.evaluation.scorecard import Scorecard
from vlparse_core.store.run import Run

_TILES_A_ROW = 4
_TARGETS = {"merged": "the union of the phrase's gold boxes", "any": "any one of the phrase's gold boxes"}


def headline(card: Scorecard) -> None:
    """A tile for each metric that measures something."""
    shown = [(name, rate) for name, rate in card.rates.items() if rate.count and name not in card.coverage.unmeasured]
    for start in range(0, len(shown), _TILES_A_ROW):
        for column, (name, rate) in zip(st.columns(_TILES_A_ROW), shown[start:], strict=False):
            counts = f"{rate.right:,} of {rate.count:,}"
            counts += f" · {tables.interval_text(rate.interval)}" if rate.interval else ""
            column.metric(TITLES[name], f"{rate.percent:.1f}%", counts, delta_color="off", delta_arrow="off")
    legend = "Under each figure: how many are right, and the 95% bootstrap interval over photos." if shown else ""
    _remarks([legend, card.coverage.of_gold, *card.coverage.of_predictions])


def comparison(run: Run, other: str) -> None:
    st.subheader("Against another run", anchor=False)
    try:
        compared = loaders.comparison(run, Run.open(loaders.runs()[other]))
    except VlparseError as error:  # The run's own figures stay on the page.
        st.warning(plain(f"This run cannot be compared with {other}. {error}"))
    else:
        _table(tables.comparison_rows(compared))
        legend = f"A is this run, and B is {other}. Intervals and p are of the paired bootstrap over photos."
        _remarks([legend, *compared.remarks])


def by_arc_length(card: Scorecard) -> None:
    st.subheader("Accuracy by arc length", anchor=False)
    st.plotly_chart(arc_length_chart(card.by_length), config={"displayModeBar": False})
    st.caption(
        "Whiskers are 95% intervals. Punctuation is not scored and adds nothing to an arc's length. "
        "Arcs from the root have their own bin."
    )


def phrases(card: Scorecard) -> None:
    protocol = st.sidebar.radio("Phrase protocol", PROTOCOLS, format_func=PROTOCOLS.__getitem__, horizontal=True)
    st.subheader(f"Phrase grounding, {PROTOCOLS[protocol].lower()}", anchor=False)
    _table(tables.phrase_rows(card, protocol))
    legend = f"Percentages, with 95% intervals. A box is right at IoU ≥ 0.5 with {_TARGETS[protocol]}."
    _remarks([legend, *depth_remarks(card.depth)])


def _table(rows: Sequence[tables.Row]) -> None:
    if rows:
        st.table([{title: plain(cell) for title, cell in row.items()} for row in rows], border="horizontal")


def _remarks(remarks: Iterable[str]) -> None:
    st.caption(plain(" ".join(remarks)))
