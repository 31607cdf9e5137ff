"""The whole induction, on an invented language."""

import json
from unittest.mock import patch

import pytest

from tests import invented
from vlparse_core import Parser, VlparseError
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.structure import Pair
from vlparse_core.syntax.word_classes import Role, role_of
from vlparse_core.training.recipe import PRESETS, read_recipe
from vlparse_core.training.trainer import train_vlgae

RECIPE = PRESETS["induced"].changed(language="xx", matching="none", vectors="none", classes=5)
ROLES = {"article": "FUN", "adposition": "LINK", "adjective": "ATT", "verb": "PRED", "noun": "OBJ"}


@pytest.fixture
def train(tmp_path, cpu):
    def trained(is_mirrored=False, **settings):
        pairs, cache = invented.with_photos(tmp_path, invented.trees(300, 0, is_mirrored))
        train_vlgae(pairs, RECIPE.changed(**settings), cache, None, tmp_path / "model", cpu)
        return Parser.load(tmp_path / "model", "cpu")

    return trained


def dda(parser, is_mirrored=False):
    golds = invented.trees(100, 1, is_mirrored)
    return evaluate(golds, parser.parse_all([Pair(tokens=gold.tokens) for gold in golds]))["dda"].percent


def roles(parser):
    classes = parser.analyser.classes
    return {
        invented.KINDS[word]: role for own, role in zip(classes.members, classes.roles, strict=True) for word in own
    }


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_photos_give_each_kind_its_role_and_the_trees_follow_in_either_word_order(train, is_mirrored):
    parser = train(is_mirrored)
    assert roles(parser) == ROLES
    assert dda(parser, is_mirrored) > 87  # It is 88.8 both ways.


def test_without_the_bias_over_roles_the_trees_are_poor(train):
    assert dda(train(role_penalty=0)) < 75


def test_shuffled_photos_give_other_roles(train):
    assert roles(train(photo_use="shuffled")) != ROLES


@pytest.mark.filterwarnings("ignore:The caption does not look")
def test_no_tagger_rule_or_word_list_is_used(train):
    barred = ("syntax.analyser.shipped_tagger", "models.batch.word_table", "models.batch.favoured_arcs")
    barred += ("models.batch.symbol", "syntax.analyser.analyse", "inference.decoding.read_scene_graph")
    patches = [patch(f"vlparse_core.{name}", side_effect=AssertionError(name)) for name in barred]
    try:
        for one in patches:
            one.start()
        assert train(language="en").parse(None, "ko bish nor hant ma por").heads == (3, 3, 4, 0, 4, 5)
    finally:
        patch.stopall()


def test_a_new_word_takes_its_class_from_its_ending_and_its_neighbours(train):
    parser = train()
    for caption in ("Ko yish yor yant ma ki yyy.", "ko bish yyy hant ma ki nor."):
        assert [role_of(tag) for tag in parser.parse(None, caption).tags] == [
            *map(Role, ("FUN", "ATT", "OBJ", "PRED", "LINK", "FUN", "OBJ")),
            None,
        ]


def test_given_tags_are_passed_over_and_induced_tags_are_by_other_models(train, parser):
    induced = train()
    own = induced.parse(None, "ko nor hant")
    assert induced.parse(None, own.tokens, tags=["VBZ", "DT", "DT"]).tags == own.tags
    assert parser.parse(None, ["a", "dog", "runs"], tags=own.tags).tags == ("DT", "NN", "VBZ")


def test_the_grammars_tables_are_named_by_class(train):
    parser = train()
    tables = parser.grammar([(gold.tokens, None) for gold in invented.trees(20)])
    assert role_of(tables.root.idxmax()) == Role.PREDICATE
    assert role_of(tables.attach["right", "first"].loc[tables.root.idxmax()].idxmax()) == Role.LINK


def test_captions_without_cached_photos_teach_the_classes(tmp_path, cpu):
    pairs, cache = invented.with_photos(tmp_path, invented.trees(100))
    pairs += [Pair(tokens=("ko", "yor", "hant"))] * 2
    train_vlgae(pairs, RECIPE, cache, None, tmp_path / "model", cpu)
    assert any("yor" in words for words in load_checkpoint(tmp_path / "model").analyser.classes.members)


@pytest.mark.parametrize("captions", [["a b c"], ["a b", "c", "?"], ["a a a b c"] * 3])
def test_a_tiny_corpus_trains_with_a_warning(tmp_path, cpu, capsys, captions):
    pairs = [Pair(tokens=tuple(caption.split())) for caption in captions]
    train_vlgae(pairs, PRESETS["induced-words"], None, None, tmp_path / "model", cpu)
    assert "Expect poor parses" in " ".join(capsys.readouterr().err.split())
    assert Parser.load(tmp_path / "model", "cpu").parse(None, "a new word").heads.count(0) == 1


def test_damaged_classes_are_refused(train, tmp_path):
    train()
    manifest = json.loads((path := tmp_path / "model" / "checkpoint.json").read_text())
    manifest["classes"]["pairs"].pop()
    path.write_text(json.dumps(manifest))
    with pytest.raises(VlparseError, match="does not describe the weights"):
        load_checkpoint(path.parent)


@pytest.mark.parametrize("settings", [{"evidence": True}, {"feedback": 1}, {"temperature": 0}, {"classes": 5000}])
def test_settings_that_cannot_work_are_refused_by_name(settings):
    with pytest.raises(VlparseError, match=next(iter(settings))):
        read_recipe("induced", None, "en", **settings)
