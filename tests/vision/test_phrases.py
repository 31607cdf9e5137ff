"""Phrases that are too long for a text tower."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hub import unreachable, use_caches_in
from vlparse_core.structure import Box
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.owlvit import OWLVIT, OwlVit
from vlparse_core.vision.phrases import readable_parts
from vlparse_core.vision.regions import content_key

LONG = "a tiny drowsy ginger-and-cream long-whiskered well-brushed amber-eyed cat"
RARE = "a chartreuse zoomorphic phantasmagorical pterodactyl"  # Few words, and many pieces.


def words(text):
    return len(text.split())


@pytest.mark.parametrize(
    ("phrase", "most", "parts"),
    [
        ("a big old red bus", 5, ["a big old red bus"]),
        ("a big big big old red bus", 6, ["a red bus"]),
        ("a big big big big black and white spotted dog", 9, ["a spotted dog"]),
        ("a big big big big big long - haired , sleepy cat", 11, ["a sleepy cat"]),
        ("a big big big big big group of tall young men", 10, ["a group of young men"]),
        ("a big big big group of tall young men", 8, ["a group of men"]),
        ("a big big big pile of slice of ham", 8, ["a slice of ham"]),
        ("a large group of tall young men", 1, ["a men"]),
        ("grande voiture rouge ancienne rapide", 2, ["grande voiture", "rouge ancienne", "rapide"]),
    ],
)
def test_a_phrase_loses_whole_modifiers_from_the_front(phrase, most, parts):
    assert readable_parts(phrase, words, most) == parts


@given(st.lists(st.sampled_from(["red", "and", "-", ",", "of", "group", "a"]), max_size=30), st.integers(2, 14))
def test_any_phrase_fits_with_its_article_and_its_noun(modifiers, most):
    (part,) = readable_parts(" ".join(["a", *modifiers, "dog"]), words, most)
    assert (part.split()[0], part.split()[-1], len(part.split()) <= most) == ("a", "dog", True)


def test_the_text_tower_reads_the_end_of_a_long_phrase_and_of_a_long_word(detector, parser):
    kept = "a amber-eyed cat"
    chain = "a " + "very-" * 20
    long, short, cat, dog = parser.features.extractor.embed_phrases([LONG, kept, f"{chain}cat", f"{chain}dog"])
    np.testing.assert_allclose(long, short, atol=1e-6)
    assert cat @ dog < 0.99


@pytest.fixture
def old_cache(tmp_path):
    """Three phrases as version 3 kept them, each with a vector of ones."""
    folder = FeatureCache.open_or_create(tmp_path / "features", OWLVIT).folder
    rows = [(content_key(phrase.encode()), np.ones(512)) for phrase in (LONG, RARE, "a small striped house cat")]
    np.save(folder / "phrases-old.npy", np.array(rows, [("key", "S32"), ("vector", "<f2", 512)]))
    return FeatureCache(folder)


def test_an_old_caches_vectors_of_cut_phrases_are_made_again(detector, parser, old_cache):
    phrases, tower = [LONG, RARE, "a small striped house cat"], parser.features.extractor
    assert list(old_cache.known_vectors(phrases, tower)) == phrases[2:]
    old_cache.add_phrases(phrases, tower)
    vectors = FeatureCache(old_cache.folder).known_vectors(phrases, tower)
    np.testing.assert_allclose([vectors[LONG], vectors[RARE]], tower.embed_phrases(phrases[:2]), atol=1e-3)
    assert vectors[phrases[2]].min() == 1


def test_without_the_tokeniser_an_old_cache_serves_all_but_the_surely_cut(old_cache, cpu, tmp_path, monkeypatch):
    use_caches_in(tmp_path, monkeypatch)
    with unreachable():
        assert len(known := old_cache.known_vectors([LONG, "a small striped house cat"], OwlVit(cpu))) == 1
    assert LONG not in known


@pytest.mark.parametrize(
    ("phrase", "truth"),
    [
        ("small sleepy orange-and-white short-haired well-fed green-eyed cat", Box(421, 148, 638, 277)),
        ("{} cat", Box(421, 148, 638, 277)),
        ("{} dog", Box(29, 116, 468, 363)),
    ],
)
def test_a_long_phrase_takes_its_nouns_box(data, detector, parser, phrase, truth):
    many = "small fluffy sleepy furry quiet lazy gentle well-groomed short-haired orange-and-white tabby domestic house"
    parse = parser.parse(data / "coco_sample/val2017/000000219578.jpg", f"a {phrase.format(many)} on a couch")
    assert parse.alignments[-4].boxes[0].iou(truth) > 0.5
