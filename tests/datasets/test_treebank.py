import pytest

from vlparse_core import VlparseError
from vlparse_core.datasets.splits import Splitting
from vlparse_core.datasets.treebank import import_treebank

TREE = "# sent_id = s\n1\tChats\t_\tNOUN\tNC\t_\t2\tnsubj\t_\t_\n2\tdorment\t_\tVERB\tV\t_\t0\troot\t_\t_\n\n"
BARE = "1\tChats\t_\tnoun\t_\t_\t_\t_\t_\t_\n\n"


@pytest.fixture
def read(tmp_path):
    def run(files, language="fr", prefix=""):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return import_treebank(tmp_path, prefix, language, None, Splitting())

    return run


def test_files_name_their_splits_and_only_trees_become_gold(read):
    contents = read({"x-train.conllu": BARE, "x-val.conllu": TREE})
    assert {split: [pair.tags for pair in pairs] for split, pairs in contents.pairs.items()} == {
        "train": [("NOUN",)],
        "dev": [("NOUN", "VERB")],
    }
    assert ({split: gold[0].heads for split, gold in contents.gold.items()}, contents.language) == (
        {"dev": (2, 0)},
        "fr",
    )


def test_english_is_left_to_the_tagger_and_repeated_ids_are_replaced(read):
    pairs = read({"dev.conllu": TREE * 2}, "en-GB").pairs["dev"]
    assert [(pair.id, pair.tags) for pair in pairs] == [("dev-1", None), ("dev-2", None)]


def test_a_sentence_without_universal_tags_is_listed_and_the_others_kept(read):
    contents = read({"dev.conllu": TREE + BARE.replace("noun", "_") + BARE.replace("noun", "NC")})
    assert len(contents.pairs["dev"]) == 1
    assert ["no UPOS tag" in contents.left_out[0], "'NC' is not a universal tag" in contents.left_out[1]] == [True] * 2


def test_two_treebanks_in_one_folder_need_a_prefix(read):
    with pytest.raises(VlparseError, match="Use --prefix"):
        read({"fr-dev.conllu": TREE, "en-dev.conllu": TREE * 2})
    assert len(read({}, prefix="FR").pairs["dev"]) == 1
