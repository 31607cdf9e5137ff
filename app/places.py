"""Where the user is, as the URL holds it, and the links between pages. A link is a widget's callback."""

from dataclasses import asdict, fields
from typing import Any

import streamlit as st

from vlparse_core.evaluation.slices.filters import RUN_ORDER, Filter

PAGES = ("explore", "errors", "compare", "posteriors", "parse", "runs", "refine")
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}  # For a widget with a key below.
_KEYS = (
    *("run", "sentence", "view", "sort", "page", "gold", "order", "top", "nodes", "graph", "seed", "size", "drawn"),
    *(one.name for one in fields(Filter)),
    *("against", "tab", "versus", "part", "differ", "show", "checkpoint", "do"),
    *("refinement", "annotator", "task", "number"),
)


def keep_place() -> None:
    """A value that came from the URL would be lost on the way to another page, unless it is set again."""
    st.session_state.update({key: st.session_state[key] for key in _KEYS if key in st.session_state})


def wanted_page() -> str | None:
    return st.session_state.pop("go_to", None)


def go_to(page: str, **settings: object) -> None:
    """A sentence that is given holds, though the run or the filter changes with it."""
    st.session_state.update(settings, go_to=page)
    if "sentence" in settings:
        st.session_state.pop("listings", None)


def set_filter(wanted: Filter) -> None:
    values = asdict(wanted)
    st.session_state.update(values, **{name: list(values[name]) for name in ("tags", "type", "error")})


def show_sentences(run: str, wanted: Filter) -> None:
    set_filter(wanted)
    go_to("explore", run=run, view="Gallery", gold=True, sort=RUN_ORDER, order=_order(wanted))


def show_sentence(run: str, number: int, wanted: Filter) -> None:
    """`number` counts from 0."""
    set_filter(wanted)
    go_to("explore", run=run, view="Sentence", gold=True, sentence=number + 1, order=_order(wanted))


def _order(wanted: Filter) -> str:
    return {"pairs": "first", "triples": "second"}.get(wanted.unit, "all")
