"""A refinement's progress, its annotators' scores, and its gold to download."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement import merging
from vlparse_core.formats.jsonl import to_line
from vlparse_core.store.refinement import Refinement


def results(refinement: Refinement, panel: DeltaGenerator) -> None:
    names, left_out = refinement.names(), refinement.left_out()

    def decide() -> None:
        for name in left_out ^ set(st.session_state.left_out):
            refinement.set_left_out(name, name not in left_out)

    st.session_state.left_out = sorted(left_out)
    about = "Their work is kept, and counts again when you take them back. This holds for everybody."
    panel.multiselect("Leave out", names, key="left_out", on_change=decide, placeholder="Nobody", help=about)
    is_alone = refinement.annotators > 1 and panel.toggle("One answer is enough", help="To export without waiting.")
    with st.spinner("Counting the votes…"):
        samples = merging.standings(refinement, needed=1 if is_alone else None)
        stages = merging.by_stage(samples)
        gold, scores = _merged(refinement, is_alone, refinement.revision())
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
    st.markdown(
        "  \n".join(map(plain, ["The gold has the agreed and the settled samples.", *merging.not_in_gold(samples)]))
    )
    st.subheader("Annotators against the merged gold", anchor=False)
    if not scores:
        st.info("Nobody has saved an answer yet. Begin under Correct.")
        return
    st.dataframe(pd.DataFrame({score.title: score.cells() for score in scores}).fillna(""), height="content")
    st.caption("Each annotator had a part in this gold, so the scores measure agreement, and run high.")


@st.cache_data(show_spinner=False, max_entries=4)
def _merged(refinement: Refinement, is_alone: bool, revision: object) -> tuple[str, list[merging.Score]]:
    samples = merging.standings(refinement, needed=1 if is_alone else None)
    gold = merging.merged_gold(refinement, samples)
    return "".join(to_line(parse) + "\n" for parse in gold.values()), merging.scores(samples, gold)
