"""How a pair gets its score, and goes without it. The hub here is a server on 127.0.0.1."""

import json
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from benchmarks.generated_corpus import RandomPatches
from tests.hub import serving, unreachable, use_caches_in
from vlparse_core import Parser
from vlparse_core.errors import SetupError
from vlparse_core.inference.cosines import ScoreWarning
from vlparse_core.store.run import Run
from vlparse_core.structure import Constraints, Pair
from vlparse_core.vision import download
from vlparse_core.vision.owlvit import OwlVit
from vlparse_core.vision.siglip import Siglip

CAT, CUP = "sample:cat", "sample:coffee"
PREDICT = ("predict", "pairs.jsonl", "--features", "features", "--output", "run")


@pytest.fixture(autouse=True)
def made_up_detector(tmp_path, monkeypatch):
    """The detector gives the same made-up numbers each time, and the commands have three pairs to parse."""
    monkeypatch.setattr(OwlVit, "regions_of", lambda _, photos, __: [RandomPatches().regions(None) for _ in photos])
    monkeypatch.setattr(OwlVit, "embed_phrases", lambda _, phrases: RandomPatches().embed_phrases(phrases))
    monkeypatch.setattr("vlparse_core.inference.batch._CHUNK", 1)
    monkeypatch.chdir(tmp_path)
    pairs = [{"image": CAT, "text": "A cat."}, {"image": CUP, "text": "A cup. A spoon."}, {"text": "A dog."}]
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))


@pytest.fixture
def parser():
    return Parser.load(device="cpu")


@pytest.fixture
def embedded(monkeypatch):
    """What the towers were given: each sentence, and "photo" for a photo."""
    given = []
    for name in ("embed_photos", "embed_sentences"):

        def tower(self, items, own=getattr(Siglip, name)):  # noqa: B008
            given.extend(item if isinstance(item, str) else "photo" for item in items)
            return own(self, items)

        monkeypatch.setattr(Siglip, name, tower)
    return given


@pytest.fixture
def hub(no_stand_in, tmp_path, monkeypatch):
    """A machine without SigLIP, and a hub whose files are no model."""
    use_caches_in(tmp_path, monkeypatch)
    with serving() as server:
        yield server


@pytest.fixture(params=["offline", "refused", "damaged"])
def tries(request, hub, monkeypatch):
    """SigLIP cannot be had, for one of three causes. The list gets an entry for each time that it is sought."""
    sought, find = [], download.model_folder
    monkeypatch.setattr(download, "model_folder", lambda model, **more: sought.append(model) or find(model, **more))
    if request.param == "refused":
        hub.refused.add(download.SIGLIP)
    if request.param == "offline":
        with unreachable():
            yield sought
    else:
        yield sought


def test_every_way_to_parse_gives_the_same_score(parser):
    bare = parser.parse(CAT, "A cat.", score=False)
    others = [parser.parse(CAT, "A cat."), parser.what_if(CAT, "A cat.", Constraints()), parser.scored(bare)]
    others += parser.parse_all([Pair(text="A cat.", image=CAT)])
    assert bare.score is None
    assert [one.score for one in others] == pytest.approx([others[0].score] * 4, rel=1e-4)
    assert 0 < others[0].score < 1


def test_siglip_is_left_alone_without_a_score_a_photo_or_support(parser, embedded, vlparse):
    label_free = Parser.load("label-free", "cpu")
    parses = [
        parser.what_if(CAT, "A cat.", Constraints(), score=False),
        *parser.parse_all([Pair(text="A cat.", image=CAT)], score=False),
        parser.scored(parser.parse(None, "A cat.")),
        label_free.scored(parser.parse(CAT, "A cat.", score=False)),
    ]
    assert vlparse(*PREDICT, "--no-score")[0] == 0
    assert vlparse("parse", "--input", "pairs.jsonl", "--output", "parses.jsonl", "--no-score")[0] == 0
    assert json.loads(vlparse("parse", CAT, "A cat.", "--no-score")[1]).get("score") is None
    assert ({one.score for one in (*parses, *Run.open(Path("run")).parses())}, embedded) == ({None}, [])


def test_an_edit_embeds_only_the_sentence_that_changed(parser, embedded):
    for text in ("A cat. It's red.", "A cat. It's grey.", "a cat!"):
        parser.parse(CAT, text)
    assert embedded == ["photo", "a cat", "its red", "its grey"]


def test_the_cosine_of_a_text_is_the_mean_of_its_sentences(parser):
    cosines = parser.cosines.of([CAT, CUP], ["A cat. A red cup.", "A cat.", "A red cup."])
    np.testing.assert_allclose(cosines[:, 0], cosines[:, 1:].mean(1), atol=1e-6)
    assert len(np.unique(cosines.round(5))) == 6


def test_the_cache_keeps_the_vectors(embedded, vlparse):
    scores = []
    for _ in range(2):
        assert vlparse(*PREDICT)[0] == 0
        scores.append([one.score for one in Run.open(Path("run")).parses()])
    assert (scores[1], [one is None for one in scores[0]]) == (scores[0], [False, False, True])
    assert embedded == ["photo", "a cat", "photo", "a cup", "a spoon"]


def test_a_parse_does_not_wait_for_another_threads_score(parser, monkeypatch):
    known, started, released, embed = (
        parser.parse(CAT, "A cat."),
        threading.Event(),
        threading.Event(),
        Siglip.embed_photos,
    )

    def slow(self, photos):
        started.set()
        assert released.wait(60)
        return embed(self, photos)

    monkeypatch.setattr(Siglip, "embed_photos", slow)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(parser.parse, CUP, "A cup.")
        assert started.wait(60)
        assert parser.parse("sample:astronaut", "A woman.", score=False).heads == (2, 0, 2)
        assert parser.parse(CAT, "A cat.").score == known.score
        released.set()
        assert waiting.result().score is not None


def test_without_siglip_a_parser_gives_the_rest_and_warns_and_tries_once(parser, tries):
    with warnings.catch_warnings(record=True, action="always") as caught:
        parses = [
            parser.parse(CAT, "A cat."),
            parser.parse(CUP, "A cup."),
            *parser.parse_all([Pair(1, "A cat", image=CAT)]),
        ]
    assert parses[0] == parser.parse(CAT, "A cat.", score=False)
    assert [(one.score, one.heads[:2]) for one in parses] == [(None, (2, 0))] * 3
    assert [one.filename for one in caught if one.category is ScoreWarning] == [__file__]
    with pytest.raises(SetupError, match=r"google/siglip-base.*run `vlparse prepare`"):
        parser.scored(parses[0])
    assert tries == [download.SIGLIP]


@pytest.mark.parametrize(
    "command", [PREDICT, ("parse", CAT, "A cat."), ("parse", "--input", "pairs.jsonl", "--output", "parses.jsonl")]
)
def test_without_siglip_a_command_succeeds_with_one_warning(tries, vlparse, command):
    status, _, said = vlparse(*command)
    (warning,) = (line for line in said.splitlines() if "Warning" in line)
    assert (status, tries) == (0, [download.SIGLIP])
    assert all(part in warning for part in ("score is left out", download.SIGLIP, "`vlparse prepare`", "--no-score"))


def test_siglip_is_tried_again_once_it_has_been_fetched(parser, hub):
    bare = parser.parse(CAT, "A cat.", score=False)
    hub.refused.add(download.SIGLIP)
    with pytest.raises(SetupError, match="Could not download"):
        parser.scored(bare)
    hub.refused.clear()
    download.model_folder(download.SIGLIP)
    with pytest.raises(SetupError, match="Cannot load"):
        parser.scored(bare)
