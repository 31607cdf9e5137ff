"""The detector behind the pages: its first download, the warm-up, and how many passes each step costs.

A hub on 127.0.0.1 serves a small detector, and each test starts with a machine that has none.
"""

import time
from threading import Thread
from weakref import WeakSet

import pytest
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tests.app.runs.test_jobs import ended, until
from tests.app.shell.test_uploads import png
from tests.app.test_pages import labelled, said
from tests.app.test_parse import pictures
from tests.hub import serving, small_detector, use_caches_in
from vlparse_app.parse import scoring
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import loaders, warming
from vlparse_core import Parser
from vlparse_core.store.checkpoint import find_checkpoint
from vlparse_core.store.job import JobState
from vlparse_core.store.run import Run
from vlparse_core.vision.download import OWL_VIT, PINS, model_folder
from vlparse_core.vision.owlvit_network import OwlVitNetwork


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return small_detector(tmp_path_factory.mktemp("detector"))


@pytest.fixture
def hub(files, runs, monkeypatch):
    use_caches_in(runs.parent, monkeypatch)
    monkeypatch.setattr(loaders, "_PARSERS", WeakSet())
    loaders._parser.clear()
    with serving() as server:
        server.histories[OWL_VIT] = {PINS[OWL_VIT].commit: files}
        yield server
        scoring._SCORER.submit(int).result()
    loaders._parser.clear()


@pytest.fixture
def passes(monkeypatch):
    """A list with an entry for each photo that goes through the detector."""
    seen, detect = [], OwlVitNetwork.detect
    monkeypatch.setattr(OwlVitNetwork, "detect", lambda self, photos: seen.extend(photos) or detect(self, photos))
    return seen


def test_each_photo_takes_one_pass_whatever_is_done_with_it(hub, passes, opened):
    app = opened("parse")

    def count(after):
        assert (len(after.run().exception), len(app.error), len(app.warning)) == (0, 0, 0)
        scoring._SCORER.submit(int).result()
        return len(passes)

    def choose(key, value):
        return app.selectbox(key=key).set_value(value)

    assert count(app.file_uploader[0].upload("mine.png", png(90))) == 2  # The sample's, and one before any caption.
    assert count(app.text_input[0].set_value("A dog on a mat.")) == 2
    assert count(app.text_input[0].set_value("A red dog near a ball.")) == 2
    assert count(app.toggle(key="what_if").set_value(True)) == count(choose("Choose a word", 3)) == 2
    assert count(choose("Pin it to a box", 1)) == count(choose("Forbid a head", 6)) == 2
    assert count(choose("Swap the photo", app.selectbox(key="Swap the photo").options.index("cat"))) == 3
    assert count(choose("Swap the photo", 0)) == count(labelled(app.button, "Undo").click()) == 3
    assert count(choose("second model", "supervised")) == 3
    assert (
        "B: supervised" in pictures(app)[0],
        app.query_params["second model"] in ("supervised", ["supervised"]),
    ) == (True, True)
    assert count(choose("second model", None)) == count(app.text_area[0].set_value("A cat.\nA bird.")) == 3
    assert count(labelled(app.segmented_control, "Pair").set_value("2")) == 3
    assert count(labelled(app.button, "Posteriors").click()) == 3
    assert app.get("plotly_chart")


def test_parse_shows_the_first_download_and_then_parses(hub, opened, monkeypatch):
    shown, progress = [], DeltaGenerator.progress

    def noting(self, value, text=None):
        shown.append(text)
        if text.endswith(" MB"):
            hub.may_send.set()
        return progress(self, value, text)

    hub.may_send.clear()
    monkeypatch.setattr(DeltaGenerator, "progress", noting)
    app = opened("parse")
    assert f"Downloading the detector, {OWL_VIT}. This happens once. 0 of 3 MB" in shown
    assert (len(pictures(app)), app.get("progress")) == (1, [])
    asked = len(hub.asked)
    assert (len(pictures(app.text_input[0].set_value("A flag.").run())), len(hub.asked)) == (1, asked)


def test_a_download_that_fails_says_what_to_do_and_is_tried_again_with_the_caption_kept(hub, opened):
    hub.refused.add(OWL_VIT)
    app = opened("parse").text_input[0].set_value("A zebra.").run()
    assert f"Could not download {OWL_VIT}" in said(app)
    assert "run “vlparse prepare”. Captions without photos parse without it." in said(app)
    assert "zebra" in pictures(app.selectbox(key="sample").set_value("no photo").run())[0]
    app.toggle(key="what_if").set_value(True).run()
    assert "taken back. Could not download" in said(app.selectbox(key="Swap the photo").set_value(1).run())
    hub.refused.clear()
    assert "<image" in pictures(app.selectbox(key="Swap the photo").set_value(1).run())[0]


@pytest.mark.slow
def test_a_job_says_why_its_download_failed_and_shows_its_progress_when_run_again(hub, runs, opened):
    (runs.parent / "in.jsonl").write_text('{"image": "sample:cat", "text": "A cat."}')
    launcher = JobLauncher(runs.parent / "data", runs.parent / "models", runs, "cpu")
    hub.refused.add(OWL_VIT)
    job = launcher.predict("mine", runs.parent / "in.jsonl", find_checkpoint("default"), no_score=True)
    try:
        assert (ended(job), job.output.exists()) == (JobState.FAILED, False)
        app = opened("runs")
        assert f"Could not download {OWL_VIT}" in said(app)
        hub.refused.clear()
        hub.may_send.clear()
        launcher.resume(job)
        until(lambda: job.progress[2] or job.state != JobState.RUNNING)
        bars = [one.proto.text.replace("\\", "") for one in app.run().get("progress")]
        assert bars == [f"Downloading {OWL_VIT}, in MB: 0 of 3"]
        hub.may_send.set()
        assert ended(job) == JobState.DONE, job.log()
    finally:
        job.stop()
    assert Run.open(job.output).parses()[0].has_boxes


def test_the_warm_up_downloads_nothing(hub, passes):
    list(warming.steps())
    assert (hub.asked, passes, len(loaders._PARSERS)) == ([], [], 1)


def test_after_the_warm_up_an_upload_costs_one_pass_and_loads_nothing(hub, passes, opened, monkeypatch):
    model_folder(OWL_VIT)
    st.cache_resource.clear()
    (thread := Thread(target=list, args=(warming.steps(),))).start()
    thread.join()
    monkeypatch.setattr(Parser, "load", None)
    monkeypatch.setattr(OwlVitNetwork, "__init__", None)
    app = opened("parse")
    assert (len(pictures(app)), len(passes)) == (1, 1)
    app.file_uploader[0].upload("mine.png", png(90)).run().text_input[0].set_value("A dog.").run()
    assert (len(pictures(app)), len(passes)) == (1, 2)


def test_a_step_of_the_warm_up_waits_for_a_running_page_but_not_past_its_deadline(monkeypatch):
    monkeypatch.setattr(warming, "_LULL", 0)
    traffic = warming.Traffic()
    with traffic.page_run():
        traffic.wait_for_lull(time.monotonic())
        (waiting := Thread(target=traffic.wait_for_lull, args=(time.monotonic() + 600,))).start()
        waiting.join(0.05)
        assert waiting.is_alive()
    waiting.join(300)
    assert not waiting.is_alive()
