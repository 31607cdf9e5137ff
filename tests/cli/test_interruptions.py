"""`features` and `train` under a kill, Ctrl+C, a full disk and bad rows."""

import os
import shutil
import signal
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.cli.own_files import FEATURES, NOUNS, PREDICT, TRAIN, write_corpus
from vlparse_core import Parser
from vlparse_core.charts.log_space import FilledChart
from vlparse_core.charts.scores import Scores
from vlparse_core.store.checkpoint import CHECKPOINT, weights_hash
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure, Pair
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import photo_key

MODEL = Path("out/model")


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vlparse_core.vision.cache._PHOTOS_PER_SHARD", 3)
    write_corpus()
    Path("out").mkdir()


@pytest.fixture
def kills(vlparse, monkeypatch):
    """Runs a command. Then it puts `out` back, in turn, as a kill would have left it at each step on the disk."""

    def each(*command):
        states = []

        def after_a_copy(step):
            def watched(path, other):
                if step.__name__ == "write_bytes":
                    step(path, other[: len(other) // 2])
                states.append(shutil.copytree("out", f"state-{len(states)}"))
                return step(path, other)

            return watched

        with monkeypatch.context() as patch:
            for name in ("write_bytes", "rename", "replace"):
                patch.setattr(Path, name, after_a_copy(getattr(Path, name)))
            assert vlparse(*command)[0] == 0
        assert len(states) >= 5
        for state in states:
            shutil.rmtree("out")
            yield Path(state).rename("out")

    return each


def cached_nouns():
    cache = FeatureCache(Path("out/features"))
    keys = [photo_key(f"{noun}.png") for noun in NOUNS]
    return tuple(NOUNS[cache.regions(key).features.argmax()] for key in keys if key in cache)


def test_features_resumes_after_a_kill_at_any_step(vlparse, kills):
    kept = set()
    for _ in kills(*FEATURES):
        kept.add(cached_nouns() if Path("out/features").exists() else None)
        assert (vlparse(*FEATURES)[0], cached_nouns()) == (0, NOUNS)
    assert kept == {None, (), NOUNS[:3]}


def test_a_kill_at_any_step_of_train_leaves_a_whole_checkpoint_and_resumes_to_the_same(vlparse, kills):
    vlparse(*FEATURES)
    vlparse(*TRAIN, "--epochs", 0)
    old, found, finished, resumed = weights_hash(MODEL), set(), set(), set()
    for _ in kills(*TRAIN):
        found.add(Parser.load(MODEL, "cpu").checkpoint["sha256"])
        errors = vlparse(*TRAIN)[2]
        resumed |= {epoch for epoch in (1, 2) if f"Resuming after epoch {epoch}" in errors}
        finished.add(weights_hash(MODEL))
    (new,) = finished
    assert (found, resumed, old != new) == ({old, new}, {1, 2}, True)


def test_a_damaged_unfinished_training_starts_afresh(vlparse):
    vlparse(*FEATURES)
    Path("out/model.unfinished.safetensors").write_bytes(b"junk")
    status, _, errors = vlparse(*TRAIN)
    assert (status, "is damaged or is another program's" in " ".join(errors.split())) == (0, True)
    assert [path.read_bytes() for path in Path("out").glob("*.safetensors")] == [b"junk"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_inside_a_kernel_is_a_message_and_status_130(vlparse, monkeypatch):
    def chart(words):
        return FilledChart(Scores(*(torch.zeros(1, words, *rest) for rest in ((), (words, 2), (2, 2, 2)))))

    def training(*arguments, **options):
        threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
        while True:
            chart(150)

    chart(2)
    monkeypatch.setattr("vlparse_core.training.trainer.train_on_dataset", training)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    try:
        assert vlparse(*TRAIN) == (130, "", "Stopped. Run the same command again to go on.\n")
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("command", "writer"), [(FEATURES, "vision.cache"), (TRAIN, "fitting")])
def test_a_full_disk_is_named_and_the_old_results_stay(vlparse, monkeypatch, command, writer):
    @contextmanager
    def on_a_full_disk(path):
        (draft := Path("draft")).symlink_to("/dev/full")
        yield draft

    vlparse(*FEATURES, "--photos", 3)
    vlparse(*TRAIN, "--epochs", 0)
    old = weights_hash(MODEL)
    with monkeypatch.context() as patch:
        patch.setattr(f"vlparse_core.{writer}.writing_file", on_a_full_disk)
        status, _, errors = vlparse(*command)
    assert (status, "Error: The disk is full" in errors) == (1, True)
    assert (cached_nouns(), weights_hash(MODEL)) == (NOUNS[:3], old)
    assert vlparse(*command)[0] == 0


def test_bad_rows_are_listed_and_the_others_kept_from_features_to_predict(vlparse):
    dog = str(Path("dog.png").resolve())
    write_corpus(
        Pair("endless", tokens=("dog",) * 400, image=dog),
        Pair("long", tokens=("dog",) * 41, image=dog),
        Pair("mistagged", tokens=("dog",), tags=("NOM",), image=dog),
    )
    Path("cat.png").write_bytes(Path("cat.png").read_bytes()[:45])
    np.savez("npz/ball", boxes=np.zeros((0, 4)), features=np.zeros((0, 6)))  # The first file, with nothing detected.
    with Path("horse.png").open("wb") as file:
        file.truncate(101 * 2**20)

    status, _, errors = vlparse(*FEATURES)
    assert (status, "regions of 3 of these photos" in errors) == (3, True)
    assert all(cause in errors for cause in ("cat.png: The photo is damaged", "limit of 100 MB", "ball.npz"))

    status, _, errors = vlparse(*TRAIN)
    assert (status, CHECKPOINT.read(MODEL)["training"]["captions"]) == (3, 3)
    assert "Caption endless: The caption has 400 tokens" in errors
    assert "Caption mistagged: 'NOM' is not a Penn tag" in errors
    assert "Passed over 1 caption of more than 40 tokens" in errors

    assert vlparse(*PREDICT)[0] == 3
    kept = [parse.id for parse in Run.open(Path("out/run")).parses() if not isinstance(parse, Failure)]
    assert kept == ["dog", "bird", "chair", "long"]
