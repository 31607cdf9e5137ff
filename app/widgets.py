"""Widgets that the pages share."""

import re

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer
from streamlit.runtime.uploaded_file_manager import UploadedFile

from vlparse_app import loaders
from vlparse_app.settings import ASSETS, runs_folder
from vlparse_core import VlparseError
from vlparse_core.formats.photo import PhotoSource, Pixels, read_photo
from vlparse_core.render.linked_view import linked_view as draw
from vlparse_core.store.run import Run
from vlparse_core.structure import JointParse


def plain(text: str) -> str:
    """Markdown that shows `text` as typed."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def pick_run() -> Run:
    runs = loaders.runs()
    if (asked := st.query_params.get("run")) and asked not in runs:
        st.warning(plain(f"There is no run {asked!r} in {runs_folder()}, so this is another."))
    name = st.sidebar.selectbox("Run", runs, key="run", bind="query-params", persist_state="session")
    run = Run.open(runs[name])
    if run.note:
        st.sidebar.caption(plain(run.note))
    return run


def pick_row(run: Run) -> int:
    """Steps through the run's sentences, and returns the row, from 0."""
    count = len(run)
    if st.session_state.setdefault("stepping_through", run.folder) != run.folder:
        st.session_state.update(stepping_through=run.folder, sentence=1)

    def step(by: int) -> None:
        st.session_state.sentence = (st.session_state.sentence - 1 + by) % count + 1

    number = st.sidebar.number_input(
        f"Sentence, of {count:,}", 1, count, key="sentence", bind="query-params", persist_state="session"
    )
    previous, following = st.sidebar.columns(2)
    previous.button("Back", on_click=step, args=(-1,), shortcut="Left", width="stretch")
    following.button("Next", on_click=step, args=(1,), shortcut="Right", width="stretch")
    return int(number) - 1


def pick_upload() -> UploadedFile | None:
    """The user's photo. It outlasts a visit to another page, which empties the uploader."""
    state = st.session_state
    shown = st.sidebar.file_uploader(
        "Your photo",
        key="uploader",
        on_change=lambda: state.update(upload=state.uploader),
        help="JPEG, PNG, WebP, BMP or TIFF. It stays on this machine.",
    )
    upload: UploadedFile | None = state.get("upload")
    if upload and not shown:
        st.sidebar.button(plain(f"Remove {upload.name}"), on_click=lambda: state.update(upload=None), width="stretch")
    return upload


def linked_view(parse: JointParse, photo: PhotoSource | None) -> None:
    view_component("linked_view")(data={"svg": draw(parse, photo_pixels(photo))}, key="linked_view")


def photo_pixels(photo: PhotoSource | None) -> Pixels | None:
    """A photo that cannot be read costs a warning, and not the page."""
    try:
        return None if photo is None else read_photo(photo)
    except VlparseError as error:
        st.warning(plain(f"{error} The parse is shown without its photo."))
        return None


def view_component(name: str) -> ComponentRenderer:
    """The picture's shared script and style, followed by those in the assets called `name`."""
    script, style = (
        "".join(path.read_text(encoding="utf-8") for stem in ("picture", name) for path in ASSETS.glob(stem + suffix))
        for suffix in (".js", ".css")
    )
    html = '<div class="view"></div><div class="status"></div>'
    return st.components.v2.component(name, html=html, css=style, js=script)
