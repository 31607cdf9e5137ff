"""Tabs that are drawn out of sight while the user reads another, so that a click on one waits for no rerun."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from vlparse_app.shell import navigation, widgets
from vlparse_app.shell.assets import asset_text
from vlparse_app.shell.fragments import fragment
from vlparse_core.analysis.open_run import OpenRun

_DRAWN = "tabs drawn"
# A hidden tab keeps its width, so its plots are not drawn again. Streamlit's texts and labels set their own visibility.
_HIDING = """
.st-key-tabs:not(:has(.st-key-tab [role=radio]:nth-child({place})[aria-checked=true])) div:has(> .st-key-tab-{name}) {{
  position: absolute; top: 0; height: 0; overflow: hidden; visibility: hidden;
  & :is(label, [data-testid=stMarkdown] > div) {{ visibility: hidden; }}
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
    st.html(f"<style>{''.join(_HIDING.format(place=place, name=name) for place, name in enumerate(tabs, 1))}</style>")
    with st.container(gap="xsmall", key="tabs"):
        fragment(pick, *runs)
        st.session_state[_DRAWN] = {st.session_state.tab}
        for name in tabs:
            with st.container(key=f"tab {name}"):
                fragment(partial(show, name), *runs)
