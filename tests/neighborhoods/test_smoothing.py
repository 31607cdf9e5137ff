import math
from pathlib import Path

import numpy as np
import pytest

from tests.neighborhoods.examples import FIGURE_1, said
from vlparse_core import VlparseError
from vlparse_core.evaluation.recognition import Recognition
from vlparse_core.formats.brackets import from_brackets
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.derivations import explain_sentence
from vlparse_core.neighborhoods.descriptions import Query, read_groundings
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import decide_by_grammars
from vlparse_core.neighborhoods.sweep import SWEEP, draw_task
from vlparse_core.neighborhoods.train_background import TEST_VIDEOS, videos
from vlparse_core.shipped import ASSETS
from vlparse_core.store.grammar import from_json, read_grammar, to_json
from vlparse_core.structure.grammar import Induction

ON_A_MAT = "(S (NP (DT a) (NN dog)) (VP (VBZ sits) (PP (IN on) (NP (DT a) (NN mat)))))"
PAPER = Induction(rounds=2, k=32)


def verdict(neighborhood, sentence):
    return explain_sentence(ChartParser(neighborhood.grammar), said(sentence))


@pytest.mark.parametrize(
    ("sentence", "smoothed"),
    [
        ("a dog sits on a mat", ()),
        ("the cat sleeps on a mat", (0, 1, 2)),
        ("a mat sits on a dog", (1, 5)),
        ("a dog sits under a mat", None),
        ("three big red cars are parked", None),
    ],
)
def test_a_word_seen_or_unseen_stands_in_only_for_one_of_its_class(sentence, smoothed):
    saved = from_json(to_json(induce(from_brackets(ON_A_MAT), Induction(k=32, t=0.01))))
    found = verdict(saved, sentence)
    assert (found.smoothed if found.derivation else None) == smoothed


def test_a_word_that_stands_in_takes_its_share_of_the_unseen_mass_and_is_named():
    found = verdict(induce(from_brackets(ON_A_MAT), Induction(rounds=0, k=2)), "a cat sits on a mat")
    assert math.exp(found.log_probability) == pytest.approx(1 / 2 / 10_000 * 1 / 2 * 1 / 4)
    assert found.reason.endswith("Smoothing stands in for “cat”.")


def test_tags_that_are_not_penns_take_any_new_word():
    own = induce(from_brackets("(P (DET le) (NC chien))"), Induction(k=2))
    assert [bool(verdict(own, one).derivation) for one in ("un chat", "chien le")] == [True, False]


def test_a_grammar_of_format_1_keeps_its_verdicts_through_a_save():
    old = read_grammar(Path(__file__).parents[1] / "store" / "version_1" / "grammar.json")
    for one in (old, from_json(to_json(old))):
        assert math.exp(verdict(one, "the quickly plays the piano").log_probability) == pytest.approx(1 / 8 / 10_000)
        assert not verdict(one, "the piano plays the piano").derivation


def test_em_is_complete_for_reading_and_stops_early_for_recognition_unless_told():
    def accepted(iterations):
        settings = [Induction(k=0, t=1e-6, iterations=iterations)]
        return decide_by_grammars({"": FIGURE_1}, [Query("", said("the piano plays the man"))], settings)[0].accepted[0]

    assert [accepted(None), accepted(60)] == [True, False]
    assert induce(FIGURE_1, Induction()).induction.iterations == 60
    with pytest.raises(VlparseError, match="1 to 200 iterations"):
        Induction(iterations=0)


def test_the_grammar_accepts_true_queries_more_often_than_false_ones():
    training = {"dog": ["a dog chases a ball", "a dog bites the toy"], "cook": ["she is cooking in kitchens"]}
    dog, cook = ["a puppy chases the toy", "the ball hits a dog"], ["he is baking in ovens", "she is working in hotels"]
    pairs = [("dog", dog), ("cook", cook), ("dog", cook), ("cook", dog)]
    queries = [Query(name, said(one)) for name, sentences in pairs for one in sentences]
    true, false = decide_by_grammars(training, queries, [PAPER])[0].accepted.reshape(2, -1).mean(1)
    assert true >= false + 0.75


def test_the_papers_grammar_reaches_its_targets_on_msvds_last_videos(data):
    task = draw_task(videos(read_groundings(data / "msvd", []), TEST_VIDEOS), 0)
    accepted, is_true = decide_by_grammars(task.training, task.queries, [PAPER])[0].accepted, np.array(task.labels)
    scores = Recognition.of(task.labels, accepted)
    assert accepted[is_true].mean() > accepted[~is_true].mean() + 0.25
    assert scores.f >= 70.5
    assert scores.precision >= 78


@pytest.mark.parametrize("name", ["msvd-all", "msvd-1201-1300"])
def test_the_shipped_sweeps_have_the_papers_trends(name):
    rows = [row for row in SWEEP.read(ASSETS / "sweeps" / f"{name}.sweep.json").rows if row.induction]
    grid = {(row.induction.rounds, row.induction.k, row.induction.t): row.recognition for row in rows[:18]}
    by_rounds = [[grid[rounds, k, 0] for rounds in (2, 3, 4)] for k in (1, 4, 16, 32)]
    by_k = [[grid[rounds, k, 0] for k in (32, 4, 1)] for rounds in (2, 3, 4)]
    by_t = [[grid[rounds, 32, t] for t in (0, 3.1e-7, 4.5e-5)] for rounds in (2, 3, 4)]
    for loose, middle, tight in by_rounds + by_k + by_t:
        assert loose.f > middle.f > tight.f
        assert loose.precision < tight.precision
