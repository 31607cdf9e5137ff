"""The gold is checked against the pixels and the words, and not against the code that wrote it."""

import json
from itertools import combinations

import numpy as np
import pytest

from vlparse_core import VlparseError
from vlparse_core.datasets.shapes.corpus import write_corpus
from vlparse_core.datasets.shapes.picture import COLOURS
from vlparse_core.formats.photo import read_photo
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, NodeType, Pair
from vlparse_core.structure.tree import check_tree


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus") / "shapes"
    write_corpus(folder, photos=100, seed=3)
    return Dataset.open(folder)


@pytest.fixture(scope="module")
def gold(corpus):
    return corpus.gold("train")


def painted(pixels, colour):
    """The box of the pixels that have this colour."""
    rows, columns = np.nonzero((pixels == COLOURS[colour]).all(-1))
    return Box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def holds(label, one, other):
    """Whether a relationship's words are true of two boxes. Of two shapes that meet, the smaller is in front."""
    within, meet = one.overlap(other) == one.area, 0 < one.overlap(other) < min(one.area, other.area)
    meanings = {
        "above": one.y2 <= other.y1,
        "below under": one.y1 >= other.y2,
        "left": one.x2 <= other.x1,
        "right": one.x1 >= other.x2,
        "beside next": not one.overlap(other) and one.y1 < other.y2 and other.y1 < one.y2,
        "inside surrounded": within,
        "surrounds surrounding contains containing": one.overlap(other) == other.area,
        "front overlaps overlapping": meet and one.area < other.area,
        "behind overlapped": meet and one.area > other.area,
    }
    (truth,) = [truth for words, truth in meanings.items() if set(words.split()) & set(label.split())]
    return truth


def test_every_shapes_box_is_where_its_colour_was_painted(corpus):
    for scene in corpus.scenes("dev"):
        pixels = read_photo(scene.image)
        for shape in scene.objects:
            assert painted(pixels, shape.attributes[1]).iou(shape.box) > 0.9


def test_every_colour_word_is_aligned_to_that_colour(corpus):
    colours = [
        (one, token) for one in corpus.gold("dev") for token, word in enumerate(one.tokens, 1) if word in COLOURS
    ]
    assert len(colours) > 100
    for parse, token in colours:
        alignment = parse.alignment(token)
        assert alignment.type == NodeType.ATTRIBUTE
        assert painted(read_photo(parse.image), parse.tokens[token - 1]).iou(alignment.boxes[0]) > 0.9


def test_every_relationship_is_true_of_its_boxes_in_order(gold):
    said = [(n.label, *p.alignment(n.head).boxes) for p in gold for n in p.scene_graph if n.type == "relationship"]
    assert len({label for label, *_ in said}) > 40
    assert [fact for fact in said if not holds(*fact)] == []


def test_a_phrase_fits_its_own_shapes_alone(corpus, gold):
    scenes = {scene.image: scene for scene in corpus.scenes("train")}
    for parse in (parse for parse in gold if "that" not in parse.tokens):  # There the clause picks the shape out.
        for phrase in parse.boxed_phrases:
            words = {parse.lemmas[token - 1] for token in phrase.tokens} - {"a", "an", "the", "two"}
            fitting = {one.box for one in scenes[parse.image].objects if words <= {one.label, *one.attributes}}
            assert fitting == set(phrase.boxes)


def test_trees_are_projective_with_one_root_and_join_all_three_orders(gold):
    for parse in gold:
        check_tree(parse.heads)
        arcs = [sorted(arc) for arc in enumerate(parse.heads, 1)]
        assert parse.heads.count(0) == 1
        assert not any(a < c < b < d for (a, b), (c, d) in combinations(sorted(arcs), 2))
    assert sum(len(parse.first_order) for parse in gold) > sum(len(parse.second_order) for parse in gold) > 250


def test_captions_vary_and_no_photo_is_in_two_splits(corpus, gold):
    assert len({parse.tags for parse in gold}) > 150
    photos = [{pair.image for pair in corpus.pairs(split)} for split in ("train", "dev", "test")]
    assert ([len(own) for own in photos], len(set.union(*photos))) == ([60, 20, 20], 100)


def test_the_seed_fixes_the_corpus_and_a_larger_one_begins_with_the_smaller(corpus, tmp_path):
    def beginning(dataset):
        return [(pair.tokens, read_photo(pair.image).tobytes()) for pair in dataset.pairs("dev", photos=1)]

    for seed in (3, 4):
        write_corpus(tmp_path / "small", photos=5, seed=seed)
        assert (beginning(Dataset.open(tmp_path / "small")) == beginning(corpus)) == (seed == 3)


def test_a_real_dataset_is_not_drawn_over(tmp_path):
    write_dataset(tmp_path / "real", Contents({"dev": [Pair("a", tokens=("dogs",), image="a.jpg")]}))
    with pytest.raises(VlparseError, match="would be lost"):
        write_corpus(tmp_path / "real", photos=5, seed=0)
    assert Dataset.open(tmp_path / "real").splits == ("dev",)


@pytest.mark.parametrize("photos", [4, 10_001])
def test_a_size_past_the_limits_is_refused(tmp_path, vlparse, photos):
    status, _, errors = vlparse("data", "shapes", "--output", tmp_path / "shapes", "--photos", photos)
    assert (status, "from 5 to 10,000" in errors, (tmp_path / "shapes").exists()) == (1, True, False)


def test_runs_and_figures_on_the_corpus_say_that_it_is_synthetic(detector, tmp_path, vlparse, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert vlparse("data", "shapes", "--output", "shapes", "--photos", 5)[0] == 0
    assert vlparse("predict", "shapes", "--output", "run", "--note", "Mine.", "--candidates", 10)[0] == 0
    assert Run.open(tmp_path / "run").note.startswith("Mine. Synthetic")
    _, output, errors = vlparse("evaluate", "--pred", "run", "--phrases", "--json")
    assert (json.loads(output)["phrases"]["candidates"], "Synthetic" in errors) == (10, True)
    assert "Synthetic" in vlparse("evaluate", "--gold", "shapes/gold/dev.jsonl", "--pred", "shapes/gold/dev.jsonl")[1]
