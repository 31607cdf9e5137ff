"""Which weights a name on the hub stands for, and the type that they load in."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers

from tests.cli.own_files import FEATURES, NOUNS, PREDICT, TRAIN, write_corpus
from tests.hub import serving, sha256, unreachable, use_caches_in
from vlparse_core import Parser, VlparseError
from vlparse_core.errors import SetupError
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.folder import file_hash
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.download import DINOV2, OWL_VIT, PINS, Revision, model_folder, pretrained
from vlparse_core.vision.extractors import reopen_extractor
from vlparse_core.vision.owlvit import OWLVIT
from vlparse_core.vision.selective_search import SelectiveSearchWithDino

FIRST, SECOND = "1" * 40, "2" * 40
MINE = "my/encoder"
SMALL = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vlparse_core.inference.preparation.compile_kernels", lambda: None)
    use_caches_in(tmp_path, monkeypatch)
    with serving() as server:
        yield server


def files(weights):
    return {"config.json": b"{}", "model.safetensors": weights}


def weights_of(model):
    return (model_folder(model) / "model.safetensors").read_bytes()


def download_main(model, names):
    for name in names:
        huggingface_hub.hf_hub_download(model, name)


@pytest.fixture
def pinned(monkeypatch):
    monkeypatch.setitem(PINS, DINOV2, Revision(FIRST, sha256(b"pinned")))


def test_a_pinned_model_stays_when_its_main_branch_moves(hub, pinned):
    hub.histories[DINOV2] = {FIRST: files(b"pinned"), SECOND: files(b"changed")}
    download_main(DINOV2, files(b""))
    assert weights_of(DINOV2) == b"pinned"


def test_a_hub_without_the_pinned_commit_serves_if_it_has_the_same_weights(hub, pinned):
    hub.histories[DINOV2] = {SECOND: files(b"pinned")}
    assert weights_of(DINOV2) == b"pinned"


def test_a_hub_with_only_other_weights_is_refused(hub, pinned):
    hub.histories[DINOV2] = {SECOND: files(b"changed")}
    with pytest.raises(SetupError, match="commit 1111111 of facebook/dinov2-small, and its weights have changed"):
        model_folder(DINOV2)


@pytest.mark.parametrize("has_links", [True, False])
def test_an_earlier_download_of_the_main_branch_serves_offline(hub, pinned, tmp_path, monkeypatch, has_links):
    hub.histories[DINOV2] = {SECOND: files(b"pinned")}
    download_main(DINOV2, files(b""))
    shutil.copytree("hub", "copy/hub", symlinks=has_links)
    use_caches_in(tmp_path / "copy", monkeypatch)
    with unreachable():
        assert weights_of(DINOV2) == b"pinned"


def test_an_earlier_download_of_other_weights_does_not(hub, pinned):
    hub.histories[DINOV2] = {SECOND: files(b"changed")}
    download_main(DINOV2, files(b""))
    with unreachable(), pytest.raises(SetupError, match=r"has other weights.*`vlparse prepare --all`"):
        model_folder(DINOV2)


def test_the_detectors_pin_is_the_hash_of_its_real_weights(detector):
    assert file_hash(model_folder(OWL_VIT) / "model.safetensors") == OWLVIT.hub_sha256


@pytest.mark.parametrize("record", [OWLVIT, SelectiveSearchWithDino.record], ids=lambda record: record.name)
def test_a_cache_of_other_weights_is_of_another_extractor(tmp_path, cpu, record):
    FeatureCache.open_or_create(tmp_path / "features", replace(record, hub_sha256="other"))
    with pytest.raises(VlparseError, match=r"another extractor.*hub_sha256 other, not [0-9a-f]{64}"):
        reopen_extractor(FeatureCache(tmp_path / "features").record, "The cache", cpu)


def test_records_of_version_2_mean_the_weights_of_their_time(tmp_path):
    stored = json.loads((CHECKPOINTS / "default" / "checkpoint.json").read_bytes())["extractor"]
    stored.pop("hub_sha256", None)
    (tmp_path / "features.json").write_text(json.dumps({"version": 2, "extractor": stored}))
    record = FeatureCache.open_or_create(tmp_path, OWLVIT).record
    assert record == load_checkpoint(CHECKPOINTS / "default").extractor
    assert record.hub_sha256 == "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b"
    assert repr(record).endswith("dimension=512, sha256='')")  # The stamps of their trainings hold this.


def saved(*parts):
    for part in parts:
        part.save_pretrained("saved")
    return {path.name: path.read_bytes() for path in Path("saved").iterdir()}


def small_encoder(seed):
    """A tokeniser and a model of the corpus's words, with weights that every type holds exactly."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", *NOUNS]
    torch.manual_seed(seed)
    model = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **SMALL))
    tokeniser = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    return tokeniser, model.bfloat16().half().float().eval()


@torch.no_grad()
def vector_of(phrase, tokeniser, model):
    total = model(**tokeniser(phrase, return_tensors="pt")).last_hidden_state[0].sum(0)
    return (total / total.norm()).numpy()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_an_encoder_saved_in_half_precision_gives_the_vectors_of_float32(hub, dtype):
    tokeniser, model = small_encoder(0)
    expected = vector_of("a dog", tokeniser, model)
    hub.histories[MINE] = {FIRST: saved(tokeniser, model.to(dtype))}
    (vector,) = HubEncoder(MINE).embed_phrases(["a dog"])
    assert vector.dtype == np.float32
    np.testing.assert_allclose(vector, expected, atol=1e-6)


def test_an_encoder_reads_a_long_phrase_to_its_noun(hub):
    hub.histories[MINE] = {FIRST: saved(*small_encoder(0))}
    encoder, phrase = HubEncoder(MINE), "a " + "cat " * 30 + "dog"
    np.testing.assert_allclose(encoder.embed_phrases([phrase])[0], vector_of(phrase, *small_encoder(0)), atol=1e-6)
    assert [encoder.was_cut(one) for one in (phrase, "cat " * 29 + "dog")] == [True, False]
    assert not np.array_equal(*encoder.embed_phrases(["a " * 600 + noun for noun in ("cat", "dog")]))


def test_both_towers_of_a_detector_saved_in_half_precision_load_as_float32(hub):
    config = transformers.OwlViTConfig(text_config=SMALL, vision_config=SMALL | {"image_size": 32}, projection_dim=8)
    kind = transformers.OwlViTForObjectDetection
    hub.histories[MINE] = {FIRST: saved(kind(config).bfloat16(), small_encoder(0)[0])}
    assert {weight.dtype for weight in pretrained(kind, MINE).parameters()} == {torch.float32}


@pytest.fixture
def train(hub, vlparse):
    """Trains on the first commit of an encoder that has no pin. A call trains again, and gives the record."""

    def run():
        assert vlparse(*TRAIN, "--vectors", MINE, "--epochs", 0)[0] == 0
        return json.loads(Path("out/model/checkpoint.json").read_bytes())["training"]

    hub.histories[MINE] = {FIRST: saved(*small_encoder(1))}
    write_corpus()
    vlparse(*FEATURES)
    run()
    return run


def move_main(hub):
    """The encoder gets other weights, and another program downloads them."""
    hub.histories[MINE][SECOND] = saved(*small_encoder(2))
    shutil.rmtree("hub")
    download_main(MINE, hub.histories[MINE][SECOND])


def assert_parses_with(seed):
    features = Parser.load("out/model", "cpu").features
    features.read_cache(Path("out/features"))
    for phrase, vector in features.phrase_vectors(["a dog", "dog cat"]).items():  # The cache has only the first.
        np.testing.assert_allclose(vector, vector_of(phrase, *small_encoder(seed)), atol=1e-3)


def test_a_checkpoint_keeps_its_encoders_revision_and_prepare_fetches_that(train, hub, vlparse):
    move_main(hub)
    with unreachable(), pytest.raises(SetupError, match=r"other weights.*prepare --checkpoint"):
        assert_parses_with(1)
    assert vlparse("prepare", "--checkpoint", "out/model")[0] == 0
    with unreachable():
        assert_parses_with(1)


def test_training_again_takes_the_new_weights_and_not_the_caches_old_vectors(train, hub):
    move_main(hub)
    record = train()
    weights = hub.histories[MINE][SECOND]["model.safetensors"]
    assert (record["vectors_commit"], record["vectors_sha256"]) == (SECOND, sha256(weights))
    assert_parses_with(2)


def test_a_cache_trains_and_predicts_on_a_machine_without_the_encoder(train, vlparse):
    shutil.rmtree("hub")
    with unreachable():
        assert train()["vectors_commit"] == FIRST
        assert vlparse(*PREDICT)[0] == 0


def test_so_does_a_cache_whose_vectors_have_no_revision(train, vlparse):
    shutil.rmtree("out/features")
    vlparse(*FEATURES)
    FeatureCache(Path("out/features")).add_phrases([f"a {noun}" for noun in NOUNS], HubEncoder(MINE))
    shutil.rmtree("hub")
    with unreachable():
        assert "vectors_commit" not in train()
        assert vlparse(*PREDICT)[0] == 0
    assert_parses_with(1)
