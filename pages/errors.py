"""Errors: where a run departs from its gold, or from the reference trees. Every mark leads to its sentences."""

from functools import partial

import streamlit as st

from vlparse_app.errors import tabs
from vlparse_app.errors.tabs_ahead import show_tabs
from vlparse_app.shell import agreement, giving_gold, loaders, score_panels, settings, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_core import VlparseError
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE

TABS = {
    "Arcs": tabs.show_arcs,
    "Brackets": tabs.show_brackets,
    "Tuples": tabs.show_tuples,
    "Prepositions": tabs.show_prepositions,
    "Alignments": tabs.show_alignments,
    "Confusions": tabs.show_confusions,
    "Confidence": tabs.show_confidence,
    "Support": tabs.show_support,
} | ({} if settings.is_demo() else {"Slices": tabs.show_slices})

name, run = widgets.pick_run()
run = agreement.chosen(name, run)
giving_gold.show_outcome(name)
if run.gold_table is None:
    st.info("This run has no gold to be scored against.")
    giving_gold.panel(name, run.stored)
    agreement.offer(name, run)
    st.stop()
if not run.stored.has_gold:
    giving_gold.button(st.sidebar, name, run.stored)

widgets.warn_of_missing("against", loaders.runs(), "run")
chosen = st.sidebar.multiselect(
    "Compare with", loaders.runs(), key="against", placeholder="No run", max_selections=5, select_all=False, **IN_URL
)
scores, runs = loaders.dashboard(run).scores, {name: run}
for other in (one for one in chosen if one != name):
    try:
        loaders.dashboard(other_run := loaders.open_run(other, run))
        runs[other] = other_run
    except VlparseError as error:
        st.warning(widgets.plain(f"This run cannot be compared with {other}. {error}"))

if run.is_agreement:
    st.info(AGREEMENT_NOTE)
score_panels.headline(scores)
score_panels.about_the_scores(scores)
views = {tab: partial(show, name, runs) for tab, show in TABS.items()}
views["Phrases"] = partial(score_panels.phrases, scores)
show_tabs({tab: show for tab, show in views.items() if tab not in tabs.left_out(scores)}, ["Slices"], *runs.values())
for other, other_run in list(runs.items())[1:]:
    score_panels.comparison(run, other_run, (name, other))
