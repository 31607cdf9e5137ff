"""The photos that a browser has sent, and how long the server holds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from vlparse_app.shell import memory
from vlparse_core.errors import located
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.render.photo_cache import CompressedPhoto, DrawablePhoto, read_reduced

MOST_PHOTOS = 40  # For one widget of one tab.


@dataclass(unsafe_hash=True)
class NamedPhoto:
    """A photo with the name that the page shows for it: an upload, a sample or none.

    `file_id` is Streamlit's name for an upload.
    """

    name: str
    source: PhotoSource | None
    file_id: str = field(default="", compare=False)
    _compressed: CompressedPhoto | None = field(default=None, init=False, compare=False)

    def drawable(self) -> DrawablePhoto | None:
        """The photo as pictures take it. What is kept of an upload goes when this does, and is in no shared cache."""
        with located(self.name):
            if not isinstance(self.source, bytes):
                return None if self.source is None else read_reduced(self.source)
            self._compressed = self._compressed or CompressedPhoto.of(self.source)
            return self._compressed


def kept(widget: str) -> list[NamedPhoto]:
    """The photos that the widget with this key was given. They outlast a visit to another page."""
    return st.session_state.get(f"kept {widget}", [])


def unlisted(widget: str) -> list[NamedPhoto]:
    """The kept photos that the widget does not list, since it has been off the page. Call it once that is drawn."""
    listed = st.session_state[f"listed by {widget}"] = {one.file_id for one in _files(widget)}
    return [photo for photo in kept(widget) if photo.file_id not in listed]


def keep(widget: str, name: str | None = None) -> None:
    """Keep the widget's files, under `name` or their own, after the photos that it no longer listed.

    A photo that is given again takes the place of its earlier copy, and any past `MOST_PHOTOS` are let go.
    """
    before, files = {photo.file_id: photo for photo in kept(widget)}, _files(widget)
    given = [before.get(one.file_id) or NamedPhoto(name or one.name, one.getvalue(), one.file_id) for one in files]
    listed, sources = st.session_state.get(f"listed by {widget}", ()), {photo.source for photo in given}
    earlier = [photo for photo in before.values() if photo.file_id not in listed and photo.source not in sources]
    st.session_state[f"kept {widget}"] = photos = [*earlier, *given][:MOST_PHOTOS]
    _release({*before, *(one.file_id for one in files)} - {photo.file_id for photo in photos})


def count_refused(widget: str) -> int:
    """How many of the files that the widget lists were too many to keep."""
    listed = st.session_state.get(widget)
    return len(listed) - len(kept(widget)) + len(unlisted(widget)) if isinstance(listed, list) else 0


def remove(widget: str) -> None:
    """Let go of the photos that the widget does not list. Those that it lists have their own crosses."""
    listed, photos = st.session_state.get(f"listed by {widget}", ()), kept(widget)
    st.session_state[f"kept {widget}"] = [photo for photo in photos if photo.file_id in listed]
    _release(photo.file_id for photo in photos if photo.file_id not in listed)


def _files(widget: str) -> list[UploadedFile]:
    value = st.session_state.get(widget)
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, UploadedFile)]


def end_session() -> None:
    """Let go of all that this tab has sent as soon as it disconnects. Streamlit would wait for it to come back."""
    if context := get_script_run_ctx():
        runtime.get_instance().mark_session_nonresumable(context.session_id)
        _collect_on_disconnection()


@st.cache_resource(scope="session", show_spinner=False, on_release=lambda _: memory.sweep_soon(collect=True))
def _collect_on_disconnection() -> None:
    """Have garbage collected at the session's end, of which Streamlit tells only by releasing cached resources."""


def _release(file_ids: Iterable[str]) -> None:
    """Make Streamlit forget these uploads.

    It holds a file until its cross is clicked, and a widget that has left the page has no cross.
    """
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)
