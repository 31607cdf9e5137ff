"""A message of the core on a page, with any traceback of an outside model beneath it."""

from collections.abc import Callable

import streamlit as st

from vlparse_app.shell import settings, widgets
from vlparse_core.progress import console

_TRACEBACK = ("Traceback (most recent call last)", "  File ", "  + Exception Group")


def show_fault(text: str, alert: Callable[[str], object]) -> None:
    """Show the message in an `alert`, such as `st.error`. The demo keeps a traceback for its terminal."""
    summary, _, rest = text.partition("\n")
    if not any(line.startswith(_TRACEBACK) for line in rest.splitlines()):
        alert(widgets.message(text))
        return
    alert(widgets.plain(summary))
    if settings.is_demo():
        console.print(text)
    else:
        st.code(rest, None, wrap_lines=True)
