"""`vlparse.json`, in and out."""

import copy
import json
import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from vlparse_core import VlparseError
from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.formats.raw import strict_parses
from vlparse_core.formats.vlparse_json import by_photo, each_entry, raw_gold, write_vlparse_json
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType, Scene, SceneObject
from vlparse_core.structure.alignment import head_alignments

OBJECT, ATTRIBUTE, RELATIONSHIP = NodeType
NO_ATTRIBUTE = {"attribute_start": 0, "attribute_end": 0, "attribute_text": ""}
# The `dog_parse` fixture on a photo of 200 by 100, worked out from the schema.
DOG = {
    "image": {"coco_id": 42, "vg_id": None, "height": 100, "width": 200},
    "box": {
        "b1": {"x": 5, "y": 10, "width": 20, "height": 40, "label": "puppy", "attribute": "brown;small"},
        "b2": {"x": 0, "y": 40, "width": 50, "height": 60, "label": "lawn", "attribute": ""},
        "b3": {"x": 60, "y": 0, "width": 40, "height": 25, "label": "sky", "attribute": "blue"},
    },
    "relationship": {"1": {"from": "b3", "to": "b2", "label": "over"}, "2": {"from": "b1", "to": "b2", "label": "on"}},
    "sentence": {
        "dog": {
            "text": "A brown dog sits on grass .",
            "pos": ["DT", "JJ", "NN", "VBZ", "IN", "NN", "."],
            "dephead": [3, 3, 4, 0, 4, 5, 4],
            "span": {
                "2": {"label": "object", "start": 8, "end": 11, "text": "dog", "of": None, "alignment": ["b1"]}
                | {"attribute_start": 2, "attribute_end": 7, "attribute_text": "brown"},
                "3": {"label": "relationship", "start": 12, "end": 19, "text": "sits on"}
                | {"of": ["2", "4"], "alignment": ["2"]},
                "4": {"label": "object", "start": 20, "end": 25, "text": "grass", "of": None, "alignment": ["b2"]}
                | NO_ATTRIBUTE,
            },
        }
    },
}


def read_vlparse_parses(path):
    return list(strict_parses(raw_gold(path)))


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photos") / "000000000042.jpg"
    Image.new("RGB", (200, 100)).save(path)
    return path


@pytest.fixture
def read(tmp_path):
    """Reads the worked example, after changes that are named by their dotted place in it."""

    def run(changes):
        entry = copy.deepcopy(DOG)
        for place, value in changes.items():
            *parents, last = place.replace("span.", "sentence.dog.span.").split(".")
            target = entry
            for parent in parents:
                target = target[parent]
            target[last] = value
        (tmp_path / "vlparse.json").write_text(json.dumps({"42": entry}))
        return read_vlparse_parses(tmp_path / "vlparse.json")

    return run


def offsets(dog, brown, sits_on, grass):
    places = ("span.2.", "span.2.attribute_", "span.3.", "span.4.")
    pairs = zip(places, (dog, brown, sits_on, grass), strict=True)
    return {place + end: value for place, ends in pairs for end, value in zip(("start", "end"), ends, strict=True)}


def graph(parse):
    """The nodes, with each id replaced by what it names."""
    shape = {node.id: (node.type, node.label, node.tokens, node.head, node.box) for node in parse.scene_graph}
    return Counter((shape[node.id], *map(shape.get, node.arguments)) for node in parse.scene_graph)


def round_trip(parse, photo):
    path = photo.with_name("out.json")
    messages = write_vlparse_json(path, [replace(parse, image=str(photo))])
    (back,) = read_vlparse_parses(path)
    return back, messages


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"sentence.dog.pos": "DT JJ NN VBZ IN NN .", "sentence.dog.dephead": "3 3 4 0 4 5 4"},
        {"sentence.dog.dephead": [2, 2, 3, -1, 3, 4, 3]},
        {"sentence.dog.text": "A brown dog sits on grass."},
        {"span.3.of": None, "span.3.alignment": 2, "span.4.alignment": "b2", "span.4.label": "Object"},
        {"span.2.start": 2, "span.2.text": "brown dog"},
        offsets((8, 10), (2, 6), (12, 18), (20, 24)),
        offsets((2, 3), (1, 2), (3, 5), (5, 6)),
        offsets((2, 2), (1, 1), (3, 4), (5, 5)),
        offsets((3, 3), (2, 2), (4, 5), (6, 6)),
    ],
)
def test_each_reading_of_the_schema_gives_the_worked_example(read, dog_parse, changes):
    (gold,) = read(changes)
    assert (gold.id, gold.tokens, gold.tags, gold.heads) == ("dog", dog_parse.tokens, dog_parse.tags, dog_parse.heads)
    assert gold.scene_graph == dog_parse.scene_graph
    assert gold.alignments == tuple(replace(one, score=None) if one.type else None for one in dog_parse.alignments)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"span.2.start": 9}, "sentence dog: The offsets do not fit .* 9 to 11 for 'dog'"),
        ({"span.2.alignment": ["b9"]}, "Span 2: `alignment` holds 'b9', which is the id of no box"),
        ({"span.3.alignment": ["b1", "b2"]}, "Span 3: .* no relationship"),
        ({"span.3.of": "2"}, "Span 3: `of` must name"),
        ({"span.3.of": None, "span.4.of": "2"}, "Span 4: `of` must name"),
        ({"span.4.of": "4", "span.4.alignment": []}, "`of` must name"),
        ({"span.2.attribute_text": ""}, "Span 2: .* no `attribute_text`"),
        ({"span.2.label": "attribute"}, "`span.2.label`"),
        ({"span.2.colour": "red"}, "`span.2.colour`: Extra"),
        ({"sentence.dog.dephead": [3, 3, 4, 0]}, "`text` has 7 tokens, `pos` 7 and `dephead` 4"),
        ({"sentence.dog.dephead": [2, 2, 3, 3, 3, 4, 3]}, "cycle"),
        ({"relationship.1.to": "b9"}, "photo 42: .* names b9"),
        ({"box.b1.width": -1}, "`box.b1.width`"),
        ({"box.b2.width": 200}, "seem to be pixels"),
        ({"box": {"b1": {"x": 0.1, "y": 0.1, "width": 0.5, "height": 0.5, "label": "dog"}}}, "seem to be fractions"),
        (
            {"sentence.dog": {"text": "go go", "pos": "VB VB", "dephead": "0 1", "span": {}}}
            | {"span.1": {"label": "object", "start": 1, "end": 1, "text": "go"}},
            "several ways",
        ),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(read, changes, message):
    with pytest.raises(VlparseError, match=message):
        read(changes)


def test_several_boxes_align_as_their_union_and_are_written_apart(read, photo):
    (gold,) = read({"span.2.alignment": ["b1", "b3"]})
    assert gold.alignment(3).boxes == (Box(10, 0, 200, 50),)
    assert gold.alignment(5).boxes == (Box(10, 10, 50, 50), Box(0, 40, 100, 100))
    back, messages = round_trip(gold, photo)
    assert (back, messages) == (gold, [])


def test_a_relationship_whose_subject_is_not_named_is_aligned_but_no_node(read):
    (gold,) = read({"span.3.of": None, "span.3.alignment": ["1"]})
    assert [node.label for node in gold.scene_graph] == ["brown", "dog", "grass"]
    assert gold.alignment(5).boxes == (Box(120, 0, 200, 25), Box(0, 40, 100, 100))


def test_sentence_ids_that_photos_share_gain_the_photo(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"1": DOG, "2": DOG}))
    assert [gold.id for gold in read_vlparse_parses(tmp_path / "a.json")] == ["1#dog", "2#dog"]


def test_a_file_comes_back_as_it_was(read, tmp_path, photo):
    (gold,) = read({})
    (entry,) = each_entry(tmp_path / "vlparse.json", [])
    scene = entry.scene(str(photo), entry.photo.size)
    assert write_vlparse_json(tmp_path / "out.json", [replace(gold, image=str(photo))], [scene]) == []
    assert json.loads((tmp_path / "out.json").read_text()) == {"42": DOG}


def test_broken_nodes_several_attributes_and_odd_heads_come_back(photo):
    man, hat = Box(1.5, 2, 33.3, 77), Box(7, 2, 21, 13.125)
    nodes = (
        Node(2, ATTRIBUTE, "tall", (2,), 2, of=5),
        Node(4, ATTRIBUTE, "very old", (3, 4), 4, of=5),
        Node(5, OBJECT, "a man", (1, 5), 5, man),
        Node(6, RELATIONSHIP, "puts on", (6, 12), 6, subject=5, object=11),
        Node(7, ATTRIBUTE, "black white", (7, 9), 7, of=11),
        Node(11, OBJECT, "top hat", (10, 11), 11, hat),
    )
    gold = JointParse(
        id="hat",
        tokens=("A", "tall", "very", "old", "man", "puts", "black", "and", "white", "top", "hat", "on"),
        tags=("DT", "JJ", "RB", "JJ", "NN", "VBZ", "JJ", "CC", "JJ", "NN", "NN", "IN"),
        heads=(5, 5, 4, 5, 6, 0, 11, 7, 7, 11, 6, 6),
        scene_graph=nodes,
        alignments=head_alignments(nodes, 12),
    )
    back, messages = round_trip(gold, photo)
    assert (replace(back, boxed_phrases=None), messages) == (gold, [])


@st.composite
def golds(draw):
    tokens = tuple(draw(st.lists(st.sampled_from(["a", "Dog", "on", "é", "'s", ",", "🐕"]), min_size=1, max_size=9)))
    order = draw(st.permutations(range(1, len(tokens) + 1)))
    heads = {
        token: draw(st.sampled_from([*order[:index], None] if index else [0])) for index, token in enumerate(order)
    }
    corner, side = st.integers(0, 400).map(lambda n: n / 8), st.integers(16, 400).map(lambda n: n / 8)
    box = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), corner, corner, side, side)
    nodes = []
    for kind in [OBJECT, *draw(st.lists(st.sampled_from(NodeType), max_size=7))]:
        own = tuple(sorted(draw(st.sets(st.sampled_from(order), min_size=1, max_size=4))))
        thing = st.sampled_from([node.id for node in nodes if node.type == OBJECT] or [None])
        fields = {OBJECT: {"box": box | st.none()}, ATTRIBUTE: {"of": thing}}.get(kind)
        drawn = {name: draw(values) for name, values in (fields or {"subject": thing, "object": thing}).items()}
        label = " ".join(tokens[token - 1].lower() for token in own)
        nodes.append(Node(len(nodes), kind, label, own, draw(st.sampled_from(own)), **drawn))
    nodes = draw(st.permutations(nodes))
    return JointParse(
        id="drawn",
        tokens=tokens,
        tags=tuple(draw(st.sampled_from(["NN", "IN", "JJ", "VBZ"])) for _ in tokens),
        heads=tuple(heads[token] for token in sorted(heads)),
        scene_graph=tuple(nodes),
        alignments=head_alignments(nodes, len(tokens)),
    )


@settings(max_examples=150)
@given(gold=golds())
def test_any_gold_comes_back(photo, gold):
    back, messages = round_trip(gold, photo)
    assert (back.tokens, back.tags, back.heads) == (gold.tokens, gold.tags, gold.heads)
    assert (graph(back), back.alignments, messages) == (graph(gold), gold.alignments, [])


def test_aligned_words_without_a_graph_keep_their_alignments(dog_parse, photo):
    back, messages = round_trip(replace(dog_parse, scene_graph=()), photo)
    assert [back.alignment(token).boxes for token in range(1, 8)] == [one.boxes for one in dog_parse.alignments]
    assert messages == ["Sentence dog will read back with other nodes."]


def test_what_the_format_cannot_hold_is_listed(dog_parse, photo, tmp_path):
    kept = replace(dog_parse, image=str(photo))
    apart = (None, Alignment(ATTRIBUTE, (Box(0, 0, 9, 9),)), *dog_parse.alignments[2:])
    parses = [
        replace(kept, id="no photo", image=None),
        replace(kept, id="spaced", tokens=("A very", *kept.tokens[1:])),
        replace(kept, id="apart", alignments=apart),
        replace(kept, id="apart"),
        replace(kept, id="cycle", heads=(2, 1, 4, 0, 4, 5, 4)),
        replace(kept, id="lost", image=str(tmp_path / "lost.jpg")),
    ]
    expected = ["no photo has no photo", "other tokens", "other alignments", "same id", "a cycle", "lost.jpg"]
    messages = write_vlparse_json(tmp_path / "out.json", parses)
    assert [part in message for part, message in zip(expected, messages, strict=True)] == [True] * 6
    assert [gold.id for gold in read_vlparse_parses(tmp_path / "out.json")] == ["spaced", "apart"]
    with pytest.raises(VlparseError, match=r"nothing that vlparse\.json can hold"):
        write_vlparse_json(tmp_path / "out.json", parses[:1])


def caption(name, image):
    return JointParse(id=name, image=image, tokens=("Hi",), heads=(0,))


def test_captions_that_lie_apart_join_their_photo_and_its_scene():
    parses = [caption(1, "x/b.jpg"), caption(2, "x/a.jpg"), caption(3, None), caption("4", "x/b.jpg")]
    scene = Scene("x/a.jpg", (SceneObject("1", "dog", Box(0, 0, 5, 5)),))
    assert list(by_photo(iter(parses), iter([Scene("x/unseen.jpg", ()), scene]))) == [
        ("b", Scene("x/b.jpg", ()), [parses[0], parses[3]]),
        ("a", scene, [parses[1]]),
    ]


def test_ids_are_those_that_the_photos_get_when_named_all_at_once():
    chance, names = random.Random(0), ["a.jpg", "a.png", "a.jpg.png", "b.jpg", "\u00e9.jpg", "e\u0301.png", "a", ".a"]
    for _ in range(100):
        images = ["/".join([*chance.choices("xy", k=chance.randrange(3)), chance.choice(names)]) for _ in range(6)]
        groups = by_photo(caption(None, image) for image in images)
        assert {scene.image: name for name, scene, _ in groups} == photo_ids(images)
