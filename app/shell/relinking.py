"""The field that says where photos have moved to."""

from pathlib import Path

import streamlit as st

from vlparse_app.shell import settings, widgets
from vlparse_core import VlparseError
from vlparse_core.formats.photo_names import PhotoFolders
from vlparse_core.store.relinking import KINDS, Store, first_lost, relink, some_photos


def offer_relinking(store: Store) -> None:
    """Show a form in the sidebar while some of the store's photos are lost.

    The demo never shows it, since it saves nothing.
    """
    if settings.is_demo() or (lost := _lost_photo(store)) is None:
        return
    with st.sidebar.form(f"relink {store.folder}"):
        name = f"{KINDS[type(store)].kind} “{store.folder.resolve().name}”"
        st.markdown(widgets.plain(f"Photos of the {name} are missing."), help=widgets.plain(f"One was {lost}."))
        typed = st.text_input("Their folder now", placeholder="~/photos").strip().strip("\"'")
        if not st.form_submit_button("Find the photos") or not typed:
            return
        try:
            with st.spinner("Looking for the photos…"):
                result = relink(store, PhotoFolders([Path(typed).expanduser()]))
        except (VlparseError, OSError, RuntimeError) as error:  # The last is for an unknown ~user.
            st.error(widgets.plain(str(error)))
            return
        if result.lost and not result.found:
            st.error(widgets.plain(f"None of them was found. {' '.join(result.lost[:1])}"))
            return
    st.toast(widgets.plain(result.summary), duration="long")
    st.rerun()


def _lost_photo(store: Store) -> str | None:
    written = KINDS[type(store)].manifest(store.folder).stat().st_mtime_ns
    return first_lost(store, _some_photos(str(store.folder.resolve()), written, store))


@st.cache_data(show_spinner=False, max_entries=64)
def _some_photos(folder: str, written: int, _store: Store) -> list[str]:
    """A few of the store's photos, cached by its `folder` and the time when it was `written`.

    A damaged store has none here, since the page itself says what is wrong with it.
    """
    try:
        return some_photos(_store)
    except VlparseError:
        return []
