"""A message of the core on a page, with any traceback of an outside model beneath it."""

from collections.abc import Callable

import streamlit as st

from vlparse_app.shell import settings, widgets
from vlparse_core.inference.outside.code import split_traceback
from vlparse_core.progress import console


def show_fault(text: str, alert: Callable[[str], object]) -> None:
    """Show the message in an `alert`, such as `st.error`. The demo keeps a traceback for its terminal."""
    summary, rest = split_traceback(text)
    if not rest:
        alert(widgets.message(text))
        return
    alert(widgets.plain(summary))
    if settings.is_demo():
        console.print(text)
    else:
        st.code(rest, None, wrap_lines=True)
