"""The user's photos, features and vectors change or move after the cache and the checkpoint were made."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from tests.cli.own_files import FEATURES, PREDICT, TRAIN, write_corpus, write_regions
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.run import Run
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import photo_key


@pytest.fixture(autouse=True)
def trained(vlparse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus()
    assert [vlparse(*command)[0] for command in (FEATURES, (*TRAIN, "--epochs", 0))] == [0, 0]


def dogs_box():
    return FeatureCache(Path("out/features")).regions(photo_key("dog.png")).proposals[0]


@pytest.mark.parametrize("command", [FEATURES, (*TRAIN, "--epochs", 0), PREDICT], ids=lambda command: command[0])
def test_a_changed_npz_is_read_again_and_only_once(vlparse, command):
    for right in (4, 6, 8):
        write_regions("dog", right)
        assert "The features of 1 photo had changed" in vlparse(*command)[2]
        assert dogs_box() == (0, 0, right, 8)
    assert "had changed" not in vlparse(*command)[2]


def test_changed_features_make_another_training(vlparse):
    before = CHECKPOINT.read(Path("out/model"))["training"]["stamp"]
    write_regions("dog", 4)
    vlparse(*TRAIN, "--epochs", 0)
    assert CHECKPOINT.read(Path("out/model"))["training"]["stamp"] != before


def test_copies_of_a_photo_with_different_features_do_not_count_as_a_change(vlparse):
    shutil.copy("dog.png", "cat.png")
    assert "had changed" not in vlparse(*FEATURES)[2]


def test_the_cache_alone_is_enough_to_train_on(vlparse):
    shutil.rmtree("npz")
    status, _, errors = vlparse(*TRAIN)
    assert (status, "6 captions of 6 photos" in errors) == (0, True)


def test_a_changed_photo_is_not_trained_on_with_its_old_features(vlparse):
    Image.new("L", (8, 8), 200).save("dog.png")
    errors = vlparse(*TRAIN, "--epochs", 0)[2]
    assert "Left out 1 photo, missing or without cached features" in errors
    assert "5 captions of 5 photos" in errors


def test_changed_vectors_warn_and_those_of_another_size_are_refused(vlparse):
    assert "Warning" not in vlparse(*PREDICT)[2]
    Path("glove.txt").write_text(Path("glove.txt").read_text().replace("1.0", "-1.0"))
    status, _, errors = vlparse(*PREDICT)
    assert (status, "glove.txt has changed since out/model was trained" in errors) == (0, True)
    Path("glove.txt").write_text("dog 1 0\n")
    status, _, errors = vlparse(*PREDICT)
    assert (status, "have 2 numbers a word, and the checkpoint was trained on 6" in errors) == (1, True)


@pytest.mark.parametrize("name", ["glove.txt", "npz"])
def test_moved_files_are_named_and_are_found_inside_the_checkpoint(vlparse, name):
    moved = Path(name).rename("moved")
    status, _, errors = vlparse(*PREDICT)
    assert status == 1
    assert f"were at {Path(name).resolve()}. Put them back, or copy or link them to {Path('out/model', name)}" in errors
    moved.rename(Path("out/model", name))
    assert vlparse(*PREDICT)[0] == 0
    assert Run.open(Path("out/run")).parses()[0].alignments[1].boxes == ((0, 0, 8, 8),)


def test_a_project_moves_whole_with_its_own_features_and_vectors(vlparse, tmp_path, tmp_path_factory, monkeypatch):
    assert vlparse(*PREDICT)[0] == 0
    before = Run.open(Path("out/run")).parses()[0]
    monkeypatch.chdir(moved := tmp_path.rename(tmp_path_factory.mktemp("elsewhere") / "project"))
    assert vlparse(*PREDICT)[0] == 0
    assert Run.open(Path("out/run")).parses()[0] == replace(before, image=str(moved / "dog.png"))
    for command, right in ((FEATURES, 4), ((*TRAIN, "--epochs", 0), 6), (PREDICT, 8)):
        write_regions("dog", right)
        assert (vlparse(*command)[0], dogs_box()) == (0, (0, 0, right, 8))


def test_damaged_curves_are_named(vlparse):
    Path("out/model/curves.csv").write_text("epoch,total\n1\n")
    assert "curves.csv is damaged" in vlparse(*PREDICT)[2]
