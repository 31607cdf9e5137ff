import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from benchmarks.swaps import swapped_nouns, swapped_phrases
from tests.neighborhoods.examples import said
from vlparse_core.evaluation.recognition import Recognition
from vlparse_core.neighborhoods.background import Background
from vlparse_core.neighborhoods.descriptions import Query, read_groundings
from vlparse_core.neighborhoods.methods import decide_by_default
from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background
from vlparse_core.neighborhoods.relations import relations_of
from vlparse_core.neighborhoods.sweep import draw_task
from vlparse_core.neighborhoods.train_background import TEST_VIDEOS, videos
from vlparse_core.shipped import CHECKPOINTS


def test_relations_are_in_the_active_voice():
    wanted = {
        "a woman slices an onion": ["woman → slice → onion"],
        "an onion is being sliced by a woman": ["woman → slice → onion"],
        "a dog is running on the grass": ["dog → run on → grass"],
        "a man is cooking": ["man → cook"],
        "a man is not holding a cup": [],
        "dog": [],
    }
    assert {" ".join(words): list(map(str, own)) for words, own in relations_of(map(said, wanted)).items()} == wanted


@pytest.mark.parametrize(
    ("description", "true", "swapped"),
    [
        ("a dog is chasing a cat", "the cat is being chased by a dog", "a cat is chasing a dog"),
        ("a cat is chasing a dog", "the cat chases the dog", "a cat is being chased by a dog"),
        ("a man is playing a guitar", "a boy plays the guitar", "a guitar is playing a boy"),
        ("a ball hits a boy", "the ball is hitting a boy", "a boy hits a ball"),
    ],
)
def test_one_description_says_who_does_what_to_whom(description, true, swapped):
    recogniser = Recogniser(shipped_background(), [said(description)])
    assert recogniser.score(said(true)) >= 0.5 > recogniser.score(said(swapped))
    assert recogniser.log_ratios(said(swapped)).roles < recogniser.background.thresholds.roles


def test_a_description_is_accepted_though_the_others_say_the_reverse():
    odd = said("a horse is riding a woman")
    assert Recogniser(shipped_background(), [said("a woman is riding a horse")] * 9 + [odd]).log_ratios(odd).roles >= 0


def test_a_background_of_format_1_opens_and_tests_no_roles(tmp_path):
    folder = shutil.copytree(CHECKPOINTS / "background", tmp_path / "old")
    record, weights = json.loads((folder / "background.json").read_text()), load_file(folder / "weights.safetensors")
    del record["has_roles"], record["thresholds"]["roles"]
    (folder / "background.json").write_text(json.dumps(record | {"version": 1}))
    save_file({name: one for name, one in weights.items() if "roles." not in name}, folder / "weights.safetensors")
    assert Recogniser(Background.load(folder), [said("a dog chases a cat")]).score(said("a cat chases a dog")) >= 0.5


def test_the_bot_swaps_whole_phrases_and_mends_the_grammar():
    sentences = ["a young man is slicing two onions in a kitchen", "she carries the boxes", "a dog is running"]
    assert [" ".join(words) for _, words in swapped_phrases([Query("", said(one)) for one in sentences])] == [
        "two onions are slicing a young man in a kitchen",
        "the boxes carry her",
    ]


def test_the_other_bot_swaps_head_nouns_across_a_preposition(spacy_model):
    (swap,) = swapped_nouns([Query("", said("a small dog is running on the grass"))], spacy_model)
    assert swap.words == said("a small grass is running on the dog")


def test_swapped_descriptions_of_msvds_last_videos_are_rejected(data):
    """On every tenth one, for speed."""
    task = draw_task(videos(read_groundings(data / "msvd", []), TEST_VIDEOS[::10]), 0)
    accepted = decide_by_default(task.training, task.queries + swapped_phrases(task.true)).accepted
    assert Recognition.of(task.labels, accepted[: len(task.labels)]).f >= 96.5
    assert np.mean(~accepted[len(task.labels) :]) >= 0.92


def test_explain_gives_the_evidence_on_roles(vlparse, tmp_path):
    (tmp_path / "a.txt").write_text("A dog is chasing a cat.")
    vlparse("neighborhood", "induce", tmp_path / "a.txt", "--output", tmp_path / "g.json")
    arguments = "neighborhood", "explain", tmp_path / "g.json", "A cat is chasing a dog."
    status, out, _ = vlparse(*arguments)
    rows = [line.split() for line in out.splitlines()]
    assert (status, "The default recogniser rejects it" in out) == (0, True)
    assert ["Roles", "✗", "no"] in [row[:3] for row in rows]
    assert ["cat", "→", "chase", "→", "dog", "0", "1"] in [row[:5] + row[6:] for row in rows]
    assert "recogniser" not in vlparse(*arguments, "--grammar-only")[1]
