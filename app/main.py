"""The entry script, which `vlparse app` starts."""

import streamlit as st

from vlparse_app.shell import demo, navigation
from vlparse_app.shell.assets import asset_text
from vlparse_app.shell.fragments import run_page
from vlparse_app.shell.settings import is_demo
from vlparse_core.shipped import ASSETS

st.set_page_config(page_title="vlparse", page_icon="🌳", layout="wide", initial_sidebar_state=270)
st.logo(ASSETS / "logo.svg", size="large")
st.html(ASSETS / "app.css")
script = asset_text("history.js", "stepping.js", "plots.js", "tabs.js")
st.container(key="script").html(f"<script>{script}</script>", unsafe_allow_javascript=True)
page = st.navigation(
    [navigation.page_of(name) for name in navigation.PAGES if name != "refine" or not is_demo()], position="top"
)
if is_demo():
    demo.welcome(page.title)
    demo.reset_button()
navigation.note_arrival(page.title)
navigation.keep_url_state()
navigation.follow_link()
navigation.write_link_to_url()
run_page(page)
