"""Choices that a finished action makes for the page. A widget's value can be set only before the widget is drawn."""

from collections.abc import Callable

import streamlit as st

_KEY = "choice for the next draw"


def before_next_draw(choose: Callable[[], None]) -> None:
    """Have `choose` called when the page is next drawn."""
    st.session_state[_KEY] = choose


def make_pending() -> None:
    """Make the choice that waits, if any. A page that it links to is then opened."""
    if choose := st.session_state.pop(_KEY, None):
        choose()
        if "go_to" in st.session_state:
            st.rerun()
