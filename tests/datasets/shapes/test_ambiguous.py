"""The ambiguous corpus is checked against its pixels and its words, and not against the code that wrote it."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest

from tests.datasets.shapes.test_corpus import painted
from vlparse_core.datasets.shapes.corpus import write_corpus
from vlparse_core.formats.photo import read_photo
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import NodeType
from vlparse_core.structure.tree import check_tree

SPLITS = ("train", "dev", "test")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus") / "ambiguous"
    write_corpus(folder, photos=220, seed=3, ambiguous=True)
    return Dataset.open(folder)


@pytest.fixture(scope="module")
def gold(corpus):
    return [parse for split in SPLITS for parse in corpus.gold(split)]


def nodes(parse, kind):
    return [node for node in parse.scene_graph if node.type == kind]


def reading(parse):
    """The last relationship, the noun that it is said of, the noun that it is not said of, and its object."""
    (first, second, third), (_, last) = nodes(parse, NodeType.OBJECT), nodes(parse, NodeType.RELATIONSHIP)
    assert (last.subject in (first.id, second.id), last.object) == (True, third.id)
    return (last, first, second, third) if last.subject == first.id else (last, second, first, third)


def verdict(label, one, other):
    """True if the words plainly hold of two boxes, False if they plainly do not, and None if people might differ."""
    across, down = max(one.x1, other.x1) - min(one.x2, other.x2), max(one.y1, other.y1) - min(one.y2, other.y2)
    shared = one.overlap(other)
    is_level, is_in_line = -down == min(one.height, other.height), -across == min(one.width, other.width)
    meanings = {
        "above": (one.y2 < other.y1 and across < 0, is_level),
        "below under": (one.y1 > other.y2 and across < 0, is_level),
        "left": (one.x2 < other.x1 and down < 0, is_in_line),
        "right": (one.x1 > other.x2 and down < 0, is_in_line),
        "beside next": (0 < across <= 90 and down < 0, across > 130),
        "inside surrounded": (shared == one.area, not shared),
        "surrounds surrounding contains containing": (shared == other.area, not shared),
        "front overlaps overlapping behind overlapped": (0 < shared < min(one.area, other.area), not shared),
    }
    ((is_true, is_false),) = [both for words, both in meanings.items() if set(words.split()) & set(label.split())]
    return None if is_true == is_false else is_true


@pytest.mark.parametrize("split", SPLITS)
def test_every_caption_comes_as_often_with_each_reading(corpus, split):
    owners, trees = defaultdict(Counter), defaultdict(set)
    for parse in corpus.gold(split):
        owners[parse.tokens][reading(parse)[1].head] += 1
        trees[parse.tokens].add(parse.heads)
    assert len(owners) > 100
    assert all(len(counts) == 2 and len(set(counts.values())) == 1 for counts in owners.values())
    assert {len(own) for own in trees.values()} == {2}


def test_the_gold_reading_is_plainly_true_and_the_other_plainly_false(gold):
    for parse in gold:
        last, owner, rival, landmark = reading(parse)
        first, second, _ = nodes(parse, NodeType.OBJECT)
        assert verdict(nodes(parse, NodeType.RELATIONSHIP)[0].label, first.box, second.box) is True, parse.id
        assert verdict(last.label, owner.box, landmark.box) is True, parse.id
        assert verdict(last.label, rival.box, landmark.box) is False, parse.id


def test_each_noun_names_one_shape_that_is_painted_in_its_box(corpus):
    scenes = {scene.image: scene for scene in corpus.scenes("test")}
    for parse in corpus.gold("test")[::5]:
        pixels = read_photo(parse.image)
        for noun in nodes(parse, NodeType.OBJECT):
            (shape,) = [shape for shape in scenes[parse.image].objects if shape.label == noun.label]
            assert {one.label for one in parse.scene_graph if one.of == noun.id} <= set(shape.attributes)
            assert painted(pixels, shape.attributes[1]).iou(noun.box) > 0.75  # Another may hide its edge.


def test_the_shape_that_is_said_to_be_in_front_hides_the_other(corpus):
    scenes, seen = {scene.image: scene for scene in corpus.scenes("test")}, 0
    for parse in corpus.gold("test")[::2]:
        colours = {shape.box: shape.attributes[1] for shape in scenes[parse.image].objects}
        for node in nodes(parse, NodeType.RELATIONSHIP):
            one, other = parse.alignment(node.head).boxes
            words = set(node.label.split())
            if words & {"front", "overlaps", "overlapping", "behind", "overlapped"}:
                front = other if words & {"behind", "overlapped"} else one
                assert painted(read_photo(parse.image), colours[front]).iou(front) > 0.95
                seen += 1
    assert seen > 20


def test_trees_are_projective_and_the_last_phrase_hangs_from_its_owner_or_its_verb(gold):
    constructions = set()
    for parse in gold:
        check_tree(parse.heads)
        arcs = sorted(sorted(arc) for arc in enumerate(parse.heads, 1))
        assert not any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))
        last, owner, rival, _ = reading(parse)
        head = parse.heads[last.tokens[0] - 1]
        assert head == owner.head or (owner.head < head < rival.head and parse.tags[head - 1].startswith("VB"))
        constructions.add((parse.relations[last.tokens[0] - 1], parse.relations[max(owner.head, rival.head) - 1]))
    assert constructions >= {(last, second) for last in ("prep", "acl", "advcl") for second in ("pobj", "dobj")}


@pytest.mark.parametrize("photos", [8, 11, 10_002])
def test_a_size_that_leaves_a_twin_or_a_split_out_is_refused(tmp_path, vlparse, photos):
    status, _, errors = vlparse("data", "shapes", "--ambiguous", "--output", tmp_path / "shapes", "--photos", photos)
    assert (status, "even number from 10" in errors, (tmp_path / "shapes").exists()) == (1, True, False)


def test_the_command_draws_it_over_a_plain_corpus_and_a_larger_one_begins_with_it(corpus, tmp_path, vlparse):
    for variant in ([], ["--ambiguous"]):
        assert vlparse("data", "shapes", *variant, "--output", tmp_path / "it", "--photos", 10, "--seed", 3)[0] == 0
    small = Dataset.open(tmp_path / "it").gold("test")
    assert [(one.tokens, one.heads) for one in small] == [(one.tokens, one.heads) for one in corpus.gold("test")[:10]]
    assert len(list((tmp_path / "it").rglob("*.png"))) == 10
