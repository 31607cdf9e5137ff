"""Errors: where a run departs from its gold."""

import streamlit as st

from vlparse_app import loaders, score_panels, widgets

run = widgets.pick_run()
if not run.has_gold:
    st.info("This run has no gold to be scored against. Make one that has:")
    st.code("vlparse predict pairs.jsonl --gold trees.conllu --output runs/NAME", "bash")
    st.stop()

others = [name for name, folder in loaders.runs().items() if folder != run.folder]
other = st.sidebar.selectbox("Compare with", others, None, key="against", bind="query-params", placeholder="No run")

card = loaders.scores(run)
score_panels.headline(card)
if other:
    score_panels.comparison(run, other)
if card.coverage.with_head and card.coverage.has_trees:
    score_panels.by_arc_length(card)
if card.phrases:
    score_panels.phrases(card)
