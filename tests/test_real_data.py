"""The shipped weights against their floors. These use the dev splits, so that test stays for reporting."""

import json

import numpy as np
import pytest

from vlparse_core import Parser
from vlparse_core.annotation.datasets.flickr import import_flickr
from vlparse_core.evaluation.metrics import evaluate
from vlparse_core.formats.conll import read_conll
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.source import Source
from vlparse_core.structure import Failure, Pair
from vlparse_core.syntax.tagger import Tagger

DEV_TREES = ["flickr/dev.conllu", "coco_trees/dev.conllx"]


@pytest.mark.parametrize("name", DEV_TREES)
def test_the_tagger_reaches_its_floor(data, name):
    tagger, trees = Tagger.load(), read_conll(data / name)
    tags = tagger.tag_all([tree.tokens for tree in trees])
    right = [np.equal(own, tree.tags) for own, tree in zip(tags, trees, strict=True)]
    assert np.concatenate(right).mean() >= 0.965


@pytest.mark.parametrize("name", DEV_TREES)
def test_trees_from_tokens_alone_reach_their_floor(data, name, tmp_path, vlparse):
    assert vlparse("parse", "--input", data / name, "--output", tmp_path / "parses.jsonl")[0] == 0
    _, output, _ = vlparse("evaluate", "--gold", data / name, "--pred", tmp_path / "parses.jsonl", "--json")
    assert json.loads(output)["dda"] >= 86


def test_both_shipped_models_reach_their_floors_of_grounding(data, detector, tmp_path):
    imported = import_flickr(data / "flickr")
    assert {split: len(pairs) for split, pairs in imported.pairs.items()} == {"train": 30455, "dev": 2500, "test": 2500}
    golds = imported.gold["dev"][:200]
    pairs = [Pair(gold.id, tokens=gold.tokens, image=gold.image) for gold in golds]
    source = Source(pairs, None, tmp_path / "features")
    for name, objects, relationships in (("default", 65, 36), ("label-free", 52, 25)):
        parses = list(parse_source(Parser.load(name, device="cpu"), source))
        assert [parse for parse in parses if isinstance(parse, Failure)] == []
        rates = evaluate(list(zip(golds, parses, strict=True)))
        assert rates["object"].count > 450
        assert rates["object"].percent >= objects
        assert rates["relationship"].percent >= relationships
        assert rates["dda"].percent >= 86
