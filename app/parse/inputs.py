"""The photos and captions of the Parse page."""

from itertools import product
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.parse.scoring import is_look
from vlparse_app.shell import loaders, settings, uploads
from vlparse_app.shell.uploads import MOST_PHOTOS, NamedPhoto
from vlparse_app.shell.widgets import plain
from vlparse_core import VlparseError
from vlparse_core.formats.photo import SAMPLE
from vlparse_core.progress import counted
from vlparse_core.structure import Pair
from vlparse_core.structure.sentence import Span

MOST_PAIRS = 20
BOX_HEIGHT = 124  # Of the box for a paragraph, in pixels.
_LINE = 150  # Characters. A longer caption does not fit the bar.
_NO_PHOTO = "no photo"
_TWO = "two_captions"


def samples() -> list[NamedPhoto]:
    return [NamedPhoto(name.removeprefix(SAMPLE), name) for name in loaders.sample_captions()]


def pick_photos() -> tuple[list[NamedPhoto], str]:
    """The chosen photos, and the caption to begin with. Unlike their widgets, uploads outlast a change of page."""
    state = st.session_state

    def keep(name: str) -> None:
        uploads.keep(name, "webcam" if name == "camera" else None)
        state.pop("borrowed", None)

    about = "JPEG, PNG, WebP, HEIC, BMP or TIFF. They are kept in memory, and never written to disk."
    shown = {
        "uploader": st.sidebar.file_uploader(
            "Your photos", accept_multiple_files=True, key="uploader", on_change=keep, args=("uploader",), help=about
        )
    }
    if refused := uploads.count_refused("uploader"):
        lost = f"This page holds {MOST_PHOTOS} photos, and did not keep {counted(refused, 'later one')} in this list."
        st.sidebar.warning(f"{lost} Remove those too.")
    if st.sidebar.toggle("Webcam"):
        shot = st.sidebar.camera_input(  # With no resolution, the shot would be as small as the sidebar's preview.
            "Shot", key="camera", on_change=keep, args=("camera",), label_visibility="collapsed", resolution="720p"
        )
        shown["camera"] = [shot] if shot else []
    own = []
    for name in ("uploader", "camera"):
        own += (kept := uploads.kept(name))
        if kept and not shown.get(name):
            label = f"Remove {kept[0].name}" + (f" and {len(kept) - 1} more" if kept[1:] else "")
            st.sidebar.button(
                plain(label), key=f"remove {name}", on_click=uploads.remove, args=(name,), width="stretch"
            )
    borrowed = state.get("borrowed")  # A photo and a caption from another page, and perhaps its words.
    if borrowed:
        st.sidebar.button("Leave this sentence", on_click=state.pop, args=("borrowed",), width="stretch")
        return [NamedPhoto(Path(borrowed[0] or _NO_PHOTO).name, borrowed[0])], borrowed[1]
    names = {photo.name: photo.source for photo in samples()} | {_NO_PHOTO: None}
    sample = st.sidebar.selectbox("Or a sample", names, key="sample", disabled=bool(own), persist_state="session")
    first = loaders.sample_captions().get(SAMPLE + sample, ["A brown dog sits on the grass."])[0]
    return (own, "") if own else ([NamedPhoto(sample, names[sample])], first)


def pick_captions(bar: DeltaGenerator, beneath: DeltaGenerator, first: str) -> list[str]:
    """The caption in the bar, or two in a row beneath it, and any more in the sidebar. A paragraph has a larger box."""
    state, line, box, is_long = st.session_state, f"caption from {first}", f"paragraph from {first}", _long(first)
    second_line, second_box = f"second {line}", f"second {box}"

    def grow() -> None:
        state[is_long] = max(len(state[line]), len(state.get(second_line, "")) * has_two()) > _LINE
        state[box], state[second_box] = state[line], state.get(second_line, "")

    def switch() -> None:
        if is_look():
            return
        for short, long in ((line, box), (second_line, second_box)):
            if state[is_long]:
                state[long] = state.get(short, "")
            else:
                state[short] = " ".join(state.get(long, "").split())

    def field(place: DeltaGenerator, label: str, short: str, long: str, hint: str) -> str:
        shared: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
        if state[is_long]:
            hint += " in up to 1,000 tokens, then press Ctrl+Enter"
            return place.text_area(label, key=long, placeholder=hint, height=BOX_HEIGHT, **shared)
        hint += ", then press Enter"
        return place.text_input(label, key=short, placeholder=hint, icon=":material/edit:", on_change=grow, **shared)

    def copy() -> None:
        state[second_line], state[second_box] = state[line], state[box]

    for key, value in {line: first, box: first, is_long: len(first) > _LINE}.items():
        state.setdefault(key, value)
    if has_two():
        if second_line not in state:
            copy()
        left, right = beneath.columns(2)
        captions = [field(left, "Caption", line, box, "Describe the photo")]
        captions.append(field(right, "Second caption", second_line, second_box, "Describe it another way"))
        bar.caption("Change a word in one caption, such as a colour or a thing, and press Enter.", width="stretch")
    else:
        captions = [field(bar, "Caption", line, box, "Describe the photo")]
    about = "A second caption of the same photo, side by side with the first, each with its score."
    bar.toggle("Compare captions", key=_TWO, on_change=copy, help=about, persist_state="session")
    about = "A larger box, which keeps line breaks. Each sentence gets its own tree, and all share one graph."
    bar.toggle("Paragraph", key=is_long, on_change=switch, help=about, persist_state="session")
    more = st.sidebar.text_area(
        "More captions", key=f"more from {first}", placeholder="One a line", height=68, persist_state="session"
    )
    return [line.strip() for line in [*captions, *more.splitlines()] if line.strip()]


def has_two() -> bool:
    """Whether there is a field for a second caption."""
    return bool(st.session_state.get(_TWO))


def is_paragraph(first: str) -> bool:
    """Whether the caption that began as `first` is in the larger box."""
    return bool(st.session_state.get(_long(first)))


def _long(first: str) -> str:
    return f"is a paragraph from {first}"


def words_of(caption: str) -> tuple[str | tuple[str, ...], tuple[Span, ...] | None]:
    """What to parse for a caption: its text or, for another page's that is not yet edited, its tokens and sentences."""
    match st.session_state.get("borrowed"):
        case (_, text, Pair(tokens=tuple(tokens), sentences=sentences)) if text == caption:
            return tokens, sentences
    return caption, None


def paired(photos: list[NamedPhoto], captions: list[str]) -> list[tuple[NamedPhoto, str]]:
    """Every photo with every caption or, if there are as many of each and the user leaves it so, in order."""
    in_order = len(photos) == len(captions) > 1 and st.sidebar.toggle("Pair them in order", True)
    if (count := len(photos) * (1 if in_order else len(captions))) > MOST_PAIRS:
        mend = "Remove some." if settings.is_demo() else "For more, import them under Runs."
        raise VlparseError(f"These make {count:,} pairs, and this page takes {MOST_PAIRS}. {mend}")
    return list(zip(photos, captions, strict=True) if in_order else product(photos, captions))
