"""A refinement's progress, its annotators' scores, and its gold to download."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement import merging
from vlparse_core.formats.jsonl import to_line
from vlparse_core.store.refinement import Refinement


def results(refinement: Refinement, panel: DeltaGenerator) -> None:
    """Show the progress and the scores, with the controls and the download of the gold in `panel`."""
    names, left_out = refinement.names(), refinement.left_out()

    def save_left_out() -> None:
        for name in left_out ^ set(st.session_state.left_out):
            refinement.set_left_out(name, name not in left_out)

    st.session_state.left_out = sorted(left_out)
    about = "Their work is kept, and counts again when you take them back. This holds for everybody."
    panel.multiselect("Leave out", names, key="left_out", on_change=save_left_out, placeholder="Nobody", help=about)
    is_shared = refinement.annotators > 1
    needed = 1 if is_shared and panel.toggle("One answer is enough", help="To export without waiting.") else None
    with st.spinner("Counting the votes…"):
        samples = merging.standings(refinement, needed=needed)
        stages = merging.by_stage(samples)
        gold, scores = _merged(refinement, needed, refinement.revision())
    panel.download_button(
        "Download the gold",
        lambda: gold,
        "gold.jsonl",
        on_click="ignore",
        disabled=not gold,
        type="primary",
        width="stretch",
    )

    for column, (stage, numbers) in zip(st.columns(len(stages)), stages.items(), strict=True):
        column.metric(stage.capitalize(), f"{len(numbers):,} of {len(samples):,}")
    remarks = ["The gold has the agreed and the settled samples.", *merging.not_in_gold(samples)]
    st.markdown("  \n".join(map(plain, remarks)))
    st.subheader("Annotators against the merged gold", anchor=False)
    if not scores:
        st.info("Nobody has saved an answer yet. Begin under Correct.")
        return
    st.dataframe(pd.DataFrame({score.title: score.cells() for score in scores}).fillna(""), height="content")
    st.caption("Each annotator had a part in this gold, so the scores measure agreement, and run high.")


@st.cache_data(show_spinner=False, max_entries=4)
def _merged(refinement: Refinement, needed: int | None, revision: object) -> tuple[str, list[merging.Score]]:
    """The gold as JSON Lines, and the annotators' scores. `revision` is only a key for the cache."""
    samples = merging.standings(refinement, needed=needed)
    gold = merging.merged_gold(refinement, samples)
    return "".join(to_line(parse) + "\n" for parse in gold.values()), merging.scores(samples, gold)
