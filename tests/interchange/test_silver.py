from dataclasses import replace
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from vlparse_core.annotation.automatic import rewritten
from vlparse_core.formats.jsonl import to_record
from vlparse_core.interchange.silver import attach_silver, trees_from_parser
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.structure import Failure, Pair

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
    assert "cannot be rewritten" not in errors  # It has tags, and needs no relations.


def test_trees_without_tags_are_counted(vlparse, dataset, written, gold):
    errors = vlparse("data", "silver", dataset, written("t.jsonl", to_record(gold[1])))[2]
    assert "Trees without tags, which cannot be rewritten: 1." in errors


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


def test_a_checkpoint_without_relations_is_refused(vlparse, dataset):
    status, _, errors = vlparse("data", "silver", dataset, "--checkpoint", "default")
    assert (status, "gives its arcs no relations" in errors, list((dataset / "silver").iterdir())) == (1, True, [])


def test_a_checkpoint_of_another_language_is_refused(vlparse, tmp_path):
    write_dataset(tmp_path / "fr", Contents({"dev": [Pair("a", tokens=("un", "chien"))]}, language="fr"))
    assert "the dataset declares 'fr'" in vlparse("data", "silver", tmp_path / "fr", "--checkpoint", "default")[2]


def test_a_parsers_trees_keep_their_photos_and_a_failure_costs_no_other(typed_tree):
    tree = typed_tree("two/CD/2/nummod cats/NNS/0/root", id="a")
    parser = SimpleNamespace(parse_all=lambda pairs: [tree, Failure("b", "Too long.")])
    pairs = [Pair(name, tokens=tree.tokens, image="cats.png") for name in "ab"]
    result = trees_from_parser(parser, "mine", {"dev": pairs})
    assert (result.found, result.problems) == ({"dev": [replace(tree, image="cats.png")]}, ["b: Too long."])


def test_supervised_gives_trees_that_can_be_rewritten(vlparse, dataset):
    assert vlparse("data", "silver", dataset, "--checkpoint", "supervised", "--split", "train")[0] == 0
    tree = Dataset.open(dataset).silver("train")[0]
    assert (tree.id, tree.heads, tree.relations[0]) == ("cats#two", (2, 0), "nummod")
    assert [node.label for node in rewritten(tree).scene_graph if node.type == "object"] == ["cats"]


def test_silver_never_reaches_training(vlparse, dataset, tmp_path, typed_tree):
    def trained(name):
        assert vlparse("train", dataset, "--model", "dmv", "--epochs", 1, "--output", tmp_path / name)[0] == 0
        return (tmp_path / name / "weights.safetensors").read_bytes()

    before, opened = trained("before"), Dataset.open(dataset)
    odd = typed_tree("two/VBZ/0/root cats/JJ/1/acomp")
    attach_silver(opened, "train", [replace(odd, id=pair.id, tokens=pair.tokens) for pair in opened.pairs("train")])
    assert trained("after") == before
