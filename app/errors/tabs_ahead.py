"""Tabs that are drawn out of sight while the user reads another, so that a click on one waits for no rerun."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from vlparse_app.shell import navigation, widgets
from vlparse_app.shell.assets import asset_text
from vlparse_app.shell.fragments import fragment
from vlparse_core.analysis.open_run import OpenRun

_DRAWN = "tabs drawn"
# A hidden tab keeps its layout, so nothing is drawn again. While its plots are drawn, they must be able to measure it.
_HIDING = """
.st-key-tabs:not([data-chosen={name}]) .st-key-tab-{name} {{
  max-height: 0; overflow: hidden;
  &:not([data-drawing]) {{ content-visibility: hidden; }}
}}"""


def show_tabs(tabs: Mapping[str, Callable[[], None]], slow: Collection[str], *runs: OpenRun) -> None:
    """Show the chosen tab of some runs. The browser asks for the others in turn, but for `slow` ones only if chosen."""

    def pick() -> str:
        return widgets.pick_view(widgets.toolbar(), list(tabs), "tab")

    def show(name: str) -> None:
        if name in st.session_state[_DRAWN]:
            return tabs[name]()
        ask = st.components.v2.component("tab_ahead", js=asset_text("tab_ahead.js"), isolate_styles=False)
        add = partial(st.session_state[_DRAWN].add, name)
        ask(data={"is_slow": name in slow}, key=f"ask for {name}", on_wanted_change=add)

    if not navigation.has_browser():
        return fragment(lambda: tabs[pick()](), *runs)
    st.html(f"<style>{''.join(_HIDING.format(name=name) for name in tabs)}</style>")
    with st.container(gap=None, key="tabs"):
        fragment(pick, *runs)
        st.session_state[_DRAWN] = {st.session_state.tab}
        for name in tabs:
            with st.container(key=f"tab {name}"):
                fragment(partial(show, name), *runs)
