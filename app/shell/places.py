"""Where the user is, as the URL holds it, and the links between pages. A link is a widget's callback."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAPIException

from vlparse_core.analysis.filters.filter import IN_TURN, Filter

PAGES = ("explore", "errors", "compare", "posteriors", "parse", "runs", "refine", "neighborhoods")
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}  # For a widget with a key below.
_KEYS = (
    *("view", "sort", "gold", "order", "top", "nodes", "graph", "seed", "size"),
    *(one.name for one in fields(Filter)),
    *("against", "tab", "part", "differ", "judged", "show", "verdicts", "checkpoint", "do"),
    *("refinement", "annotator", "task", "number"),
    *("look", "rounds", "k", "t"),
)
_SHARED = ("run", "versus", "sentence")  # See `asked_in_url`.
_UNSAID = ("Sentence", "all", False)  # Defaults, which a URL leaves out.


def keep_place() -> None:
    """A value that came from the URL would be lost on the way to another page, unless it is set again."""
    st.session_state.update({key: st.session_state[key] for key in (*_KEYS, *_SHARED) if key in st.session_state})


def note_opening(page: str) -> None:
    """Keeps the URL with which a browser came to Explore, before any widget corrects it."""
    if "has_opened" not in st.session_state and page == "Explore":
        st.session_state.opened_with = {key: st.query_params.get_all(key) for key in st.query_params}
    st.session_state.has_opened = True


def strangers(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key.lower() not in (*_KEYS, *_SHARED, "page", "drawn")]


def wanted_page() -> str | None:
    return st.session_state.pop("go_to", None)


def asked_in_url(key: str) -> str | None:
    """What a link or the browser's Back has put there since `put_in_url`.

    Keys that several pages share go through these two, since Back loses a bound key that the page before had too.
    """
    asked = st.query_params.get(key)
    return None if asked == st.session_state.get(f"{key} in the URL") else asked


def put_in_url(key: str, value: object) -> None:
    st.session_state[f"{key} in the URL"] = str(value)
    if st.query_params.get(key) != str(value):
        st.query_params[key] = str(value)


def arrive() -> None:
    """Puts the place that a link led to in the URL. Streamlit does that only for widgets that it has drawn before."""
    state = st.session_state
    for key in state.pop("linked", set()).intersection(_KEYS):
        if state[key] not in _UNSAID:
            with suppress(StreamlitAPIException):  # It has drawn this one.
                st.query_params[key] = "true" if state[key] is True else state[key]


def go_to(page: str, **settings: object) -> None:
    """A sentence that is given holds, though the run or the filter changes with it."""
    st.session_state.update(settings, go_to=page, linked={*settings, *st.session_state.get("linked", ())})
    if "sentence" in settings:
        st.session_state.pop("listings", None)


def set_filter(wanted: Filter) -> None:
    values = asdict(wanted)
    st.session_state.update(values, **{name: list(values[name]) for name in ("tags", "type", "error")})
    st.session_state.linked = set(wanted.settings)


def show_sentences(run: str, wanted: Filter) -> None:
    set_filter(wanted)
    go_to("explore", run=run, view="Gallery", gold=True, sort=IN_TURN, order=_order(wanted))


def show_sentence(run: str, number: int, wanted: Filter) -> None:
    """`number` counts from 0."""
    set_filter(wanted)
    go_to("explore", run=run, view="Sentence", gold=True, sentence=number + 1, order=_order(wanted))


def _order(wanted: Filter) -> str:
    return {"pairs": "first", "triples": "second"}.get(wanted.unit, "all")
