"""Buttons on which a double click counts once, although another button may have come under the pointer by then."""

from functools import cache

import streamlit as st

from vlparse_core.shipped import ASSETS


def once(key: str) -> str:
    """The key for such a button. Its page must call `guard`."""
    return f"once-{key}"


def guard() -> None:
    """Have the browser drop the second click of a double click, and the repeats of a held key, on such buttons."""
    st.container(key="single-clicks").html(_script(), unsafe_allow_javascript=True)


@cache
def _script() -> str:
    return f"<script>{(ASSETS / 'single_clicks.js').read_text(encoding='utf-8')}</script>"
