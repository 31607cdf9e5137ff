"""The gold builders on real data."""

import hashlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from vlparse_core.annotation.datasets.flickr import import_flickr
from vlparse_core.annotation.rewriting.graph import rewrite
from vlparse_core.evaluation.metrics import evaluate
from vlparse_core.formats.conll import read_conll

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
# Models are tuned against this gold. A change to the rules that moves it makes their figures incomparable.
FROZEN = {"dev": "da7940bc5d480982", "test": "4e266db238a2be45"}


@pytest.fixture(scope="module")
def gold(data):
    return import_flickr(data / "flickr").gold


def benchmark(name, *arguments):
    return subprocess.run([sys.executable, BENCHMARKS / name, *arguments], capture_output=True, text=True).stdout


def test_flickr_dev_has_about_the_expected_gold_of_each_order(gold):
    expected = {"object": 6400, "attribute": 2070, "relationship": 3090}
    expected |= {"first": 2070 + 2 * 3090, "second": 3090}  # Nearly every relationship gives two pairs and a triple.
    rates = evaluate([(parse, parse) for parse in gold["dev"]])
    assert {name: rates[name].count for name in expected} == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("split", FROZEN)
def test_flickr_gold_is_frozen(gold, split):
    nodes = sorted(
        (parse.id, node.head, node.type.value, node.tokens, node.arguments, [float(x) for x in node.box or ()])
        for parse in gold[split]
        for node in parse.scene_graph
    )
    assert hashlib.sha256(repr(nodes).encode()).hexdigest()[:16] == FROZEN[split]


@pytest.mark.parametrize("name", ["ud/en_ewt-ud-dev.conllu", "coco_trees/dev.conllx"])
def test_few_words_of_a_treebank_fall_through_to_the_last_rule(data, name):
    rules = Counter(said.rule for tree in read_conll(data / name) for said in rewrite(tree).rewriting)
    assert rules["other"] < 0.05 * rules.total()


def test_text_scene_graphs_reach_their_floor(data, spacy_model):
    f1, exact = re.findall(r"\d+\.\d", benchmark("factual.py", data / "factual/dev.csv", spacy_model))
    assert float(f1) >= 80
    assert float(exact) >= 58


def test_the_aligner_reaches_its_floor_and_gains_from_neighbours(data, spacy_model, word_vectors):
    output = benchmark("gqa.py", data / "gqa_sample", BENCHMARKS / "gqa_links_dev.txt", spacy_model)
    whole, labels_alone = map(int, re.findall(r"(\d+)/100", output))
    assert whole >= 85 > labels_alone
