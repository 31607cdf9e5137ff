"""Buttons on which a double click counts once, although another button may have come under the pointer by then."""

import streamlit as st

from vlparse_app.shell.assets import asset_text


def once(key: str) -> str:
    """The key for such a button. Its page must call `guard`."""
    return f"once-{key}"


def guard() -> None:
    """Have the browser drop the second click of a double click, and the repeats of a held key, on such buttons."""
    script = f"<script>{asset_text('single_clicks.js')}</script>"
    st.container(key="single-clicks").html(script, unsafe_allow_javascript=True)
