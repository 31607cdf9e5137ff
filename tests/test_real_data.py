"""The shipped weights against their floors, and the gold that sets them. Floors use dev: test is for reporting."""

import hashlib
import json
from functools import partial

import numpy as np
import pytest

from benchmarks import factual
from benchmarks.checks.measuring import Checks
from benchmarks.trees import tree_figures
from tests.formats.reading import read_parses
from vlparse_core import Parser
from vlparse_core.datasets.flickr import import_flickr
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.source import Source
from vlparse_core.structure import Failure, Pair
from vlparse_core.structure.sentence import TaggerName
from vlparse_core.syntax.tagger import Tagger, shipped_tagger

# Each floor lies just under the measured figure, and above the untrained model's. The comments give those two.
DEV_TREES = {"flickr/dev.conllu": 94.0, "coco_trees/dev.conllx": 92.2}  # DDA: 94.1 and 92.4. Untrained: 93.9 on Flickr.
# On Flickr: DDA, an object's and a verb's prepositions, the least sure tenth, and the most calibration error.
WORDS_ALONE = {
    "default": (94.0, 43, 93, 62, 1.5),  # 94.1, 45.8, 93.5, 63.6, 1.25. Untrained: 93.9, 39.6, 92.7, 65.1, 1.09.
    "supervised": (96.8, 66, 91, 75, 1.5),  # 97.0, 70.8, 91.6, 77.5, 1.14.
}
METRICS = ("dda", "object", "attribute", "relationship", "first", "second")
# These leave two or three points for the detector, which runs in bfloat16 on some processors.
FLOORS = {
    "default": (94.2, 76.5, 87, 62, 65.5, 57.5),  # 94.5, 78.2, 89.3, 64.6, 68.1, 59.9.
    "label-free": (94.2, 60, 60, 40, 44, 37),  # 94.4, 62.1, 63.1, 42.9, 46.5, 39.7. Untrained boxes: 24, 20, 5, 8, 4.
    "induced": (74, 55, 58, 24, 31, 25),  # 74.4, 57.6, 61.0, 26.6, 33.7, 27.6.
}
INSTANCES = {"default": 67, "label-free": 37, "induced": 16}  # F1: 70.9, 40.7 and 18.8.
# The default parser's own graphs. The floors are of the tuples' F1 and of what is tied to what,
# which measure 85.8 and 92.8 on FACTUAL, and 42.9 and 53.5 on the paragraphs.
TEXT_GRAPHS = {"factual/dev.csv": (85, 92), "checks/paragraphs.jsonl": (41, 51.5)}
# Models are tuned against this gold. A change to the rules that moves it makes their figures incomparable.
FROZEN = {"dev": "da7940bc5d480982", "test": "4e266db238a2be45"}


@pytest.fixture(scope="module")
def flickr(data):
    return import_flickr(data / "flickr")


def test_flickr_dev_has_about_the_expected_gold_of_each_order(flickr):
    expected = {"object": 6400, "attribute": 2070, "relationship": 3090}
    expected |= {"first": 2070 + 2 * 3090, "second": 3090}  # Nearly every relationship gives two pairs and a triple.
    rates = evaluate(flickr.gold["dev"], flickr.gold["dev"])
    assert {name: rates[name].count for name in expected} == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("split", FROZEN)
def test_flickr_gold_is_frozen(flickr, split):
    nodes = sorted(
        (parse.id, node.head, node.type.value, node.tokens, node.arguments, [float(x) for x in node.box or ()])
        for parse in flickr.gold[split]
        for node in parse.scene_graph
    )
    assert hashlib.sha256(repr(nodes).encode()).hexdigest()[:16] == FROZEN[split]


@pytest.mark.parametrize("name", DEV_TREES)
def test_the_tagger_reaches_its_floor(data, name):
    tagger, trees = Tagger.load(), read_parses(data / name)
    tags = tagger.tag_all([tree.tokens for tree in trees])
    right = [np.equal(own, tree.tags) for own, tree in zip(tags, trees, strict=True)]
    assert np.concatenate(right).mean() >= 0.965


@pytest.mark.parametrize("name", DEV_TREES)
def test_trees_from_tokens_alone_reach_their_floor(data, name, tmp_path, vlparse):
    assert vlparse("parse", "--input", data / name, "--output", tmp_path / "parses.jsonl")[0] == 0
    _, output, _ = vlparse("evaluate", "--gold", data / name, "--pred", tmp_path / "parses.jsonl", "--json")
    assert json.loads(output)["dda"] >= DEV_TREES[name]


@pytest.mark.parametrize("name", TEXT_GRAPHS)
def test_scene_graphs_from_words_alone_reach_their_floors(data, name):
    texts, graphs = zip(*factual.read_texts(data / name), strict=True)
    parses = factual.checkpoint_parses(texts)
    assert [parse for parse in parses if isinstance(parse, Failure)] == []
    scores = factual.score(parses, graphs)
    assert scores.tuple_f1 >= TEXT_GRAPHS[name][0]
    assert scores.tied_f1 >= TEXT_GRAPHS[name][1]
    for parse in parses:
        sentence_of = {t: span for span in parse.sentence_spans for t in range(span[0], span[1] + 1)}
        sentences = {node.id: {sentence_of[token] for token in node.tokens} for node in parse.scene_graph}
        assert all(sentence_of[node.head] in sentences[end] for node in parse.scene_graph for end in node.arguments)


@pytest.mark.parametrize("name", WORDS_ALONE)
def test_attachments_and_calibration_reach_their_floors(data, name):
    figures = tree_figures(data / "flickr/dev.conllu", Parser.load(name, "cpu", exact=True))
    rates = [figures.rates[key].percent for key in ("dda", "noun_after_object", "verb_after_object")]
    *floors, most_error = WORDS_ALONE[name]
    assert np.less_equal(floors, [*rates, figures.calibration.least_sure_share]).all(), figures.cells()
    assert figures.calibration.error <= most_error


def test_the_caption_tagger_reaches_its_floor(data):
    trees = read_parses(data / "flickr/dev.conllu")
    tags = shipped_tagger(TaggerName.CAPTIONS).tag_all([tree.tokens for tree in trees])
    right = [np.equal(own, tree.tags) for own, tree in zip(tags, trees, strict=True)]
    assert np.concatenate(right).mean() >= 0.99  # It has 99.2%, and the general tagger that it starts from 97.7%.


def test_the_shipped_models_reach_their_floors_of_grounding(flickr, detector, tmp_path):
    assert {split: len(pairs) for split, pairs in flickr.pairs.items()} == {"train": 30455, "dev": 2500, "test": 2500}
    golds = flickr.gold["dev"][:200]
    pairs = [Pair(gold.id, tokens=gold.tokens, image=gold.image) for gold in golds]
    source = Source(pairs, None, tmp_path / "features")
    for name, floors in FLOORS.items():
        parses = list(parse_source(Parser.load(name, device="cpu"), source, score=False))
        assert [parse for parse in parses if isinstance(parse, Failure)] == []
        rates = evaluate(golds, parses)
        assert rates["object"].count > 450
        for metric, floor in zip(METRICS, floors, strict=True):
            assert rates[metric].percent >= floor, (name, metric)
        assert rates["instances_f1"].percent >= INSTANCES[name]


@pytest.fixture
def checks(data, detector, parser, tmp_path_factory):
    return partial(Checks, parser, data, tmp_path_factory.getbasetemp() / "checks", "dev")


def test_the_photo_gives_a_garment_to_its_wearer(checks):
    figures = checks(photos=12).attachments()
    assert (figures["With photos"].percent >= 85, figures["With no photo"].percent) == (True, 50)  # 89.3.


def test_only_the_true_picture_settles_an_ambiguous_caption_of_shapes(checks):
    figures = checks(photos=10).shapes()
    assert figures["With true photos"].percent >= 92  # 96.
    assert figures["With shuffled photos"].percent <= 65  # 46.


def test_support_tells_present_things_from_absent_ones(checks):
    assert checks(photos=16).presence()["Accuracy at a support of 0.5"].percent >= 88  # 91.0, and half by chance.


def test_left_and_right_find_their_boxes(checks):
    (figure,) = checks(photos=8).sides().values()
    assert figure.percent >= 81  # 87.5. One box for both sides gets half at most.


def test_the_score_prefers_the_true_caption_more_often_than_the_cosine_does(checks, siglip):
    figures = checks(photos=8).contrasts()["All"]
    assert (figures.score.percent >= 91, figures.gain.percent >= 5) == (True, True)  # 94.6, and 8.9 above the cosine.
