"""`vlparse prepare`, and the commands with no network. The hub here is a server on 127.0.0.1."""

import json
import socket
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants
from numba.core.dispatcher import Dispatcher

from tests.cli.own_files import FEATURES, TRAIN, write_corpus
from tests.hub import CONTENT, pointing_at, serving, unreachable, use_caches_in
from vlparse_core import Parser
from vlparse_core.errors import SetupError
from vlparse_core.inference.preparation import models_of
from vlparse_core.neighborhoods.background import ENCODER
from vlparse_core.store.checkpoint import checkpoints
from vlparse_core.vision.download import NEEDED, OPTIONAL, is_downloaded, model_folder, pretrained


@pytest.fixture
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vlparse_core.inference.preparation.compile_kernels", lambda: None)
    use_caches_in(tmp_path, monkeypatch)


@pytest.fixture
def hub(empty_caches):
    with serving() as server:
        yield server


@pytest.fixture
def offline(empty_caches):
    with unreachable():
        yield


@pytest.fixture
def connections(monkeypatch):
    """Each one fails, and is noted, since a library may swallow the failure."""
    tried = []

    def refuse(*arguments, **_):
        tried.append(arguments)
        raise OSError("No network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return tried


def test_prepare_fetches_what_the_shipped_checkpoints_and_the_pages_need_and_then_asks_for_nothing(hub, vlparse):
    needed = {ENCODER, *(model for name in checkpoints() for model in models_of(name))}
    status, _, errors = vlparse("prepare")
    assert (status, len(needed)) == (0, 3)
    assert all(is_downloaded(model) and f"Downloading {model}" in errors for model in needed)
    assert not any(map(is_downloaded, OPTIONAL))
    hub.asked.clear()
    status, _, errors = vlparse("prepare")
    assert (status, hub.asked, "Downloading" in errors) == (0, [], False)


def test_prepare_all_fetches_the_rest(hub, vlparse):
    assert vlparse("prepare", "--all")[0] == 0
    assert all(map(is_downloaded, OPTIONAL))
    assert [path.read_bytes() for path in Path("torch/hub/checkpoints").iterdir()] == [CONTENT]


def test_prepare_fetches_the_encoder_of_ones_own_checkpoint(hub, vlparse):
    write_corpus()
    vlparse(*FEATURES)
    vlparse(*TRAIN, "--epochs", 0)
    assert models_of("out/model") == {}
    manifest = json.loads((path := Path("out/model/checkpoint.json")).read_text())
    path.write_text(json.dumps(manifest | {"config": manifest["config"] | {"vectors": "my/encoder"}}))
    assert (vlparse("prepare", "--checkpoint", "out/model")[0], is_downloaded("my/encoder")) == (0, True)


def test_a_wrong_name_is_not_blamed_on_the_connection_and_the_others_are_fetched(hub, vlparse):
    status, _, errors = vlparse("prepare", *(f"--vectors={name}" for name in ("nobody/model", "a/b/c", "my/encoder")))
    assert (status, is_downloaded("my/encoder")) == (3, True)
    assert "The hub has no public model nobody/model" in errors
    assert "a/b/c is no name of a model" in errors


def test_a_model_downloads_on_first_use_and_a_damaged_one_is_named(hub):
    from transformers import BertModel

    assert (model_folder("my/encoder") / "model.safetensors").read_bytes() == CONTENT
    with pytest.raises(
        SetupError, match=r"delete .*models--my--encoder and run `vlparse prepare --vectors my/encoder`"
    ):
        pretrained(BertModel, "my/encoder")


@pytest.mark.parametrize("checkpoint", ["default", "label-free"])
def test_with_no_network_words_parse_and_a_photo_says_what_to_download(offline, vlparse, checkpoint):
    Path("pairs.jsonl").write_text('{"text": "A dog runs."}')
    assert vlparse("parse", "--input", "pairs.jsonl", "--output", "parses.jsonl", "--checkpoint", checkpoint)[0] == 0
    assert json.loads(Path("parses.jsonl").read_text())["heads"] == [2, 3, 0, 3]
    status, _, errors = vlparse("parse", "sample:cat", "A cat", "--checkpoint", checkpoint)
    assert (status, errors.count("\n")) == (1, 1)
    assert "Could not download google/owlvit-base-patch32" in errors
    assert "run `vlparse prepare`" in errors


def test_with_no_network_syntax_works(offline, vlparse):
    Path("sentences.txt").write_text("Dogs run")
    assert vlparse("syntax", "--input", "sentences.txt", "--output", "trees.txt")[0] == 0
    assert "(NNS Dogs)" in Path("trees.txt").read_text()


def test_with_no_network_prepare_lists_every_missing_model(offline, vlparse):
    status, _, errors = vlparse("prepare", "--all")
    assert status == 3
    assert all(f"Could not download {model}" in errors for model in [*NEEDED, *OPTIONAL, "Faster R-CNN"])


def test_a_hub_that_never_answers_is_given_up(offline, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pointing_at(silent.getsockname()[1]),
        pytest.raises(SetupError, match="Could not download some/model"),
    ):
        model_folder("some/model")


@pytest.fixture
def prepared(detector, vlparse):
    assert vlparse("prepare")[0] == 0


def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("vlparse_core")]
    return {one: len(one.signatures) for own in modules for one in vars(own).values() if isinstance(one, Dispatcher)}


def test_after_prepare_nothing_connects_and_nothing_compiles(prepared, connections, vlparse, tmp_path):
    before, parser = compiled(), Parser.load("label-free", "cpu")
    assert parser.parse("sample:cat", "A striped cat.").alignments[2].type == "object"
    assert parser.posteriors(None, "A dog runs").best_trees(2)[0][0] == (2, 3, 0)
    (file := tmp_path / "descriptions.tsv").write_text("dog\tA dog runs\ndog\tA dog is running\n")
    output = vlparse("neighborhood", "recognize", "--train", file, "--queries", file, "--finite-state")[1]
    assert (output.count("accept"), connections, compiled()) == (2, [], before)
