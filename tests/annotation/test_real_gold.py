"""The gold builders on real data."""

import re
from collections import Counter
from pathlib import Path

import pytest

from benchmarks import factual, gqa
from tests.formats.reading import read_parses
from vlparse_core.graphs.reader import rewrite

LINKS = Path(gqa.__file__).with_name("gqa_links_dev.txt")


@pytest.mark.parametrize("name", ["ud/en_ewt-ud-dev.conllu", "coco_trees/dev.conllx"])
def test_few_words_of_a_treebank_fall_through_to_the_last_rule(data, name):
    rules = Counter(said.rule for tree in read_parses(data / name) for said in rewrite(tree).rewriting)
    assert rules["other"] < 0.05 * rules.total()


def test_text_scene_graphs_from_spacys_trees_reach_their_floor(data, spacy_model):
    texts, graphs = zip(*factual.read_texts(data / "factual/dev.csv"), strict=True)
    scores = factual.score(factual.spacy_parses(texts, spacy_model), graphs)
    assert scores.tuple_f1 >= 84.5
    assert scores.exact >= 67.5


def test_the_aligner_reaches_its_floor_and_gains_from_neighbours(data, spacy_model, word_vectors, capsys):
    gqa.main(data / "gqa_sample", LINKS, spacy_model)
    whole, labels_alone = map(int, re.findall(r"(\d+)/100", capsys.readouterr().out))
    assert whole >= 85 > labels_alone
