"""Jobs are reached and dismissed, and runs, datasets and checkpoints renamed and removed."""

import shutil
from pathlib import Path

import pytest

from tests.app.runs.screen import fill, labelled, photo, press, said
from tests.planted import planted
from vlparse_app.runs.tasks import JobLauncher, keep_uploads
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.api.tidying import Project
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import checkpoint_of, checkpoint_record
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.job import Job, JobState, jobs_in
from vlparse_core.store.kinds import CHECKPOINT, DATASET, FEATURES, RUN
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run, write_run
from vlparse_core.store.training import TrainingLog
from vlparse_core.structure import JointParse

PLACES = tuple(map(Path, ("data", "models", "runs", "refinements")))
PROJECT, LAUNCHER = Project(*PLACES), JobLauncher(*PLACES[:3])
SHAPES, MODEL, MINE = Path("data/shapes"), Path("models/mine"), Path("runs/mine")


@pytest.fixture
def linked(runs, vlparse):
    """A dataset that holds its photos, a checkpoint, a run of both, a refinement of the run and a stopped job."""
    vlparse("data", "shapes", "--output", SHAPES, "--photos", 5)
    with FEATURES.writing(SHAPES / "features", {"extractor": {}}) as draft:
        (draft / "regions-0.npy").touch()
    shutil.copytree(CHECKPOINTS / "default", MODEL, ignore=shutil.ignore_patterns("README.md"))
    gold, features = Dataset.open(SHAPES).gold("dev"), str((SHAPES / "features").resolve())
    write_run(MINE, gold, gold, checkpoint=checkpoint_record(MODEL), prediction={"features": features})
    start_refinement(MINE, Path("refinements/mine"), 1)
    command = ["predict", str(SHAPES.resolve()), f"--checkpoint={MODEL.resolve()}"]
    return Job.create(LAUNCHER.folder, "Predict next", [command], runs / "next")


def renamed(app, name):
    labelled(press(app, "Rename").text_input, "New name").set_value(name)
    return press(app, "Save the name")


def test_every_link_survives_the_renaming_of_all_three(opened, linked):
    for view, name in {"Datasets": "drawn", "Checkpoints": "weights", "Runs": "scored"}.items():
        assert f"##### {name}" in said(renamed(opened("runs", do=view), name))
    run, refinement = Run.open(Path("runs/scored")), Refinement.open(Path("refinements/mine"))
    shown = [run.parses()[0], run.gold()[0], refinement.sample(1), Dataset.open(Path("data/drawn")).pairs("dev")[0]]
    assert {Path(one.image).parent for one in shown} == {Path("data/drawn/synthetic-photos").resolve()}
    assert (checkpoint_of(run.checkpoint, Path("models")).name, run.checkpoint["name"]) == ("weights", "weights")
    assert FEATURES.holds(Path(run.prediction["features"])) and RUN.holds(refinement.source)
    assert [path.name for path in Job.open(linked.folder).paths] == ["next", "drawn", "weights"]


@pytest.mark.parametrize("name", ["taken", "../up", ""])
def test_a_bad_or_taken_name_changes_nothing(opened, runs, name):
    for own in ("taken", "mine"):
        write_run(runs / own, planted()[:1], None)
    assert renamed(opened("runs", run="mine"), name).error
    assert sorted(path.name for path in RUN.find(runs)) == ["mine", "taken"]


def test_a_run_loses_cached_regions_only_if_there_are_some(linked):
    write_run(MINE, planted()[:1], None, prediction={"features": str((SHAPES / "features").resolve())})
    assert "loses the cached regions" in " ".join(PROJECT.removal(DATASET, SHAPES).losses)
    shutil.rmtree(SHAPES / "features")
    assert "loses the cached regions" not in " ".join(PROJECT.removal(DATASET, SHAPES).losses)


def test_removing_says_what_depends_on_it_asks_first_and_leaves_the_users_files(opened, linked):
    (SHAPES / "synthetic-photos/own.png").write_bytes(photo())
    app = press(opened("runs", do="Datasets"), "Remove")
    for part in ("run “mine” loses its pictures", "refinement “mine” loses", "“Predict next” cannot", "own.png"):
        assert part in said(app)
    assert "Remove for good" not in [one.label for one in press(app, "Keep it").button] and DATASET.holds(SHAPES)
    press(press(app, "Remove"), "Remove for good")
    assert [path.name for path in SHAPES.rglob("*")] == ["synthetic-photos", "own.png"]
    for view, folder, loss in (("Checkpoints", MODEL, "cannot be parsed again"), ("Runs", MINE, "was started from it")):
        app = press(opened("runs", do=view), "Remove")
        assert loss in said(app)
        assert not press(app, "Remove for good").warning and not folder.exists()


def test_an_upload_goes_with_the_last_thing_that_shows_its_photos_and_other_photos_stay(runs, at_once, tmp_path):
    files = {"a.png": photo(), "a.txt": b"A dog."}
    upload = keep_uploads(files, Path("data"))
    shutil.copytree(upload, tmp_path / "own")
    for name, source in (("sent", upload), ("named", tmp_path / "own")):
        PROJECT.dismiss(LAUNCHER.import_dataset(name, "folder", source, split="dev"))
    write_run(MINE, [JointParse(tokens=("dog",), heads=(0,), image=str(upload / "a.png"))], None)
    for name in ("sent", "named"):
        PROJECT.remove(DATASET, Path("data") / name)
    assert (upload / "a.png").exists()
    PROJECT.remove(RUN, MINE)
    assert (upload.exists(), sorted(path.name for path in (tmp_path / "own").iterdir())) == (False, list(files))


def test_nothing_that_is_built_in_linked_or_in_use_is_changed(linked, monkeypatch):
    def refused(kind, folder, cause, project=PROJECT):
        for change in (project.remove, lambda *chosen: project.rename(*chosen, "other")):
            with pytest.raises(VlparseError, match=cause):
                change(kind, folder)

    assert not Project(*PLACES[:1], CHECKPOINTS, *PLACES[2:]).is_own(CHECKPOINT, CHECKPOINTS / "default")
    Path("runs/link").symlink_to(MINE.resolve())
    refused(RUN, Path("runs/link"), "stays as it is")
    with TrainingLog(Path("models/new"), 1, {}, SHAPES / "features") as log:
        log.note_curve([])
        refused(DATASET, SHAPES, "training of “new” is using it")
    monkeypatch.setattr(Job, "state", JobState.RUNNING)
    refused(DATASET, SHAPES, "“Predict next” is using it")
    refused(CHECKPOINT, MODEL, "“Predict next” is using it")
    with pytest.raises(VlparseError, match="is running"):
        PROJECT.dismiss(linked)


def test_all_jobs_are_reached_and_dismissed(opened, runs):
    for number in range(30):
        Job.create(LAUNCHER.folder, f"Job {number}.", [["import"]], runs / str(number)).note_status(number % 2)
    app = press(opened("runs"), "All 30 jobs")
    shown = said(app) + said(fill(app, {"Page": 2}))
    assert all(f"Job {number}." in shown for number in range(30))
    press(press(app, "Dismiss all that are done"), "Dismiss")
    assert [job.state for job in jobs_in(LAUNCHER.folder)] == [JobState.FAILED] * 14


def test_a_run_named_like_a_built_in_one_is_listed_beside_it(opened, runs):
    write_run(runs / "built-in samples", planted()[:2], None)
    app = opened("runs")
    sizes = app.dataframe[0].value.set_index("Run").Sentences
    assert sizes["built-in samples (yours)"] == 2 != sizes["built-in samples"]
    assert "Rename" in [one.label for one in app.button]
    assert "Rename" not in [one.label for one in fill(app, {"Run": "built-in samples"}).button]
