"""Navigation: the state that the URL holds, and the links between pages. A link is a widget's callback."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, fields
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import streamlit as st
from streamlit.errors import StreamlitAPIException
from streamlit.navigation.page import Page
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from vlparse_core.analysis.filters.filter import IN_TURN, Filter

PAGES = ("explore", "errors", "compare", "posteriors", "parse", "runs", "refine", "neighborhoods")
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}  # For a widget with a key below.
_URL_KEYS = (
    *("view", "sort", "gold", "order", "top", "nodes", "graph", "seed", "size"),
    *(one.name for one in fields(Filter)),
    *("against", "agreement", "tab", "part", "differ", "judged", "show", "verdicts", "checkpoint", "do"),
    "second model",
    *("implied", "tuples", "side", "protocol", "as seeds"),
    *("refinement", "annotator", "task", "number"),
    *("look", "rounds", "k", "t"),
)
_SHARED_KEYS = ("run", "versus", "sentence")  # See `new_url_value`.
_FOLDER = Path(str(files("vlparse_app.pages")))
_DEFAULTS = ("Sentence", "all", False)  # A URL leaves these values out.


def keep_url_state() -> None:
    """Set the URL's values in the session again, since they would otherwise be lost on the way to another page."""
    state = st.session_state
    state.update({key: state[key] for key in (*_URL_KEYS, *_SHARED_KEYS) if key in state})


def note_arrival(page: str) -> None:
    """Note whether the user has just come by this URL: by a link, from another page, or by Back or Forward.

    The URL with which a browser first came to Explore is kept, before any widget corrects it.
    """
    state, context = st.session_state, get_script_run_ctx()
    if is_from_history := bool(context and context.is_history_navigation):
        assert context
        _restore_dropped_keys(context)
    keys = st.query_params.to_dict()  # A copy, since a rerun that Back has cut short may still write to the URL.
    query = {key: st.query_params.get_all(key) for key in keys}
    if "open_page" not in state and page == "Explore":
        state.opened_with = query
    arrives = state.get("open_page") != page or is_from_history
    state.update(open_page=page, arrives=arrives, unread=dict(query) if arrives else {})


def arrives() -> bool:
    """Whether this run of the page is the first since the user came by its URL."""
    return st.session_state.get("arrives", False)


def end_arrival() -> None:
    """Note that the page is drawn, so that a rerun of its fragment is no arrival."""
    st.session_state.arrives = False


def _restore_dropped_keys(context: ScriptRunContext) -> None:
    """Put back the keys that Streamlit drops on the way Back, which are those that the page before had bound too."""
    for key, values in parse_qs(context.query_string).items():
        if key not in st.query_params:
            st.query_params[key] = values
    with context.session_state.query_params() as parameters:
        parameters.set_initial_query_params_from_current()


def unknown_keys(keys: Iterable[str]) -> list[str]:
    """Those of a URL's keys that no page reads."""
    return [key for key in keys if key.lower() not in (*_URL_KEYS, *_SHARED_KEYS, "page", "drawn")]


def page_of(name: str) -> Page:
    """The page of this name, which is one of `PAGES`."""
    return st.Page(_FOLDER / f"{name}.py", title=name.capitalize(), url_path=name, default=name == "explore")


def follow_link() -> None:
    """Go to the page that a link has asked for, if that is another."""
    state = st.session_state
    if (wanted := state.pop("go_to", None)) and wanted.capitalize() != state.open_page:
        keep_url_state()
        st.switch_page(page_of(wanted))


def has_browser() -> bool:
    """Whether a browser shows the page, and not a program such as `AppTest`."""
    return bool(st.context.url)


def is_run_as_shown() -> bool:
    """Whether the page has been drawn for the run that is now chosen."""
    return st.session_state.get("run") == st.session_state.get("run in the URL")


def is_link_pending() -> bool:
    """Whether a link has been followed that the whole page has yet to take in."""
    return "linked" in st.session_state


def linked_values(key: str) -> list[str]:
    """The values of a key in the URL that the user has just come by. Each is given once."""
    return st.session_state.get("unread", {}).pop(key, [])


def new_url_value(key: str) -> str | None:
    """The value that a link or the browser's Back has given a key of the URL since `put_in_url`, if any.

    Keys that several pages share go through these two, so that the URL holds them even at their first values.
    """
    asked, written = st.query_params.get(key), st.session_state.get(f"{key} in the URL")
    if linked_values(key) or written is None:
        return asked
    return None if has_browser() or asked == written else asked  # A browser's other reruns may bring a stale URL.


def put_in_url(key: str, value: object) -> None:
    """Write a shared key's value to the URL, and remember that we did."""
    st.session_state[f"{key} in the URL"] = str(value)
    if st.query_params.get(key) != str(value):
        st.query_params[key] = str(value)


def write_link_to_url() -> None:
    """Write the settings that a link led to into the URL.

    Streamlit does that only for widgets that it has drawn before.
    """
    state = st.session_state
    for key in state.pop("linked", set()).intersection(_URL_KEYS):
        if state[key] not in _DEFAULTS:
            with suppress(StreamlitAPIException):  # It has drawn this one.
                st.query_params[key] = "true" if state[key] is True else state[key]


def go_to(page: str, **settings: object) -> None:
    """Open a page with these values for its widgets.

    A sentence that is given holds, though the run or the filter changes with it.
    """
    st.session_state.update(settings, go_to=page, linked={*settings, *st.session_state.get("linked", ())})
    if "sentence" in settings:
        st.session_state.pop("listings", None)
        st.session_state["last sentence"] = settings["sentence"]  # See `Stepper.undo_echo`.
        st.session_state["sentence in the URL"] = st.query_params.get("sentence", "")


def set_filter(wanted: Filter) -> None:
    """Set the filter's widgets to this filter."""
    values = asdict(wanted)
    st.session_state.update(values, **{name: list(values[name]) for name in ("tags", "type", "error", "flag")})
    st.session_state.linked = set(wanted.settings)


def show_sentences(run: str, wanted: Filter) -> None:
    """Open Explore's gallery on the sentences of a run that pass a filter."""
    set_filter(wanted)
    go_to("explore", run=run, view="Gallery", gold=True, sort=IN_TURN, order=_alignment_order(wanted))


def show_sentence(run: str, row: int, wanted: Filter) -> None:
    """Open Explore on one sentence of a run. `row` counts from 0."""
    set_filter(wanted)
    go_to("explore", run=run, view="Sentence", gold=True, sentence=row + 1, order=_alignment_order(wanted))


def _alignment_order(wanted: Filter) -> str:
    return {"pairs": "first", "triples": "second"}.get(wanted.unit, "all")
