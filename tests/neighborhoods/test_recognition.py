import numpy as np
import pytest

from benchmarks.recognition import object_names, shuffled, without_repeats
from tests.neighborhoods.examples import FIGURE_2, said
from vlparse_core.evaluation.recognition import Recognition, best_threshold, precision_at
from vlparse_core.neighborhoods.background import Background
from vlparse_core.neighborhoods.descriptions import Query, read_groundings, words_of
from vlparse_core.neighborhoods.methods import decide_by_default, decide_by_tfidf
from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background
from vlparse_core.neighborhoods.sweep import draw_task
from vlparse_core.neighborhoods.train_background import (
    DEV_VIDEOS,
    TEST_VIDEOS,
    BackgroundRecipe,
    fit_background,
    videos,
)

SCENES = {"dog": "chases a ball", "cat": "drinks some milk", "man": "plays a guitar", "girl": "rides a horse"}
TOY = {
    noun: [f"{article} {adjective}{noun} {rest}" for article in ("a", "the") for adjective in ("", "small ", "nice ")]
    * 2
    for noun, rest in SCENES.items()
}
RELEASED_STATE = "1f8441c4989cfe4a.safetensors"  # What the first release calls this recipe's unfinished fit.


@pytest.fixture(scope="module")
def dog():
    return Recogniser(shipped_background(), list(map(words_of, FIGURE_2)))


@pytest.mark.parametrize(
    ("sentence", "is_relevant", "is_fluent"),
    [
        ("a puppy is bursting some balloons", True, True),
        ("a dachshund is puncturing balloons", True, True),
        ("a woman is slicing an onion", False, True),
        ("popping a is balloons dog", True, False),
    ],
)
@pytest.mark.slow
def test_the_default_recogniser_tests_subject_and_order_apart(dog, sentence, is_relevant, is_fluent):
    log_ratios, least = dog.log_ratios(said(sentence)), dog.background.thresholds
    assert log_ratios.fluency >= least.fluency if is_fluent else log_ratios.fluency < least.fluency
    assert not is_fluent or (log_ratios.relevance >= least.relevance) == is_relevant
    assert (dog.score(said(sentence)) >= 0.5) == (is_relevant and is_fluent)


def test_a_word_that_nobody_used_is_likelier_for_the_video_that_it_describes(data):
    background, task = shipped_background(), draw_task(videos(read_groundings(data / "msvd", []), DEV_VIDEOS[::3]), 0)
    given = {name: list(map(words_of, own)) for name, own in task.training.items()}
    recognisers = {name: Recogniser(background, own) for name, own in given.items()}
    used = {word for own in given.values() for words in own for word in words} | background.grammar.word_numbers.keys()
    true, false = (
        [
            factor
            for name, words in queries
            for word, factor in recognisers[name].word_factors(words)
            if word not in used
        ]
        for queries in (task.true, task.false)
    )
    assert np.median(true) > 2 * np.median(false)


@pytest.mark.slow
def test_a_groundings_grammar_is_a_proper_one(dog):
    words = (*dog.background.grammar.words[1:], "enjoyed", "groung")  # Figure 2 adds these two.
    leaves = dog.leaves(words, dog.background.look_up(words))
    assert leaves.sum(0)[dog.parser.grammar.is_tag] == pytest.approx(1, abs=1e-3)


@pytest.mark.slow
def test_relevance_is_a_ratio_of_inside_probabilities(dog):
    words, background = said("the dog pops balloons"), dog.background
    own = dog.parser.log_probability(dog.leaves(words, background.look_up(words)))
    general = background.parser.log_probability(background.leaves(background.look_up(words)))
    assert dog.log_ratios(words).relevance == pytest.approx((own - general) / 2, abs=1e-5)


@pytest.mark.parametrize("text", ["asdf qwer zxcv", "ein hund läuft", "lorem ipsum dolor sit amet", "12345"])
@pytest.mark.slow
def test_gibberish_and_other_languages_are_rejected(dog, text):
    assert dog.score(said(text)) < 0.5


def test_the_default_recogniser_reaches_its_targets_on_msvds_last_videos(data):
    """On every third one, for speed."""
    task = draw_task(videos(read_groundings(data / "msvd", []), TEST_VIDEOS[::3]), 0)
    accepted = decide_by_default(task.training, task.queries + shuffled(task.true, 0)[::4]).accepted
    assert Recognition.of(task.labels, accepted[: len(task.labels)]).f >= 95
    assert accepted[len(task.labels) :].mean() <= 0.1


@pytest.mark.slow
def test_a_background_fits_resumes_and_loads(tmp_path):
    recipe = BackgroundRecipe(rounds=1, epochs=3)
    fit_background(TOY, TOY, recipe, tmp_path / "unfinished").save(tmp_path / "background")
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "unfinished").iterdir()}
    again, loaded = fit_background(TOY, TOY, recipe, tmp_path / "unfinished"), Background.load(tmp_path / "background")
    assert kept == {path: path.stat().st_mtime_ns for path in (tmp_path / "unfinished").iterdir()}
    assert RELEASED_STATE in {path.name for path in kept}
    assert again.thresholds == loaded.thresholds
    recogniser = Recogniser(loaded, [said("a dog chases a ball")])
    own, other = (recogniser.log_ratios(said(one)) for one in ("the dog chases a ball", "the cat drinks some milk"))
    assert own.relevance > 0 > other.relevance
    assert Recogniser(again, [said("a dog chases a ball")]).log_ratios(said("the dog chases a ball")) == pytest.approx(
        own, abs=0.02
    )


def test_trials_hold_out_queries_with_a_false_one_for_every_two():
    groundings = {name: [f"{name} number {n}" for n in range(30)] for name in "abc"}
    training, true, false = draw_task(groundings, 1)
    assert [len(one) for one in training.values()] == [11] * 3
    assert (len(true), len(false)) == (57, 28)
    assert not {" ".join(words) for _, words in true + false} & {one for own in training.values() for one in own}
    assert all(words[0] == name for name, words in true)
    assert all(words[0] != name for name, words in false)


def test_without_repeats_no_true_query_is_a_training_description():
    task = draw_task(TOY, 0, training=4)
    fresh = without_repeats(task, 0)
    assert 0 < len(fresh.true) < len(task.true)
    assert not any(" ".join(words) in fresh.training[name] for name, words in fresh.true)
    assert len(fresh.false) == len(fresh.true) // 2


def test_the_bots_send_the_right_words_without_their_syntax():
    long, short = Query("dog", said("a dog chases a ball")), Query("dog", said("a dog runs"))
    ((_, words),) = shuffled([long, short], 0)
    assert words != long.words
    assert sorted(words) == sorted(long.words)
    assert {frozenset(words) for _, words in object_names({"dog": TOY["dog"]}, 0)} == {frozenset({"dog", "ball"})}


def test_tfidf_ranks_a_grounding_among_the_others():
    queries = [Query("dog", said("dog ball")), Query("cat", said("dog ball milk")), Query("dog", ("zebra",))]
    decisions = decide_by_tfidf(TOY, queries)
    assert decisions["top1"].accepted.tolist() == [True, False, False]
    assert decisions["top3"].accepted.tolist() == [True, True, False]
    assert decisions["tfidf"].scores[2] == 0


def test_scores_on_a_worked_example():
    labels, scores = [True, True, False, True, False, True], np.array([0.9, 0.8, 0.7, 0.6, 0.2, 0])
    everything = Recognition.of(labels, np.ones(6, bool))
    assert (everything.precision, everything.recall, everything.f) == pytest.approx((200 / 3, 100, 80))
    assert precision_at(labels, scores, [50, 75, 100]) == {50: 100, 75: 75}
    assert best_threshold(labels[:5], scores[:5]) == 0.6
