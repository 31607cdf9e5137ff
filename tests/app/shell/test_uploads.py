"""What the server holds of the photos that it is given."""

import gc
import sys
import weakref

import cv2
import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from vlparse_app.shell import memory
from vlparse_core.formats import photo


def png(shade):
    return cv2.imencode(".png", np.full((30, 40, 3), shade, np.uint8))[1].tobytes()


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def decoded(monkeypatch):
    """Weak references to the pixels of each decoding of `png(7)`."""
    references, decode = [], photo.decode_photo

    def noting(data):
        pixels = decode(data)
        if data == png(7):
            references.append(weakref.ref(pixels))
        return pixels

    monkeypatch.setattr(photo, "decode_photo", noting)
    return references


def test_an_uploads_pixels_outlast_no_run_and_a_click_does_not_decode_it_again(detector, opened, decoded, no_collector):
    app = opened("parse")
    app.file_uploader[0].upload("mine.png", png(7)).run()
    app.text_input[0].set_value("A dog.").run()
    decodings = len(decoded)
    app.toggle(key="what_if").set_value(True).run()
    pictures = [one for one in app.get("bidi_component") if '"svg"' in one.proto.json]
    assert (len(pictures), len(app.exception), len(app.error)) == (1, 0, 0)
    assert len(decoded) == decodings > 0
    assert not any(pixels() is not None for pixels in decoded)


def test_photos_past_forty_are_not_kept_and_the_page_says_so(runs):
    def page():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from vlparse_app.parse.inputs import pick_photos

        st.session_state.names = [one.name for one in pick_photos()[0]]
        files = get_script_run_ctx().uploaded_file_mgr.file_storage
        st.session_state.held = [file.name for own in files.values() for file in own.values()]

    app, names = AppTest.from_function(page, default_timeout=120).run(), [f"{number}.png" for number in range(43)]
    app.file_uploader[0].set_value([(name, png(1), "image/png") for name in names]).run()
    assert app.session_state.names == app.session_state.held == names[:40]
    assert "did not keep 3 later ones" in app.warning[0].value


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.parametrize(
    ("level", "collect", "is_freed"), [(sys.maxsize, False, False), (sys.maxsize, True, True), (-(2**30), False, True)]
)
def test_a_sweep_frees_cycles_only_if_the_server_has_grown_or_it_is_told_to(no_collector, level, collect, is_freed):
    garbage = weakref.ref(Cycle())
    memory.sweep(level, collect)
    assert (garbage() is None) == is_freed
