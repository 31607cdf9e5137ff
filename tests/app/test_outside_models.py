"""Outside models in the app: those that `--model` names are offered, and nothing else is ever imported."""

import json
import shutil
import sys
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.app.picture import word
from tests.app.runs.test_jobs import ended, zipped
from tests.app.test_pages import labelled, said
from tests.app.test_parse import pictures
from tests.own_models import CHAIN, HEADS, marking
from vlparse_app.runs.tasks import JobLauncher, keep_uploads
from vlparse_app.shell import navigation
from vlparse_core import VlparseError
from vlparse_core.store.checkpoint import find_checkpoint
from vlparse_core.store.job import Job, JobState

CAPTION = "Small dogs chase cats"


@pytest.fixture
def named(runs, monkeypatch):
    """Does what `--model` does."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (runs.parent / "mine.py").write_text(CHAIN + HEADS)
    return lambda *names: monkeypatch.setenv("VLPARSE_OUTSIDE_MODELS", json.dumps(names))


@pytest.fixture
def parse_page(opened):
    """Opens Parse with no photo, so that no detector is needed."""

    def open_page(caption, **query):
        app = opened("runs")
        app.session_state["sample"] = "no photo"
        app.query_params.update(query)
        app.switch_page(str(files("vlparse_app.pages") / "parse.py")).run()
        return labelled(app.text_input, "Caption").set_value(caption).run()

    return open_page


def test_parse_shows_two_models_and_the_traceback_of_one_that_fails(named, parse_page, monkeypatch):
    named("mine.py:Chain", "mine.py:Heads")
    app = parse_page(CAPTION)
    app.selectbox(key="second model").set_value("mine.py:Heads").run()
    (picture,) = pictures(app)
    assert all(text in picture for text in ("A: mine.py:Chain", "B: mine.py:Heads", "they differ"))
    assert "Their heads differ for “Small”, “dogs”, “chase”, “cats”." in said(app)
    labelled(app.text_input, "Caption").set_value("A boom").run()
    assert ("raised ZeroDivisionError" in said(app), len(pictures(app))) == (True, 1)
    app.selectbox(key="second model").set_value(None).run()
    assert 'mine.py", line 6' in app.code[0].value
    monkeypatch.setenv("VLPARSE_DEMO", "1")
    assert ("raised ZeroDivisionError" in said(app.run()), len(app.code)) == (True, 0)


def test_no_page_url_or_stored_run_imports_code_until_it_is_named(named, opened, parse_page, runs, vlparse):
    marker, name = marking(runs.parent), "marks.py:Chain"
    (runs.parent / "in.jsonl").write_text(json.dumps({"text": CAPTION}))
    assert vlparse("predict", "in.jsonl", "--output", runs / name, "--checkpoint", name)[0] == 0
    marker.unlink()
    manifest = json.loads((path := runs / name / "run.json").read_text())
    path.write_text(json.dumps(manifest | {"checkpoint": manifest["checkpoint"] | {"folder": name, "sha256": ""}}))
    shutil.copytree(find_checkpoint("default"), runs.parent / "models" / "marks:Chain")
    named("mine.py:Heads")
    for page in {*navigation.PAGES} - {"parse", "neighborhoods"}:
        opened(page, run=name, checkpoint=name, model=name, against=name)
    app = opened("posteriors", run=name, show="Trees")
    assert f"{name} made this run" in said(app).replace("\u2060", "")
    for asked in (name, str(runs.parent / name), "marks:Chain"):
        assert pictures(parse_page(CAPTION, checkpoint=asked))
    assert not marker.exists()

    named("mine.py:Heads", f"./{name}")
    app = opened("posteriors", run=name, show="Trees")
    assert ("It is the parse's tree" in said(app), "made this run" in said(app)) == (True, False)
    app = opened("posteriors", run=name, show="Spans")
    labelled(app.selectbox, "Checkpoint").set_value("mine.py:Heads").run()
    assert ("need `arc_scores`" in said(app), marker.read_text()) == (True, "x")


def test_no_job_form_upload_or_stored_job_imports_code(tmp_path):
    marker, launcher = marking(tmp_path), JobLauncher(tmp_path / "data", tmp_path / "models", tmp_path / "runs", "cpu")
    held = {"marks.py": (tmp_path / "marks.py").read_text(), "in.jsonl": json.dumps({"text": CAPTION})}
    upload = keep_uploads({"all.zip": zipped(held)}, launcher.runs)
    job = launcher.predict("run", upload / "in.jsonl", upload / "marks.py:Chain")  # As if that folder had just gone.
    assert (ended(job), "imports no code" in job.log(), marker.exists()) == (JobState.FAILED, True, False)
    for command in (["app", f"--model={tmp_path}/marks.py:Chain"], ["data", "silver", ".", "--spacy=marks"]):
        with pytest.raises(VlparseError, match="No form starts"):
            launcher.resume(Job.create(launcher.folder, "Planted", [command], launcher.runs / "other"))


def test_a_ten_line_model_is_parsed_with_scored_and_given_a_forced_arc(named, runs, vlparse, serving, page):
    assert len(CHAIN.splitlines()) == 10
    (runs.parent / "gold.jsonl").write_text(json.dumps({"id": 1, "tokens": CAPTION.split(), "heads": [2, 3, 0, 3]}))
    (runs.parent / "in.jsonl").write_text(json.dumps({"id": 1, "text": CAPTION}))
    vlparse("predict", "in.jsonl", "--gold", "gold.jsonl", "--output", runs / "mine", "--checkpoint", "mine.py:Chain")
    assert json.loads(vlparse("evaluate", "--pred", runs / "mine", "--json")[1])["dda"] == 50
    with serving(runs.parent, "--model", "mine.py:Chain") as address:
        page.goto(f"{address}/?run=mine")
        page.get_by_role("button", name="What if").click()
        expect(page.get_by_text("Click a word, or drag it")).to_be_visible()
        expect(page.locator('.mark.arc[aria-label^="cats → chase"]')).to_be_attached()
        word(page, "Small").drag_to(word(page, "chase"))
        expect(page.locator('.mark.arc[aria-label^="chase → Small"]')).to_be_attached()
        expect(page.get_by_text("With “Small” under “chase”. New heads: “Small”.")).to_be_visible()
        expect(page.locator('.mark.arc[aria-label^="cats → chase"]')).to_be_attached()
