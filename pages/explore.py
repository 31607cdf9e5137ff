"""Explore: step through a run in the linked view."""

import streamlit as st

from vlparse_app import widgets
from vlparse_core.structure import Failure

run = widgets.pick_run()
parse = run.parse(widgets.pick_row(run))
if parse.id is not None:
    st.sidebar.caption(widgets.plain(f"Id: {parse.id}"))

if isinstance(parse, Failure):
    st.warning(widgets.plain(f"This input was not parsed. {parse.error}"))
else:
    widgets.linked_view(parse, parse.image)
