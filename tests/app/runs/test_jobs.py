"""Jobs on the corpus of shapes, each in a real process."""

import io
import time
from zipfile import ZipFile

import pytest

from tests.planted import planted
from vlparse_app.runs import tasks
from vlparse_app.runs.tasks import JobLauncher
from vlparse_core import VlparseError
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.checkpoint import checkpoint_record
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.job import Job, JobState
from vlparse_core.store.run import Run


@pytest.fixture
def launcher(tmp_path):
    launcher = JobLauncher(tmp_path / "data", tmp_path / "models", tmp_path / "runs", "cpu")
    yield launcher
    for job in launcher.jobs():
        job.stop()


@pytest.fixture
def shapes(launcher, vlparse):
    vlparse("data", "shapes", "--output", launcher.data / "shapes", "--photos", 10)
    return launcher.data / "shapes"


def until(holds):
    deadline = time.monotonic() + 300
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(job):
    until(lambda: job.state != JobState.RUNNING)
    return job.state


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.slow
def test_training_is_watched_stopped_and_resumed_and_then_predicts(launcher, shapes):
    launcher.train("mine", shapes, "d-ndmv", None, extracts=True, epochs=20, seed=3)
    (job,) = launcher.jobs()  # As a page would after a reload, with nothing but the folder.
    with pytest.raises(VlparseError, match="a job is making it"):
        launcher.train("mine", shapes, "dmv", None, extracts=False)
    until(lambda: list(launcher.models.glob("*.unfinished.safetensors")) or job.state != JobState.RUNNING)
    assert job.progress[0] != "Starting"
    job.stop()
    assert (job.state, job.output.exists()) == (JobState.STOPPED, False)

    launcher.resume(job)
    assert ended(job) == JobState.DONE, job.log()
    assert [row["epoch"] for row in checkpoint_record(job.output)["curves"]][-20:] == list(range(1, 21))
    assert ended(launcher.predict("mine-dev", shapes, job.output, split="dev")) == JobState.DONE
    run = Run.open(launcher.runs / "mine-dev")
    assert (len(run), run.has_gold, run.checkpoint["training"]["seed"]) == (10, True, 3)


def test_a_dataset_is_imported_from_an_uploaded_zip(launcher, shapes):
    photo = next(shapes.rglob("*.png")).read_bytes()
    upload = zipped(
        {"mine/a.png": photo, "mine/captions.csv": "image,caption\na.png,A red star.\n", "__MACOSX/._a": ""}
    )
    source = tasks.keep_uploads({"mine.ZIP": upload}, launcher.data)
    assert ended(launcher.import_dataset("mine", "folder", source, split="dev")) == JobState.DONE
    assert Dataset.open(launcher.data / "mine").pairs("dev")[0].tokens == ("A", "red", "star", ".")


def test_predictions_are_imported_by_path_and_a_bad_file_fails_with_its_cause(launcher, tmp_path):
    write_parses(tmp_path / "-good.jsonl", planted()[:3])
    (tmp_path / "bad.jsonl").write_text("")
    good, bad = (launcher.import_predictions(name.strip("-"), tmp_path / f"{name}.jsonl") for name in ("-good", "bad"))
    assert (ended(good), ended(bad)) == (JobState.DONE, JobState.FAILED)
    assert Run.open(launcher.runs / "good").parses()[1].heads == planted()[1].heads
    assert "bad.jsonl" in bad.outcome() and not bad.output.exists()


@pytest.mark.parametrize("name", ["", "../up", ".hidden", "a/b", "x" * 61, "shapes"])
def test_a_name_that_is_taken_or_is_no_folders_starts_nothing(launcher, shapes, name):
    with pytest.raises(VlparseError, match="name"):
        launcher.import_dataset(name, "folder", shapes)
    assert launcher.jobs() == []


def test_an_upload_stays_in_its_folder_and_within_the_limit(tmp_path, monkeypatch):
    tasks.keep_uploads({"a.zip": zipped({"../../x.txt": "x"}), "..\\y.txt": b"y"}, tmp_path)
    assert {one.parent.parent.name for one in tmp_path.rglob("*.txt")} == {".uploads"}
    with pytest.raises(VlparseError, match="is no zip file"):
        tasks.keep_uploads({"a.zip": b"words"}, tmp_path)
    monkeypatch.setattr(tasks, "MOST_GIGABYTES", 1e-9)
    with pytest.raises(VlparseError, match="larger than the limit"):
        tasks.keep_uploads({"a.zip": zipped({"x.txt": "words"})}, tmp_path)


@pytest.mark.parametrize(("model", "sees"), [("default", True), ("random", True), ("dmv", False), ("left", False)])
def test_regions_are_found_first_only_for_a_model_that_sees(launcher, tmp_path, monkeypatch, model, sees):
    monkeypatch.setattr(Job, "start", lambda job: None)
    assert ("vlparse features " in launcher.train("mine", tmp_path, model, None, extracts=True).script) == sees
