"""The least that a Streamlit page can do in answer to a click. The app's times are given as ratios to its."""

import streamlit as st

st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click")
st.text(f"{st.session_state.clicks} clicks")
