"""The entry script, which `vlparse app` starts."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from vlparse_app.shell import demo, navigation
from vlparse_app.shell.assets import asset_text
from vlparse_app.shell.fragments import showing_faults
from vlparse_app.shell.settings import is_demo
from vlparse_core.shipped import ASSETS

FOLDER = Path(str(files("vlparse_app.pages")))

st.set_page_config(page_title="vlparse", page_icon="🌳", layout="wide", initial_sidebar_state=270)
st.logo(ASSETS / "logo.svg", size="large")
st.html(ASSETS / "app.css")
script = asset_text("history.js", "stepping.js")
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
navigation.note_arrival(page.title)
navigation.keep_url_state()
if (wanted := navigation.requested_page()) and pages[wanted] is not page:
    st.switch_page(pages[wanted])
navigation.write_link_to_url()
with showing_faults():
    page.run()
