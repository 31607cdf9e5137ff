"""The sidebar's filter, and the slices that are saved from it."""

from dataclasses import fields
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from vlparse_app.shell import loaders, navigation, settings
from vlparse_app.shell.fragments import rerun_only_fragment
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.widgets import plain, warn_of_link, when_open
from vlparse_core import VlparseError
from vlparse_core.analysis.filters.filter import CHOICES, LONGEST, RANGES, SORTS, Filter
from vlparse_core.analysis.filters.slices import Slices
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.run_tables import FIELDS
from vlparse_core.store.notes import LONGEST_NAME
from vlparse_core.structure.sentence import PENN_TAGS

_WORDS = "Words or phrases, with commas between them. `*` stands for any letters."
_PATTERN = (
    "`>` leads from a head to its child, and `<` back. A term is a tag or a word, such as `NN*` or `on|in`. "
    "Begin with `gold:` for the gold's arcs."
)
_WHERE = f"Conditions on a word's fields: {', '.join(f'`{name}`' for name in FIELDS)}."
_WHERE += " For example, `negated=yes` finds what a caption denies."
_WHERE += ' A span has a `label` and a `span_length`, and a tuple its text, as in `tuple="man, ride, horse"`.'
_ABOUT_FLAGS = "`unsupported` finds what the photo does not show, and `reattached` the words whose head it changed."
_WIDGET: dict[str, Any] = IN_URL | {"on_change": rerun_only_fragment}
_MORE = ("tags", "type", "where", "unit", *RANGES)
_RANGES = {
    "length": ("Words in the sentence", f"{LONGEST} stands for {LONGEST} or more."),
    "dda": ("The sentence's DDA (%)", None),
    "zero_aa": ("The sentence's Zero-AA (%)", None),
    "confidence": ("Confidence", "The posterior of the sentence's least sure arc."),
    "support": ("Support", "The support of the sentence's least supported node."),
    "score": ("Score", "How well the whole caption fits its photo."),
    "sentence_f1": ("The F1 of its brackets (%)", None),
    "tuple_f1": ("The F1 of its tuples (%)", None),
}


def show_filter(run: OpenRun) -> None:
    """Show the filter's widgets in the sidebar. A change reruns only the fragment, which calls `chosen_filter`."""
    linked = _linked_filter()
    with st.sidebar.container(gap="xsmall"):
        st.text_input("Words", key="words", placeholder="dog, red shirt", help=_WORDS, **_WIDGET)
        st.text_input("Arc pattern", key="pattern", placeholder="VBG > IN > NN", help=run.worded(_PATTERN), **_WIDGET)
        st.multiselect(
            run.worded("Kind of error"),
            CHOICES["error"],
            format_func=run.worded,
            key="error",
            placeholder="Any, or none",
            on_change=_gold,
            **IN_URL,
        )
        st.multiselect(
            "Flagged by the photo",
            CHOICES["flag"],
            key="flag",
            placeholder="Any",
            help=_ABOUT_FLAGS,
            select_all=False,
            **_WIDGET,
        )
        st.selectbox("Sort by", SORTS, format_func=run.worded, key="sort", **_WIDGET)
    _more_filters(run, linked)
    if linked and linked != _in_widgets():  # The widgets read a URL more strictly, and drop what they do not know.
        st.session_state.filter_to_set = linked
        st.rerun()


def _more_filters(run: OpenRun, linked: Filter | None) -> None:
    """Show the expander of further filters. While it is closed, a browser is sent only those that are set."""
    hidden = _hidden(linked or _in_widgets())
    with (holder := st.sidebar.expander("More filters", key="more", on_change="rerun")):  # A new label would close it.
        for name in _MORE:
            if holder.open or not navigation.has_browser() or name in hidden or name in st.query_params:
                _further_filter(run, name, key=name, **_WIDGET)


def _further_filter(run: OpenRun, name: str, **widget: Any) -> None:
    match name:
        case "tags":
            st.multiselect("Tags", sorted(PENN_TAGS), placeholder="Any", accept_new_options=True, **widget)
        case "type":
            st.multiselect("Node type", CHOICES["type"], placeholder="Any", **widget)
        case "where":
            example = run.worded("gold_length>=8 head_tag=NN")
            st.text_input("Where", placeholder=example, help=run.worded(_WHERE), **widget)
        case "unit":
            about = "Pairs and triples are the gold's first-order and second-order alignments. "
            about += "Spans are those of brackets, and tuples those of scene graphs."
            st.selectbox("Look at", CHOICES["unit"], help=run.worded(about), **widget)
        case _:
            (label, about_range), (low, high) = _RANGES[name], getattr(Filter(), name)
            st.slider(run.worded(label), low, high, (low, high), help=about_range, **widget)


def chosen_filter() -> tuple[Filter, str]:
    """The filter that the widgets hold, and the order to sort by. It shows the slices, and a button that clears it."""
    wanted, place = _in_widgets(), st.sidebar.empty()
    if hidden := _hidden(wanted):
        place.caption(f"{len(hidden)} set under More filters")
    if not settings.is_demo():
        when_open(st.sidebar.expander, "Slices", partial(_slices, wanted))
    place = st.sidebar.empty()
    if wanted.settings:
        place.button("Clear the filter", on_click=navigation.set_filter, args=(Filter(),), width="stretch")
    return wanted, st.session_state.sort


def _in_widgets() -> Filter:
    state = st.session_state
    return Filter(**{one.name: _tidy(state[one.name]) for one in fields(Filter) if one.name in state})


def _hidden(wanted: Filter) -> set[str]:
    """The names of the filter's settings that lie under More."""
    return wanted.settings.keys() & set(_MORE)


def _linked_filter() -> Filter | None:
    """The filter in the URL with which the app was opened, read as `vlparse export` reads it."""
    state = st.session_state
    if "filter_to_set" in state:
        navigation.set_filter(state.pop("filter_to_set"))
        navigation.write_link_to_url()
        for warning in state.pop("link_warnings", ()):
            st.warning(warning)
        return None
    query = state.pop("opened_with", {})
    for key in navigation.unknown_keys(query):
        warn_of_link(f"The link's {key!r} means nothing here.")
    try:
        linked = Filter.parse(f"?{urlencode(query, doseq=True)}")
    except VlparseError as error:
        warn_of_link(f"Part of the link's filter is left out. {error}")
        return None
    return linked if linked.settings else None


def _tidy(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else tuple(value)


def _gold() -> None:
    """Turn the gold on, since a kind of error was chosen."""
    st.session_state.gold = True
    rerun_only_fragment()


def _slices(wanted: Filter) -> None:
    notes = loaders.notes()
    saved = st.container(gap="xsmall")
    with st.form("slice", clear_on_submit=True, border=False):
        name = st.text_input("Save this filter as", max_chars=LONGEST_NAME, placeholder="long arcs")
        is_sent = st.form_submit_button("Save the slice", disabled=not wanted.settings, width="stretch")
    queries = {}
    try:
        queries = notes.slices()
        if is_sent:
            notes.save_slice(name, wanted.checked().query)
            queries = notes.slices()
    except VlparseError as error:  # The filter stays on the page.
        st.warning(plain("The slice was not saved. " * is_sent + str(error)))
    slices = Slices.read(queries)
    for name in queries:
        row = saved.container(horizontal=True, gap="xsmall", wrap=False)
        own = slices.filters.get(name)
        row.button(
            plain(name),
            key=f"slice {name}",
            on_click=navigation.set_filter,
            args=(own,),
            type="primary" if own == wanted else "secondary",
            width="stretch",
            wrap=True,
            disabled=own is None,
            help=plain(slices.problems.get(name, "")) or None,
        )
        with row.popover(":material/delete:", help="Delete this slice"):
            st.button(plain(f"Delete “{name}”"), key=f"delete {name}", on_click=notes.delete_slice, args=(name,))
