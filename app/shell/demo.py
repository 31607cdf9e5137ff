"""The demo, for a poster or a shared server: `vlparse app --demo` opens on Parse, and keeps nothing of a visitor."""

import streamlit as st

from vlparse_app.shell import loaders, navigation, uploads
from vlparse_core.errors import SetupError
from vlparse_core.progress import console, track
from vlparse_core.vision.download import OWL_VIT, model_folder

_RELOAD = "<script>location.replace(new URL('parse', location.href))</script>"


def warm_up() -> None:
    """Load the models, compile the kernels and parse the samples, so that the first visitor waits for none of it."""
    model_folder(OWL_VIT)  # With its progress in the terminal, since there is no page yet.
    parser = loaders.parser(loaders.checkpoints()["default"])
    parses = []
    for photo, captions in track(loaders.sample_captions().items(), "Warming up"):
        parses.append(parser.parse(photo, captions[0], score=False))
    try:
        for parse in track(parses, "Scoring"):
            parser.scored(parse)
    except SetupError as error:
        console.print(f"Captions will get no score. {error}")


def welcome(page: str) -> None:
    """Send a new visitor to Parse, unless a link leads elsewhere."""
    if "is_welcomed" not in st.session_state:
        st.session_state.update(is_welcomed=True, what_if=True)
        if page == "Explore" and not st.query_params:
            navigation.go_to("parse")


def reset_button() -> None:
    """Show the button that forgets a visitor.

    It makes the browser load the app anew, since the browser keeps uploads and typed text too.
    """
    about = "Forget your photos, captions and wishes."
    if st.sidebar.button("Reset the demo", help=about, icon=":material/restart_alt:", width="stretch"):
        st.session_state.clear()
        uploads.end_session()
        st.html(_RELOAD, unsafe_allow_javascript=True)
        st.stop()
