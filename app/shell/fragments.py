"""Running a page or a fragment of one, and the one place where the app catches a user's mistake."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from vlparse_app.shell import memory, navigation, warming
from vlparse_app.shell.faults import show_fault
from vlparse_core import VlparseError
from vlparse_core.analysis.open_run import OpenRun


@contextmanager
def showing_faults() -> Iterator[None]:
    """A block whose mistake shows as a message, and after which memory is given back."""
    try:
        with warming.TRAFFIC.page_run():
            yield
    except (VlparseError, OSError) as error:
        show_fault(str(error), st.error)
    finally:
        memory.sweep_soon()


@st.fragment
def fragment(show: Callable[[], None], *runs: OpenRun) -> None:
    """Show a part of the page that its own widgets rerun alone.

    The whole page reruns if one of them was a link, or if one of the `runs` that it shows has changed on disk.
    """
    if navigation.is_link_pending() or not all(run.is_current for run in runs):
        st.rerun()
    with st.container(gap="xsmall"), showing_faults():
        show()
