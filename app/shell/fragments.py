"""Running a page or a fragment of one, and the one place where the app catches a user's mistake."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st
from streamlit.navigation.page import Page

from vlparse_app.shell import memory, navigation, warming
from vlparse_app.shell.faults import show_fault
from vlparse_core import VlparseError
from vlparse_core.analysis.open_run import OpenRun

_KEY, _IS_WHOLE = "view of the page", "page is whole"


@contextmanager
def _showing_faults() -> Iterator[None]:
    """A block whose mistake shows as a message, and after which memory is given back."""
    try:
        with warming.TRAFFIC.page_run():
            yield
    except (VlparseError, OSError) as error:
        show_fault(str(error), st.error)
    finally:
        memory.sweep_soon()


def fragment(show: Callable[[], object], *runs: OpenRun) -> None:
    """Show a part of the page that its own widgets rerun alone.

    The whole page reruns if one of them was a link, or if one of the `runs` that it shows has changed on disk.
    """
    _fragment(show, runs)
    st.session_state[_IS_WHOLE] = True


@st.fragment(key=_KEY)
def _fragment(show: Callable[[], object], runs: Sequence[OpenRun]) -> None:
    navigation.follow_link()
    if navigation.is_link_pending() or (st.session_state[_IS_WHOLE] and not all(run.is_current for run in runs)):
        st.rerun()
    st.sidebar.empty()  # A fragment may write there only if it did so when the whole page ran.
    with st.container(gap="xsmall"), _showing_faults():
        show()
    navigation.end_arrival()


def rerun_only_fragment() -> None:
    """Keep the rerun to the fragment, as the callback of a widget outside it. Only a browser keeps the page's rest."""
    if navigation.has_browser() and st.session_state.get(_IS_WHOLE) and navigation.is_run_as_shown():
        st.rerun(_KEY)


def run_page(page: Page) -> None:
    """Run a whole page. Until it has got to its fragment, nothing reruns that alone."""
    st.session_state[_IS_WHOLE] = False
    with _showing_faults():
        page.run()
