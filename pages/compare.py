"""Compare: two runs' scores, the sentences on which they disagree, and runs that differ only in seed."""

import streamlit as st

from vlparse_app.compare import views
from vlparse_app.shell import loaders, navigation, widgets
from vlparse_app.shell.fragments import fragment

name, a = widgets.pick_run("Run A")
other = widgets.pick_run_name("Run B", list(loaders.runs()), "versus", loaders.default_comparison(name))
b = loaders.open_run(other, a)
if b.stored.note and b.stored.note != a.stored.note:
    st.sidebar.caption(widgets.plain(b.stored.note))
if navigation.arrives():
    st.session_state[views.BROUGHT] = True
pair = views.RunPair((name, other), loaders.open_run(name, b), b)


def show_part() -> None:
    bar = widgets.toolbar()
    part = widgets.pick_view(bar, ("Summary", "Sentence", "Seeds"), "part")
    if part == "Seeds":
        views.seeds()
    elif name == other:
        st.info("Choose another run of the same sentences as B. The two built-in synthetic runs make a pair to try.")
    elif part == "Summary":
        pair.summary()
    else:
        pair.sentence(bar)


fragment(show_part, pair.a, pair.b)
