"""Errors: where a run departs from its gold."""

import streamlit as st

from vlparse_app import loaders, widgets
from vlparse_app.charts import arc_length_chart
from vlparse_core.evaluation.metrics import TITLES

run = widgets.pick_run()
rates, by_length = loaders.scores(run) if run.has_gold else ({}, None)

if scored := {name: rate for name, rate in rates.items() if rate.count}:
    for column, (name, rate) in zip(st.columns(max(len(scored), 4)), scored.items(), strict=False):
        counts = f"{rate.right:,} of {rate.count:,}"
        column.metric(TITLES[name], f"{rate.percent:.1f}%", counts, delta_color="off", delta_arrow="off")

st.subheader("Accuracy by arc length", anchor=False)
if by_length is None or by_length.empty:
    st.info("This run has no gold trees to be scored against. Make one that has:")
    st.code("vlparse predict pairs.jsonl --gold trees.conllu --output runs/NAME", "bash")
else:
    st.plotly_chart(arc_length_chart(by_length), config={"displayModeBar": False})
    st.caption("Punctuation is not scored and adds nothing to an arc's length. Arcs from the root have their own bin.")
