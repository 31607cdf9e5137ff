"""Choosing a refinement, or starting one from a run."""

import streamlit as st

from vlparse_app.shell import loaders
from vlparse_app.shell.places import IN_URL
from vlparse_app.shell.settings import refinements_folder
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement.starting import start_refinement, unused_folder
from vlparse_core.store.refinement import LONGEST_NAME, REFINEMENT, Refinement, find_refinements

_REFINEMENT_KEY = "refinement"


def pick_refinement() -> Refinement | None:
    """The refinement chosen in the sidebar, if any.

    Its name is always in the URL, so that a link still holds when more are started.
    """
    found = {folder.resolve().name: folder for folder in find_refinements(refinements_folder())}
    if (asked := st.query_params.get(_REFINEMENT_KEY)) and asked not in found:
        st.warning(plain(f"There is no refinement {asked!r} in {refinements_folder()}."))
    if not found:
        return None
    if started := st.session_state.pop("started", None):
        st.session_state[_REFINEMENT_KEY] = started
    elif not asked and st.session_state.get(_REFINEMENT_KEY) not in found:
        st.session_state[_REFINEMENT_KEY] = next(iter(found))
    name = st.sidebar.selectbox("Refinement", found, None, key=_REFINEMENT_KEY, **IN_URL)
    return Refinement.open(found[name]) if name else None


def pick_annotator(refinement: Refinement) -> str | None:
    """The name typed in the sidebar, as the refinement spells it, or None while there is none."""
    typed = st.sidebar.text_input(
        "Your name", max_chars=LONGEST_NAME, key="annotator", placeholder="Type it, then press Enter", **IN_URL
    )
    return refinement.name_of(typed) if typed.strip() else None


def start_form() -> None:
    """Show the form that starts a refinement from a run, and names it after that run."""
    if REFINEMENT.holds(refinements_folder()):
        st.caption("To start another, give `vlparse app --refinements` a folder of refinements.")
        return
    runs = loaders.runs()
    run = st.selectbox("Run to correct", runs)
    annotators = st.number_input("Annotators for each sample", 1, 9, 2, help="1 if you work alone.")
    if st.button("Start refining", type="primary"):
        with st.spinner("Setting out the samples…"):
            folder = unused_folder(refinements_folder(), run)
            refinement, left_out, _ = start_refinement(runs[run], folder, annotators)
        if left_out:
            st.toast(f"{len(left_out):,} of the run's inputs have no parse, and are left out.", duration="long")
        st.session_state.started = refinement.folder.name
        st.rerun()
