from importlib.util import find_spec

import pytest

from vlparse_core.formats.jsonl import to_record
from vlparse_core.store.dataset import Dataset

MEN_TREE = ("a man in a t - shirt and a man", (2, 0, 2, 7, 7, 7, 3, 2, 10, 0))


def test_trees_take_the_captions_tokens_and_one_root_and_leave_the_gold(vlparse, dataset, written, conll, gold):
    status, _, errors = vlparse("data", "silver", dataset, written("t.conllx", conll(*MEN_TREE)))
    opened = Dataset.open(dataset)
    (tree,) = opened.silver("dev")
    assert (tree.id, tree.image, tree.tokens, tree.heads) == ("men#0", gold[1].image, gold[1].tokens, gold[1].heads)
    assert tree.relations[-1] == "punct"
    assert (status, opened.gold("dev"), opened.silver("train")) == (3, gold, [])
    assert "dog#0: t.conllx has no tree for it." in errors
    assert "cats#" not in errors


def test_a_second_file_adds_its_trees_and_nothing_but_trees(vlparse, dataset, written, conll, gold):
    vlparse("data", "silver", dataset, written("t.conllx", conll(*MEN_TREE)))
    errors = vlparse("data", "silver", dataset, written("t.jsonl", to_record(gold[0])))[2]
    dog, men = Dataset.open(dataset).silver("dev")
    assert (dog.heads, dog.alignments, dog.scene_graph, men.id) == (gold[0].heads, None, (), "men#0")
    assert "cannot be rewritten: 1" in errors


@pytest.mark.parametrize(
    ("heads", "options", "message"),
    [
        ((2, 0), ("--split", "dev"), "no tree for any caption of dev"),
        (("_", 0), (), "a token has no head"),
        ((2, 0), ("--spacy", "en_core_web_sm"), "either a file of trees or --spacy"),
    ],
)
def test_nothing_is_attached_without_a_fitting_tree(vlparse, dataset, written, conll, heads, options, message):
    status, _, errors = vlparse("data", "silver", dataset, written("t.conllx", conll("two cats", heads)), *options)
    assert (status, message in errors, list((dataset / "silver").iterdir())) == (1, True, [])


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's en_core_web_sm is not installed")
def test_spacy_parses_the_chosen_split(vlparse, dataset):
    assert vlparse("data", "silver", dataset, "--spacy", "en_core_web_sm", "--split", "train")[0] == 0
    tree = Dataset.open(dataset).silver("train")[0]
    assert (tree.id, tree.heads, tree.relations) == ("cats#two", (2, 0), ("nummod", "root"))
    assert Dataset.open(dataset).silver("dev") == []
