"""A refinement as a whole: choosing or starting one, and showing its progress, its scores and its gold."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.refine import edit_state, results_gold
from vlparse_app.shell import loaders
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.settings import refinements_folder
from vlparse_app.shell.single_clicks import once
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement import merging
from vlparse_core.annotation.refinement.starting import start_refinement, unused_folder
from vlparse_core.formats.jsonl import to_line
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
    runs, session = loaders.runs(), st.session_state
    names, begun = list(runs), session.setdefault("runs started from", [])
    run = st.selectbox("Run to correct", names, names.index(session.run) if session.get("run") in runs else 0)
    annotators = st.number_input("Annotators for each sample", 1, 9, 2, help="1 if you work alone.")
    if st.button("Start refining", once(f"start {len(begun)}"), type="primary"):
        with st.spinner("Setting out the samples…"):
            begun.append(run)  # The button has another key from now on, so a late click starts no second one.
            folder = unused_folder(refinements_folder(), run)
            refinement, left_out, _ = start_refinement(runs[run], folder, annotators)
        if left_out:
            st.toast(f"{len(left_out):,} of the run's inputs have no parse, and are left out.", duration="long")
        session.started = refinement.folder.name
        st.rerun()


def show_results(refinement: Refinement, panel: DeltaGenerator) -> None:
    """Show the progress and the scores, with the controls and the download of the gold in `panel`."""
    names, left_out = refinement.names(), refinement.left_out()

    def save_left_out() -> None:
        for name in left_out ^ set(st.session_state.left_out):
            refinement.set_left_out(name, name not in left_out)

    st.session_state.left_out = sorted(left_out)
    about = "Their work is kept, and counts again when you take them back. This holds for everybody."
    panel.multiselect("Leave out", names, key="left_out", on_change=save_left_out, placeholder="Nobody", help=about)
    is_shared = refinement.annotators > 1
    needed = (
        1
        if is_shared and panel.toggle("One answer is enough", help="To have gold without waiting for others.")
        else None
    )
    with st.spinner("Counting the votes…"):
        samples = merging.sample_statuses(refinement, needed=needed)
        stages = merging.by_stage(samples)
        gold, scores = _merged(refinement, needed, refinement.revision())
    panel.download_button(
        "Download the gold",
        lambda: gold,
        "gold.jsonl",
        on_click="ignore",
        disabled=not gold,
        width="stretch",
    )

    for column, (stage, numbers) in zip(st.columns(len(stages)), stages.items(), strict=True):
        column.metric(stage.capitalize(), f"{len(numbers):,} of {len(samples):,}")
    remarks = ["The gold has the agreed and the settled samples.", *merging.not_in_gold(samples)]
    st.markdown("  \n".join(map(plain, remarks)))
    if edit_state.is_any_unsaved():
        st.warning("You have unsaved edits, which are not in this gold. Go back to Correct or Settle to save them.")
    if is_shared and not needed and any(one.is_waiting and one.counted for one in samples):
        st.caption("If you work alone, turn on **One answer is enough** in the sidebar.")
    results_gold.offer(refinement, needed, is_ready=bool(gold))
    st.subheader("Annotators against the merged gold", anchor=False)
    if not scores:
        st.info("Nobody has saved an answer yet. Begin under Correct.")
        return
    st.dataframe(pd.DataFrame({score.title: score.cells() for score in scores}).fillna(""), height="content")
    st.caption("Each annotator had a part in this gold, so the scores measure agreement, and run high.")


@st.cache_data(show_spinner=False, max_entries=4)
def _merged(refinement: Refinement, needed: int | None, revision: object) -> tuple[str, list[merging.AnnotatorScore]]:
    """The gold as JSON Lines, and the annotators' scores. `revision` is only a key for the cache."""
    samples = merging.sample_statuses(refinement, needed=needed)
    gold = merging.merged_gold(refinement, samples)
    return "".join(to_line(parse) + "\n" for parse in gold.values()), merging.scores(samples, gold)
