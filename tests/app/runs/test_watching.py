"""Trainings are watched while they run, and checkpoints are listed with no run."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.runs.screen import fill, labelled, press, said
from tests.own_models import CHAIN
from vlparse_app.runs.tasks import JobLauncher
from vlparse_core import VlparseError, fitting
from vlparse_core.store.checkpoint import checkpoints
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.store.job import JobState, jobs_in
from vlparse_core.store.run import Run
from vlparse_core.store.training import TrainingLog, trainings_in
from vlparse_core.structure import Pair


def drawn(app):
    """The places of each plot's first line."""
    return [json.loads(plot.proto.spec)["layout"]["xaxis"]["ticktext"] for plot in app.get("plotly_chart")]


def states(app):
    return app.dataframe[0].value.set_index("Name").State.to_dict()


@pytest.fixture
def words(runs):
    pairs = [Pair(str(n), tokens=("dogs", "run"), tags=("NNS", "VBP")) for n in range(4)]
    write_dataset(Path("data/words"), Contents({"train": pairs, "dev": pairs[:1]}))


def test_a_training_from_a_terminal_is_drawn_as_it_grows_when_stopped_and_when_done(
    opened, words, vlparse, monkeypatch
):
    command = ("train", "data/words", "--model", "dmv", "--epochs", 4, "--output", "models/mine")
    app, seen, update = opened("runs", do="Checkpoints"), [], fitting.update

    def look(*arguments):
        seen.append((states(app.run())["mine"], drawn(app), "Remove" in [one.label for one in app.button]))
        if len(seen) == 3:
            raise KeyboardInterrupt
        update(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "update", look)
        assert vlparse(*command)[0] == 130
    assert states(app.run())["mine"] == "stopped in epoch 3 of 4"
    assert [state for state, _, _ in seen] == [f"training in epoch {epoch} of 4" for epoch in (1, 2, 3)]
    assert not any(is_removable for _, _, is_removable in seen)
    assert drawn(app)[1] == ["1", "2"]
    assert ["Model", "grammar", "table"] in app.dataframe[1].value.to_numpy().tolist()
    with pytest.raises(VlparseError, match="unfinished training"):
        JobLauncher(Path("data"), Path("models"), Path("runs")).train("mine", Path("data/words"), "dmv", None, False)

    vlparse(*command)
    assert (states(app.run())["mine"], drawn(app)[0]) == ("trained", ["1", "2", "3", "4"])
    assert [path.name for path in Path("models").iterdir()] == ["mine"]


def test_the_loss_is_drawn_before_the_first_epoch_ends(opened, runs):
    with TrainingLog(Path("models/mine"), 60, {}) as log:
        log.note_curve([])
        for done, summed in enumerate((5, 8, 10), 1):
            log.note_step(0, done, 4, summed)
        app = opened("runs", do="Checkpoints")
        (line,) = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    assert (drawn(app), line["y"]) == ([["0.5"]], [4])


def test_a_stopped_training_of_an_earlier_release_is_drawn_and_can_be_removed(opened, runs):
    Path("models").mkdir()
    shutil.copy(next(Path(__file__).parents[2].glob("store/version_2/line.unfinished.safetensors")), "models")
    Path("models/mine.unfinished.safetensors").write_text("the user's own")
    app = opened("runs", do="Checkpoints")
    assert [name for name, state in states(app).items() if state != "shipped"] == ["line"]
    press(press(app, "Remove"), "Remove for good")
    assert ([path.name for path in Path("models").iterdir()], trainings_in(Path("models"))) == (
        ["mine.unfinished.safetensors"],
        [],
    )


def test_shipped_checkpoints_have_their_curves_and_cannot_be_changed(opened):
    app = fill(opened("runs", do="Checkpoints"), {"Checkpoint": "default"})
    assert states(app) == dict.fromkeys(checkpoints(), "shipped")
    assert drawn(app) and not {"Rename", "Remove"} & {button.label for button in app.button}


def test_starting_a_training_leads_to_its_curves(opened, words, at_once):
    app = opened("runs", do="Train and predict")
    labelled(app.text_input, "Checkpoint's name").set_value("mine")
    labelled(app.selectbox, "Model").set_value("dmv")
    labelled(app.number_input, "Epochs").set_value(2)
    assert drawn(press(app, "Start training"))[0] == ["1", "2"]


def test_an_outside_model_predicts_in_a_job_that_does_not_name_it(opened, words, at_once, runs, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(CHAIN)
    monkeypatch.setenv("VLPARSE_OUTSIDE_MODELS", json.dumps(["mine.py:Chain"]))
    app = opened("runs", do="Train and predict")
    labelled(app.text_input, "New run's name").set_value("chain")
    labelled(app.selectbox, "Checkpoint").set_value("mine.py:Chain")
    press(app, "Start predicting")
    (job,) = jobs_in(runs / ".jobs")
    assert Run.open(runs / "chain").checkpoint["name"] == "mine.py:Chain"
    assert "Chain" not in (job.folder / "job.json").read_text()

    shutil.rmtree(runs / "chain")
    monkeypatch.delenv("VLPARSE_OUTSIDE_MODELS")
    job.start()
    assert job.state == JobState.FAILED and "the app was not started with" in said(opened("runs", do="Jobs"))


def test_an_open_page_follows_a_training_by_itself(serving, page, tmp_path):
    with serving(tmp_path) as address, TrainingLog(tmp_path / "models/mine", 9, {}) as log:
        page.goto(f"{address}/runs?do=Checkpoints")
        expect(page.locator(".st-key-chosen")).to_contain_text("shipped")
        log.note_curve([{"epoch": 1, "grammar": 3.0}])
        expect(page.locator(".st-key-chosen")).to_contain_text("training in epoch 2 of 9")
        log.note_curve([{"epoch": epoch, "grammar": 3 / epoch} for epoch in (1, 2, 3)])
        expect(page.locator(".scatterlayer .point")).to_have_count(3)
