"""Widgets that the pages share."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import streamlit as st
from streamlit.components.v2.types import ComponentRenderer
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import loaders
from vlparse_app.shell.assets import asset_text
from vlparse_app.shell.navigation import IN_URL, has_browser, linked_values, new_url_value, put_in_url
from vlparse_app.shell.settings import runs_folder
from vlparse_app.shell.stepping import Stepper
from vlparse_core import VlparseError
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.evaluation.ragged import Indices
from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.progress import counted
from vlparse_core.render.linked_view import marks_of, slides
from vlparse_core.render.photo_cache import DrawablePhoto, read_reduced
from vlparse_core.render.slides import Slides
from vlparse_core.render.view import View
from vlparse_core.structure import JointParse


def plain(text: str) -> str:
    """Markdown that shows `text` as typed. A word joiner keeps Streamlit from drawing arrows and emoji for it."""
    joined = re.sub(r"(?<!\S)[<>~-](?=[=>-]>?(?!\S))|:(?=[\w+/-]+:)", "\\g<0>\u2060", text)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def message(text: str) -> str:
    """Markdown for a message from the core, which quotes a command as a terminal would."""
    return plain(re.sub(r"`((?:vlparse |predict |--)[^`]*)`", r"“\1”", text))


def remarks(sentences: Iterable[str]) -> None:
    """Show the sentences that are not empty as one caption."""
    if text := " ".join(filter(None, sentences)):
        st.caption(message(text))


def toolbar(key: str = "toolbar") -> DeltaGenerator:
    """A container for a row of controls."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key)


def when_open(kind: Callable[..., Any], label: str, show: Callable[[], None]) -> None:
    """Show a popover or an expander whose content a browser is sent only while it is open."""
    holder = kind(label, key=f"{label} is open", on_change="rerun")
    if holder.open or not has_browser():
        with holder:
            show()


def pick_view(bar: DeltaGenerator, views: Sequence[str], key: str, label: str = "View") -> str:
    """The one of `views` that is chosen in the toolbar, which the URL holds under `key`."""
    warn_of_missing(key, views, "view")
    return bar.segmented_control(
        label, views, default=views[0], required=True, key=key, label_visibility="collapsed", **IN_URL
    )


def warn_of_link(problem: str) -> None:
    """Show a warning about the URL.

    It is kept too, since Explore may start again to take in a link's filter, when the URL has been corrected.
    """
    st.warning(plain(problem))
    st.session_state.setdefault("link_warnings", []).append(plain(problem))


def warn_of_missing(key: str, options: Collection[str], kind: str) -> None:
    """Name what a link asks of the widget `key` and is not among its options, since the widget drops it silently."""
    for asked in dict.fromkeys(linked_values(key)):
        if asked and asked not in options:
            warn_of_link(f"There is no {kind} {asked!r} here, so the link's is left out.")


def pick_run_name(label: str, names: Sequence[str], key: str, first: str) -> str:
    """The name of the run that is chosen in the sidebar.

    It stays in the URL even when it is the first, since a newer run would change what that means.
    """
    state = st.session_state
    if (asked := new_url_value(key)) in names:
        state[key] = asked
    elif asked:
        warn_of_link(f"There is no run {asked!r} in {runs_folder()}, so this is another.")
    if state.get(key) not in names:
        state[key] = first
    put_in_url(key, name := st.sidebar.selectbox(label, names, key=key, persist_state="session"))
    return name


def pick_run(label: str = "Run") -> tuple[str, OpenRun]:
    """The run that is chosen in the sidebar, opened, with its name. Its note shows under the choice."""
    runs = list(loaders.runs())
    opened = loaders.open_run(name := pick_run_name(label, runs, "run", runs[0]))
    if opened.stored.note:
        st.sidebar.caption(plain(opened.stored.note))
    return name, opened


def is_new_listing(key: str, listing: Hashable) -> bool:
    """Whether what a widget steps through has changed since it was last shown."""
    listings = st.session_state.setdefault("listings", {})
    was, listings[key] = listings.get(key, listing), listing
    return was != listing


def step_through(bar: DeltaGenerator, numbers: Indices, most: int, starts_anew: bool, key: str = "sentence") -> int:
    """The number that is chosen with Back, Next or a field, counted from 0 although it shows from 1.

    Back and Next go through `numbers`, and any other below `most` may be typed.
    """
    number = step_controls(bar, stepper := Stepper(key, numbers), most, starts_anew)
    with bar:
        stepper.answer()
    return number


def step_controls(bar: DeltaGenerator, stepper: Stepper, most: int, starts_anew: bool) -> int:
    """The number that is chosen, as for `step_through`. The caller must then have the stepper answer."""
    state, key = st.session_state, stepper.key
    asked = new_url_value(key) or ""
    if asked.isdecimal() and len(asked) < 12 and 1 <= int(asked) <= most:
        state[key] = int(asked)
    elif starts_anew or asked or state.get(key, most + 1) > most:
        state[key] = int(stepper.numbers[0]) + 1
        if asked:
            st.warning(plain(f"There is no {key} {asked}: they run from 1 to {most:,}."))
    stepper.take_steps(are_void=starts_anew or bool(asked))

    bar.button("Back", "step back", "Or the left arrow key", stepper.press, (-1,))
    number = bar.number_input(
        key.capitalize(),
        1,
        most,
        key=key,
        on_change=stepper.undo_echo,
        label_visibility="collapsed",
        width=max(66, 32 + 9 * len(str(most))),
        persist_state="session",
    )
    bar.button("Next", "step next", "Or the right arrow key", stepper.press, (1,))
    put_in_url(key, number)
    return int(number) - 1


def pick_page(bar: DeltaGenerator, rows: int, a_page: int, listing: Hashable) -> slice:
    """The rows on the chosen page of a listing, which starts at its first page whenever it changes."""
    pages = -(-rows // a_page)
    page = step_through(bar, np.arange(pages), pages, is_new_listing("page", listing), "page")
    bar.caption(f"of {counted(pages, 'page')}", width="content")
    return slice(page * a_page, (page + 1) * a_page)


def linked_view(
    parse: JointParse,
    pixels: DrawablePhoto | None,
    view: View | None = None,
    around: int = 170,
    key: str = "linked_view",
    hint: str | None = None,
) -> None:
    """Show a parse's linked view. `around` and `hint` are as for `picture`."""
    picture(slides(marks_of(parse, view), pixels), around, key, hint)


def picture(
    drawn: str | Slides, around: int, key: str = "linked_view", hint: str | None = None, least_scale: float = 0
) -> None:
    """Show an SVG, or slides, whose marks light their partners.

    `around` is the height, in pixels, of what else the window should show. `hint` replaces the usual one. A
    picture that would be shrunk below `least_scale` to fit that height makes the page scroll instead.
    """
    data = {"svg": drawn} if isinstance(drawn, str) else drawn.data()
    view_component("linked_view")(data={**data, "around": around, "hint": hint, "least_scale": least_scale}, key=key)


def editable_view(
    parse: JointParse,
    pixels: DrawablePhoto | None,
    view: View | None,
    key: str,
    on_change: Callable[[dict[str, Any]], None],
    **settings: object,
) -> None:
    """Show a linked view that takes clicks and drags. `settings` go to editor.js, with the `content_key`."""
    marks = marks_of(parse, view)
    data = {
        **slides(marks, pixels).data(),
        "tokens": marks.tokens(),
        "photo": None if pixels is None else pixels.shape[1::-1],
        **settings,
    }

    def changed() -> None:
        change = st.session_state[key].change
        if change and change["content_key"] == settings["content_key"]:  # Not a late click on the last content.
            on_change(change)

    view_component("editor")(data=data, key=key, on_change_change=changed)


def photo_pixels(photo: PhotoSource | None) -> DrawablePhoto | None:
    """The photo as pictures take it.

    One that cannot be read costs a warning and not the page, and an upload is never cached.
    """
    try:
        return None if photo is None else read_photo(photo) if isinstance(photo, bytes) else read_reduced(photo)
    except VlparseError as error:
        st.warning(plain(f"{error} The parse is shown without its photo."))
        return None


def view_component(name: str) -> ComponentRenderer:
    """A component with the picture's shared script and style, followed by those in the assets called `name`."""
    script, style = (asset_text(f"picture{suffix}", name + suffix) for suffix in (".js", ".css"))
    html = '<div class="view"></div><div class="status"></div>'
    return st.components.v2.component(name, html=html, css=style, js=script)
