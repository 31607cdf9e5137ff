"""The entry script, and the one place where the app catches a user's mistake. `vlparse app` starts it."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from vlparse_app import widgets
from vlparse_app.settings import ASSETS
from vlparse_core import VlparseError

PAGES = Path(str(files("vlparse_app.pages")))
IN_URL = ("run", "sentence", "refinement", "annotator", "task", "number")

st.set_page_config(page_title="vlparse", page_icon="🌳", layout="wide")
st.logo(ASSETS / "logo.svg", size="large")
st.html(ASSETS / "app.css")
page = st.navigation(
    [
        st.Page(PAGES / "explore.py", title="Explore", default=True),
        st.Page(PAGES / "parse.py", title="Parse", url_path="parse"),
        st.Page(PAGES / "errors.py", title="Errors", url_path="errors"),
        st.Page(PAGES / "refine.py", title="Refine", url_path="refine"),
    ]
)
# A value that came from the URL would be lost on the way to another page, unless it is set again.
st.session_state.update({key: st.session_state[key] for key in IN_URL if key in st.session_state})
try:
    page.run()
except VlparseError as error:
    st.error(widgets.plain(str(error)))
