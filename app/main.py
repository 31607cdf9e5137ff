"""The entry script, and the one place where the app catches a user's mistake. `vlparse app` starts it."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from vlparse_app.shell import demo, memory, navigation, warming
from vlparse_app.shell.faults import show_fault
from vlparse_app.shell.settings import is_demo
from vlparse_core import VlparseError
from vlparse_core.shipped import ASSETS

FOLDER = Path(str(files("vlparse_app.pages")))

st.set_page_config(page_title="vlparse", page_icon="🌳", layout="wide", initial_sidebar_state=270)
st.logo(ASSETS / "logo.svg", size="large")
st.html(ASSETS / "app.css")
script = (ASSETS / "history.js").read_text(encoding="utf-8")
st.container(key="script").html(f"<script>{script}</script>", unsafe_allow_javascript=True)
pages = {
    name: st.Page(FOLDER / f"{name}.py", title=name.capitalize(), url_path=name, default=name == "explore")
    for name in navigation.PAGES
    if name != "refine" or not is_demo()
}
page = st.navigation(list(pages.values()), position="top")
if is_demo():
    demo.welcome(page.title)
    demo.reset_button()
navigation.remember_first_url(page.title)
navigation.keep_url_state()
if (wanted := navigation.requested_page()) and pages[wanted] is not page:
    st.switch_page(pages[wanted])
navigation.write_link_to_url()
try:
    with warming.TRAFFIC.page_run():
        page.run()
except (VlparseError, OSError) as error:
    show_fault(str(error), st.error)
finally:
    memory.sweep_soon()
