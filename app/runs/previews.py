"""The preview of an import, on the page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from vlparse_app.runs.reading import Reading
from vlparse_app.shell.widgets import message, plain
from vlparse_core.analysis.preview import Options, Preview
from vlparse_core.progress import counted

_REMARKS = 5


def show(preview: Preview, worded: Callable[[str], str], mend: Callable[[Options], None]) -> None:
    """Show a preview, with its messages as `worded` gives them. A doubt's button calls `mend` with its options."""
    if preview.error:
        st.error(message(worded(preview.error)))
    for doubt in preview.doubts:
        st.warning(message(worded(doubt.text)))
        if doubt.options:
            st.button(plain(doubt.mend), on_click=mend, args=(doubt.options,))
    if preview.counts:
        st.dataframe(pd.DataFrame(preview.counts), hide_index=True)
    if preview.facts:
        st.markdown("  \n".join(f"**{name}:** {plain(fact)}" for name, fact in preview.facts.items()))
    for remark in preview.remarks[:_REMARKS]:
        st.caption(message(worded(remark)))
    _listing(counted(len(preview.remarks[_REMARKS:]), "more remark"), preview.remarks[_REMARKS:], worded)
    first = f", the first {len(preview.problems)}" * (preview.problem_count > len(preview.problems))
    title = f":orange[Left out or at fault: {preview.problem_count:,}]{first}"
    _listing(title, preview.problems, worded, expanded=not preview.doubts)
    if preview.rows:
        st.dataframe(pd.DataFrame(preview.rows), hide_index=True)


def _listing(title: str, lines: list[str], worded: Callable[[str], str], expanded: bool = False) -> None:
    if lines:
        with st.expander(title, expanded), st.container(height=150 if len(lines) > 3 else "content", border=False):
            st.caption("  \n".join(message(worded(line)) for line in lines))


def await_more(reading: Reading, seen: int) -> None:
    """Say that the reading goes on, and draw the page again once it has more than the `seen` previews."""
    previews = reading.previews  # A fragment outlives its page, and must not keep the process alive.

    @st.fragment(run_every=0.4)
    def waiting() -> None:
        if len(previews) > seen:
            st.rerun()
        st.info("These figures are of the first records alone. The rest is being read…" if seen else "Reading…")

    waiting()
