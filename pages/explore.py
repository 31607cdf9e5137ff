"""Explore: filter a run, and read its sentences in the linked view."""

import streamlit as st

from vlparse_app.explore.error_sample import sample
from vlparse_app.explore.filtering import chosen_filter, show_filter
from vlparse_app.explore.views import Explorer
from vlparse_app.shell import agreement, settings, widgets
from vlparse_app.shell.fragments import fragment
from vlparse_app.shell.relinking import offer_relinking
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE

name, run = widgets.pick_run()
run = agreement.chosen(name, run)
if run.is_agreement:
    st.sidebar.caption(AGREEMENT_NOTE)
offer_relinking(run.stored)
show_filter(run)


def show_view() -> None:
    explorer = Explorer(name, run, *chosen_filter())
    bar = widgets.toolbar()
    view = widgets.pick_view(bar, ["Sentence", "Gallery", "Table", *["Sample"] * (not settings.is_demo())], "view")
    if not len(explorer.numbers):
        explorer.say_why_empty()
    elif view == "Sentence":
        explorer.sentence(bar)
    elif view == "Sample":
        sample(name, run, explorer.selection, bar)
    else:
        explorer.listing(bar, is_gallery=view == "Gallery")


fragment(show_view, run)
