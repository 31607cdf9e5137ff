"""Files in each format. A strategy gives a file's content, and what must be read from it."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from vlparse_core.formats.brackets import to_brackets
from vlparse_core.formats.flickr import Phrase
from vlparse_core.formats.paper_tsv import IndexedCandidate
from vlparse_core.structure import (
    Alignment,
    Box,
    BoxedPhrase,
    Bracket,
    JointParse,
    Node,
    NodeType,
    Pair,
    Rewrite,
    Scene,
    SceneObject,
    SceneRelationship,
)
from vlparse_core.structure.constituent import Constituent


def some(values, least=1, **rules):
    return st.lists(values, min_size=least, max_size=3, **rules)


TEXTS = st.text(max_size=4) | st.sampled_from(["_", "#", "a  b", "a=b|c", "NOUN", "e\u0301", "\u2028", "# sent_id = x"])
EDGES = st.lists(st.floats(-1e20, 1e20), min_size=4, max_size=4).map(lambda edges: Box(*sorted(edges)))
ALIGNMENTS = st.builds(
    Alignment, st.sampled_from([None, *NodeType]), st.just(()) | st.tuples(EDGES, EDGES), st.floats(0, 1)
)
WORDS = st.text("abé犬7", min_size=1, max_size=3)
SENTENCES = some(WORDS | st.sampled_from(["a,", "b;", "é|a", "7'", 'a"']), 2).map(" ".join)
BOXES = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), *[st.integers(2, 40)] * 4)
IDS = st.integers(1, 99)
SPELLINGS = st.sampled_from([int, str, float])  # Of an id in JSON.


@st.composite
def parses(draw):
    length = draw(st.integers(1, 3))

    def column(values):
        return st.tuples(*[values] * length)

    rewrites = st.builds(Rewrite, st.none(), st.just(1), TEXTS)
    graph = Node(1, NodeType.OBJECT, "a", (1,), 1, Box(0, 0, 1, 1)), Node("b", NodeType.ATTRIBUTE, "b", (1,), 1, of=1)
    return JointParse(
        id=draw(st.none() | st.integers(0, 9) | TEXTS),
        image=draw(st.none() | TEXTS),
        tokens=draw(column(TEXTS)),
        heads=draw(column(st.none() | st.integers(0, length))),
        alignments=draw(st.none() | column(st.none() | ALIGNMENTS)),
        candidates=draw(st.none() | column(st.tuples(ALIGNMENTS))),
        rewriting=draw(st.none() | column(rewrites)),
        scene_graph=draw(st.sampled_from([graph, ()])),
        boxed_phrases=draw(st.none() | st.just((BoxedPhrase((1,), 1, (Box(0, 0, 1, 1),), ("people",)),))),
        brackets=draw(
            st.none()
            | st.lists(st.builds(Bracket, st.just(1), st.just(length), st.none() | TEXTS), max_size=2).map(tuple)
        ),
        **{name: draw(st.none() | column(st.none() | TEXTS)) for name in ("tags", "relations", "lemmas")},
    )


@st.composite
def scenes(draw, image=WORDS):
    names = draw(some(IDS.map(str), unique=True))
    objects = [SceneObject(name, draw(WORDS), draw(BOXES), (draw(WORDS),)) for name in names]
    return Scene(draw(image), tuple(objects), (SceneRelationship(names[0], draw(WORDS), names[-1]),))


PAIRS = st.builds(
    Pair, st.none() | IDS | TEXTS, st.none() | TEXTS, some(TEXTS).map(tuple), boxes=st.none() | some(EDGES).map(tuple)
)
_TAGGED = st.tuples(st.sampled_from(["NN", "PRP$", "-LRB-"]), st.just(()), WORDS | st.sampled_from("()\\"))
_LEAVES = _TAGGED.map(Constituent._make)


def _phrases(children):
    return st.builds(Constituent, st.sampled_from(["S", "NP"]), some(children).map(tuple), st.just(""))


TREES = _phrases(_LEAVES | _phrases(_LEAVES))
CAPTIONS = some(st.tuples(WORDS.map("{}.jpg".format), SENTENCES))


def tree_file():
    """Labelled trees, with each one's tokens."""
    return some(TREES).map(lambda trees: (lines(map(to_brackets, trees)), [tree.tokens() for tree in trees]))


def vc_pcfg():
    def file(rows):
        return lines(json.dumps([row, [[0, 0]], ["NP"], [[0, len(row) - 1]]]) for row in rows), list(map(tuple, rows))

    return some(some(WORDS)).map(file)


def graph_table():
    def file(words):
        return lines(["caption,scene_graph", *(f'{one},"( {one} , is , red )"' for one in words)]), [
            (one,) for one in words
        ]

    return some(WORDS).map(file)


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def json_lines(*records):
    return lines(map(json.dumps, records))


def table(rows, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(rows)
    return saved.getvalue()


def xywh(box):
    return {"x": box.x1, "y": box.y1, "w": box.width, "h": box.height}


@st.composite
def bracketed(draw):
    trees = draw(some(TREES))
    return lines(map(to_brackets, trees)).replace(" (", draw(st.sampled_from([" (", "\n  ("]))), trees


def tagged():
    return bracketed().map(lambda made: (made[0], [[(one.word, one.label) for one in t.leaves()] for t in made[1]]))


@st.composite
def caption_table(draw):
    captions = draw(CAPTIONS)
    return table([("image", "caption"), *captions], draw(st.sampled_from(",;\t|"))), captions


@st.composite
def caption_json(draw, as_lines):
    captions = draw(CAPTIONS)
    records = [{"id": number, "image": photo, "caption": text} for number, (photo, text) in enumerate(captions)]
    return json_lines(*records) if as_lines else json_lines(records), captions


@st.composite
def caption_lists(draw):
    photo, texts = draw(WORDS), draw(some(SENTENCES))
    cell = draw(st.sampled_from([texts, np.array(texts), repr(np.array(texts, dtype=object)), list(np.array(texts))]))
    return table([("image", "caption"), (photo, cell)], ","), [(photo, text) for text in texts]


@st.composite
def kaggle_results(draw):
    captions = draw(some(st.tuples(WORDS.map("{}.jpg".format), some(WORDS).map(" ".join))))
    rows = [f"{photo}| {n}{draw(st.sampled_from(['| ', '   ']))}{text}" for n, (photo, text) in enumerate(captions)]
    return lines(["image_name| comment_number| comment", *rows]), captions


@st.composite
def karpathy(draw):
    photo, split, texts = draw(WORDS), draw(st.sampled_from(["val", "restval"])), draw(some(SENTENCES))
    image = {"filename": photo, "split": split, "sentences": [{"raw": text, "tokens": ["x"]} for text in texts]}
    image |= draw(st.sampled_from([{}, {"cocoid": 7}, {"cocoid": "7"}]))
    return json_lines({"images": [image], "dataset": "coco"}), [(photo, text, split) for text in texts]


def sidecar():
    return some(SENTENCES).map(lambda texts: (lines(texts), texts))


@st.composite
def descriptions(draw):
    rows = draw(some(st.tuples(IDS.map("v{}".format), SENTENCES), 2))
    header = draw(st.sampled_from([[("grounding", "sentence")], []]))
    return table(header + rows, draw(st.sampled_from(",;\t")) if header else "\t"), rows


@st.composite
def description_list(draw):
    wordy = TREES.map(lambda tree: tree._replace(children=(*tree.children, Constituent("NN", word="dog"))))
    sources = draw(some(some(WORDS).map(" ".join) | wordy))
    return lines(["Sentence", *(one if isinstance(one, str) else to_brackets(one) for one in sources)]), sources


@st.composite
def coco(draw):
    photo, text, label, box = draw(IDS), draw(SENTENCES), draw(WORDS), draw(BOXES)
    record = {
        "images": [{"id": draw(SPELLINGS)(photo), "file_name": "a.jpg", "width": 99, "height": 99}],
        "categories": [{"id": draw(SPELLINGS)(1), "name": label}],
        "annotations": [
            {"image_id": draw(SPELLINGS)(photo), "caption": text},
            {"image_id": photo, "id": 5, "category_id": draw(SPELLINGS)(1), "bbox": list(xywh(box).values())},
        ],
    }
    return json_lines(record), [(str(photo), text, Scene("a.jpg", (SceneObject("5", label, box),)))]


@st.composite
def gqa(draw):
    scene = draw(scenes(IDS.map(str)))
    objects = {one.id: xywh(one.box) | {"name": one.label, "attributes": one.attributes} for one in scene.objects}
    (link,) = scene.relationships
    objects[link.subject]["relations"] = [{"name": link.label, "object": draw(SPELLINGS)(link.object)}]
    return json_lines({scene.image: {"width": 99, "height": 99, "objects": objects}}), [scene]


@st.composite
def genome(draw):
    scene, spelt = draw(scenes(IDS.map(str))), draw(SPELLINGS)
    (link,) = scene.relationships
    record = {
        "image_id": spelt(scene.image),
        "objects": [
            xywh(one.box) | {"object_id": int(one.id), "names": [one.label], "attributes": one.attributes}
            for one in scene.objects
        ],
        "relationships": [{"predicate": link.label, "subject_id": spelt(link.subject), "object_id": link.object}],
    }
    return json_lines([record]), [scene]


@st.composite
def genome_image_data(draw):
    photo, other, width = draw(IDS), draw(IDS), draw(IDS)
    record = {"image_id": draw(SPELLINGS)(photo), "coco_id": draw(SPELLINGS)(other), "width": width, "height": 9}
    return json_lines([record]), [(str(photo), str(other), (width, 9))]


@st.composite
def genome_regions(draw):
    photo, texts = draw(IDS), draw(some(SENTENCES))
    record = {"id": draw(SPELLINGS)(photo), "regions": [{"phrase": text} for text in texts]}
    return json_lines([record]), [(str(photo), text) for text in texts]


@st.composite
def flickr_split(draw):
    photos = draw(some(WORDS))
    return lines(photo + draw(st.sampled_from(["", ".jpg"])) for photo in photos), photos


@st.composite
def flickr_tokens(draw):
    captions = draw(some(st.tuples(WORDS, IDS, SENTENCES)))
    return lines("{}.jpg#{}\t{}".format(*caption) for caption in captions), captions


@st.composite
def flickr_sentences(draw):
    before, inside, entity = draw(some(WORDS, 0)), draw(some(WORDS)), str(draw(IDS))
    phrase = Phrase(entity, range(len(before) + 1, len(before) + len(inside) + 1), ("people", "other"))
    line = f"{' '.join(before)} [/EN#{entity}/people/other {' '.join(inside)}] ."
    return lines([line] * 2), dict.fromkeys((0, 1), ((*before, *inside, "."), [phrase]))


@st.composite
def flickr_boxes(draw):
    entity, boxes = str(draw(IDS)), draw(some(BOXES))
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    things = [
        f"<object><name>{entity}</name><bndbox>{corners.format(x1 + 1, y1 + 1, x2, y2)}</bndbox></object>"
        for x1, y1, x2, y2 in boxes
    ]
    return lines(['<?xml version="1.0" encoding="utf-8"?>', "<annotation>", *things, "</annotation>"]), {entity: boxes}


@st.composite
def glove(draw):
    numbers = st.floats(-9, 9, width=32)
    vectors = draw(st.dictionaries(WORDS, st.lists(numbers, min_size=2, max_size=2), min_size=1, max_size=3))
    return lines(f"{word} {x} {y}" for word, (x, y) in vectors.items()), vectors


@st.composite
def regions(draw):
    boxes, saved = draw(some(BOXES)), io.BytesIO()
    features, confidence = [[draw(IDS), 1] for _ in boxes], [-draw(IDS) for _ in boxes]
    draw(st.sampled_from([np.savez, np.savez_compressed]))(saved, boxes=boxes, features=features, confidence=confidence)
    return saved.getvalue(), [list(map(list, boxes)), features, confidence]


@st.composite
def paper_tsv(draw):
    tokens, one, other = tuple(draw(some(WORDS))), draw(IDS), draw(IDS)
    tree = JointParse(id=draw(WORDS), tokens=tokens, tags=("NN",) * len(tokens), heads=tuple(range(len(tokens))))
    rows = [f"{n}\t{token}\tNN\t{n - 1}\tobj {one}|rel {one}-{other}" for n, token in enumerate(tokens, 1)]
    picks = IndexedCandidate(NodeType.OBJECT, (one,)), IndexedCandidate(NodeType.RELATIONSHIP, (one, other))
    return lines([f"# sent_id = {tree.id}", *rows, ""] * 2), [(tree, (picks,) * len(tokens))] * 2


@st.composite
def grounded_spans(draw):
    tokens, box, photo = draw(some(WORDS)), draw(BOXES), draw(IDS)
    where = draw(st.sampled_from([{"token_range": [1, 1]}, {"char_range": [0, len(tokens[0])]}, {"phrase": tokens[0]}]))
    record = {"image_id": draw(SPELLINGS)(photo), "tokens": tokens, "width": 99, "height": 99}
    record["spans"] = [where | {"boxes": [box], "scores": [0.5]}]
    return json_lines(record), [(str(photo), tuple(tokens), [(range(1, 2), ((box, 0.5),))])]


@st.composite
def proposals(draw):
    boxes = tuple(draw(some(BOXES)))
    return json_lines({"image": "a.jpg", "boxes": []}, {"image": draw(SPELLINGS)(7), "boxes": boxes}), boxes


@st.composite
def vlparse_json(draw):
    """An attribute and its object, on a photo of 100 by 100, so that percentages are pixels."""
    attribute, noun, box = draw(WORDS), draw(WORDS), draw(BOXES)
    text = f"{attribute} {noun}"
    span = {"label": "object", "start": len(attribute) + 1, "end": len(text), "text": noun}
    span |= {"attribute_start": 0, "attribute_end": len(attribute), "attribute_text": attribute}
    record = {
        "image": {"width": 100, "height": 100},
        "box": {"1": dict(zip(("x", "y", "width", "height"), xywh(box).values(), strict=True), label=noun)},
        "relationship": {"1": {"from": draw(SPELLINGS)(1), "to": 1, "label": "on"}},
        "sentence": {"s": {"text": text, "pos": ["JJ", "NN"], "dephead": [2, 0]}},
    }
    record["sentence"]["s"]["span"] = {"1": span | {"of": None, "alignment": [draw(st.sampled_from([1, "1"]))]}}
    bare = JointParse(id="s", tokens=(attribute, noun), tags=("JJ", "NN"), heads=(2, 0))
    return json_lines({"7": record}), [
        replace(
            bare,
            alignments=(Alignment(NodeType.ATTRIBUTE, (box,)), Alignment(NodeType.OBJECT, (box,))),
            scene_graph=(
                Node(1, NodeType.ATTRIBUTE, attribute, (1,), 1, of=2),
                Node(2, NodeType.OBJECT, noun, (2,), 2, box),
            ),
            boxed_phrases=(BoxedPhrase((2,), 2, (box,)),),
        )
    ]
