"""The photos of the Parse page, and their pairing with its captions."""

from itertools import product
from pathlib import Path

import streamlit as st

from vlparse_app.parse import wishes
from vlparse_app.parse.captions import WITHOUT_PHOTO
from vlparse_app.shell import loaders, settings, uploads
from vlparse_app.shell.uploads import MOST_PHOTOS, NamedPhoto
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.formats.photo import SAMPLE
from vlparse_core.progress import counted
from vlparse_core.structure import Pair
from vlparse_core.structure.sentence import Span

MOST_PAIRS = 20
_NO_PHOTO = "no photo"


def samples() -> list[NamedPhoto]:
    return [NamedPhoto(name.removeprefix(SAMPLE), name) for name in loaders.sample_captions()]


def pick_photos() -> tuple[list[NamedPhoto], str]:
    """The chosen photos, and the caption to begin with. Unlike their widgets, uploads outlast a change of page."""
    state = st.session_state

    def keep(name: str) -> None:
        uploads.keep(name, "webcam" if name == "camera" else None)
        state.pop("borrowed", None)

    about = "JPEG, PNG, WebP, HEIC, BMP or TIFF. They are kept in memory, and never written to disk."
    st.sidebar.file_uploader(
        "Your photos", accept_multiple_files=True, key="uploader", on_change=keep, args=("uploader",), help=about
    )
    if refused := uploads.count_refused("uploader"):
        lost = f"This page holds {MOST_PHOTOS} photos, and did not keep {counted(refused, 'later one')} in this list."
        st.sidebar.warning(f"{lost} Remove those too.")
    if st.sidebar.toggle("Webcam"):
        st.sidebar.camera_input(  # With no resolution, the shot would be as small as the sidebar's preview.
            "Shot", key="camera", on_change=keep, args=("camera",), label_visibility="collapsed", resolution="720p"
        )
    own = []
    for name in ("uploader", "camera"):
        own += uploads.kept(name)
        if earlier := uploads.unlisted(name):
            label = f"Remove {earlier[0].name}" + (f" and {len(earlier) - 1} more" if earlier[1:] else "")
            st.sidebar.button(
                plain(label), key=f"remove {name}", on_click=uploads.remove, args=(name,), width="stretch"
            )
    wishes.forget_removed(own)
    borrowed = state.get("borrowed")  # A photo and a caption from another page, and perhaps its words.
    if borrowed:
        st.sidebar.button("Leave this sentence", on_click=state.pop, args=("borrowed",), width="stretch")
        return [NamedPhoto(Path(borrowed[0] or _NO_PHOTO).name, borrowed[0])], borrowed[1]
    names = {photo.name: photo.source for photo in samples()} | {_NO_PHOTO: None}
    sample = st.sidebar.selectbox("Or a sample", names, key="sample", disabled=bool(own), persist_state="session")
    first = loaders.sample_captions().get(SAMPLE + sample, [WITHOUT_PHOTO])[0]
    return (own, "") if own else ([NamedPhoto(sample, names[sample])], first)


def words_of(caption: str) -> tuple[str | tuple[str, ...], tuple[Span, ...] | None]:
    """What to parse for a caption: its text or, for another page's that is not yet edited, its tokens and sentences."""
    match st.session_state.get("borrowed"):
        case (_, text, Pair(tokens=tuple(tokens), sentences=sentences)) if text == caption:
            return tokens, sentences
    return caption, None


def paired(photos: list[NamedPhoto], captions: list[str]) -> list[tuple[NamedPhoto, str]]:
    """Every photo with every caption or, if there are as many of each and the user leaves it so, in order."""
    in_order = len(photos) == len(captions) > 1 and st.sidebar.toggle(
        "Pair them in order", True, key="in order", persist_state="session"
    )
    if (count := len(photos) * (1 if in_order else len(captions))) > MOST_PAIRS:
        mend = "Remove some." if settings.is_demo() else "For more, import them under Runs."
        raise VlparseError(f"These make {count:,} pairs, and this page takes {MOST_PAIRS}. {mend}")
    return list(zip(photos, captions, strict=True) if in_order else product(photos, captions))
