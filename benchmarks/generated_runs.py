"""Runs of any size with the shape of real ones, from made-up captions. They time the product, and measure no parser."""

import os
import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, product
from pathlib import Path

import cv2
import pyarrow as pa
import pyarrow.parquet as pq

from vlparse_core.formats.photo import SAMPLE, SAMPLES, read_photo, resized
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Alignment, Box, BoxedPhrase, Bracket, JointParse, Node, NodeType
from vlparse_core.structure.alignment import head_alignments

CAPTIONS_A_PHOTO, PROPOSALS, CANDIDATES = 5, 50, 5
DISTINCT = 10_000  # Sentences. A larger run repeats them, with ids and photos of its own.
_WIDTH, _HEIGHT = 640, 480
_CATEGORIES = ("people", "clothing", "bodyparts", "animals", "vehicles", "instruments", "scene", "other")
_STEMS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", "bdgklmnrst", ("a", "o", "el", "in", "um"))]
random.Random(0).shuffle(_STEMS)
WORDS = {
    "NN": _STEMS,
    "NNS": [f"{stem}s" for stem in _STEMS[:1500]],
    "JJ": [f"{stem}ish" for stem in _STEMS[:800]],
    "VBG": [f"{stem}ing" for stem in _STEMS[:600]],
    "VBZ": [f"{stem}tes" for stem in _STEMS[:600]],
    "IN": ["in", "on", "with", "of", "at", "near", "by", "under", "over", "behind"],
    "DT": ["a", "the", "an", "some"],
    ".": ["."],
}
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_STEMS) + 1)))


def generate_run(folder: Path, sentences: int, seed: int = 0, brackets: bool = False) -> None:
    """Write a run with gold and with no index. The seed changes the predictions alone.

    With `brackets`, both sides have those beside their trees and boxes, so that the run is the harder one to browse.
    """
    photos = folder.resolve().parent / ".photos"
    draw_photos(photos, -(-sentences // CAPTIONS_A_PHOTO))
    pairs = list(predictions_with_gold(min(sentences, DISTINCT), seed))
    if brackets:
        rng = random.Random(seed)
        pairs = [
            (replace(parse, brackets=tuple(_binary(rng, 1, len(parse.tokens)))), _labelled(gold))
            for parse, gold in pairs
        ]
    draft = folder.with_name(f".{folder.name}")
    write_run(draft, (parse for parse, _ in pairs), (gold for _, gold in pairs), note="Generated, for timing.")
    run = Run.open(draft)
    for table in (run.parse_table, run.gold_table):
        _repeat(table.path, sentences, photos)
    draft.rename(folder)


def draw_photos(folder: Path, count: int) -> None:
    """Make so many photos. Each has its own name, so that no cache knows it, and is a link to one of a few files."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(SAMPLES):
        pixels = resized(read_photo(SAMPLE + name), _WIDTH, _HEIGHT)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    for number in range(len(SAMPLES), count):
        if not (path := folder / f"{number}.jpg").exists():
            try:
                os.link(folder / f"{number % len(SAMPLES)}.jpg", path)
            except OSError:
                shutil.copy(folder / f"{number % len(SAMPLES)}.jpg", path)


def _repeat(path: Path, sentences: int, photos: Path) -> None:
    with pq.ParquetFile(path) as file:
        distinct, a_group = file.read(), file.metadata.row_group(0).num_rows
    places = [divmod(number, CAPTIONS_A_PHOTO) for number in range(sentences)]
    table = pa.concat_tables([distinct] * -(-sentences // len(distinct)))[:sentences]
    for name, values in (
        ("id", [f"{photo}#{caption}" for photo, caption in places]),
        ("image", [f"{photos}/{photo}.jpg" for photo, _ in places]),
    ):
        table = table.set_column(table.column_names.index(name), name, [values])
    pq.write_table(table, path, a_group, compression="zstd", write_statistics=False)


def predictions_with_gold(count: int, seed: int) -> Iterator[tuple[JointParse, JointParse]]:
    world, errors = random.Random(0), random.Random(seed + 1)
    for number in range(count):
        if number % CAPTIONS_A_PHOTO == 0:
            proposals = [_box(world) for _ in range(PROPOSALS)]
        gold = _gold(world, [*proposals[:9], _box(world)])
        yield _prediction(errors, gold, proposals), gold


def _binary(rng: random.Random, first: int, last: int) -> Iterator[Bracket]:
    if first < last:
        yield Bracket(first, last)
        split = rng.randrange(first, last)
        yield from (*_binary(rng, first, split), *_binary(rng, split + 1, last))


def _labelled(gold: JointParse) -> JointParse:
    """The gold with the brackets of its subtrees, each labelled by the tag of its first word."""
    labels = {"DT": "NP", "IN": "PP"}
    brackets = (one._replace(label=labels.get(gold.tag(one.first) or "", "VP")) for one in gold.constituents or ())
    return replace(gold, brackets=tuple(brackets))


def _box(rng: random.Random) -> Box:
    width, height = (side * rng.uniform(0.2, 1) ** 2 for side in (_WIDTH, _HEIGHT))
    x, y = rng.uniform(0, _WIDTH - width), rng.uniform(0, _HEIGHT - height)
    return Box(*(round(edge, 2) for edge in (x, y, x + width, y + height)))


def _gold(rng: random.Random, boxes: list[Box]) -> JointParse:
    """A made-up gold parse: a noun phrase, a verb, and one to four prepositional phrases."""
    rows: list[tuple[str, str, int]] = []
    nodes: list[Node] = []
    phrases: list[BoxedPhrase] = []

    def add(tag: str, head: int) -> int:
        rows.append((rng.choices(WORDS[tag], cum_weights=_ZIPF[: len(WORDS[tag])])[0], tag, head))
        return len(rows)

    def noun_phrase(head: int | None) -> int:
        first, tags = len(rows) + 1, ["DT"] + ["JJ"] * rng.choice((0, 0, 1, 1, 2))
        noun, box = first + len(tags), rng.choice(boxes)
        for tag in tags:
            if (token := add(tag, noun)) > first:
                nodes.append(Node(token, NodeType.ATTRIBUTE, rows[-1][0], (token,), token, of=noun))
        add(rng.choice(("NN", "NN", "NNS")), head or noun + 1)
        nodes.append(Node(noun, NodeType.OBJECT, rows[-1][0], (noun,), noun, box))
        phrases.append(BoxedPhrase(tuple(range(first, noun + 1)), noun, (box,), (rng.choice(_CATEGORIES),)))
        return noun

    subject = noun_phrase(None)
    head = verb = add(rng.choice(("VBG", "VBZ")), 0)
    for _ in range(rng.choice((1, 1, 1, 2, 2, 2, 3, 4))):
        word = add("IN", head)
        noun, owner = noun_phrase(word), subject if head == verb else head
        nodes.append(Node(word, NodeType.RELATIONSHIP, rows[word - 1][0], (word,), word, subject=owner, object=noun))
        head = rng.choice((verb, noun))
    add(".", verb)
    tokens, tags, heads = zip(*rows, strict=True)
    alignments = head_alignments(nodes, len(tokens))
    return JointParse(
        tokens=tokens,
        tags=tags,
        heads=heads,
        alignments=alignments,
        scene_graph=tuple(nodes),
        boxed_phrases=tuple(phrases),
    )


def _prediction(rng: random.Random, gold: JointParse, proposals: list[Box]) -> JointParse:
    """A made-up prediction, in which about a quarter of the heads and a third of the objects are wrong."""
    length, heads, posteriors = len(gold.tokens), [], []
    for token, truth in enumerate(gold.heads, 1):
        rival = rng.choice([head for head in range(length) if head != token])
        head, other = (truth or 0, rival) if rng.random() < 0.75 else (rival, truth or 0)
        row = [round(rng.random() ** 40 / 1000, 8) for _ in range(length + 1)]
        row[other] = round(rng.random() ** 4 / 2, 8)
        row[head] = round(1 - sum(row) + row[head], 8)
        heads.append(head)
        posteriors.append(tuple(row))
    nodes = [
        replace(node, box=rng.choice(proposals))
        if node.box and (node.box not in proposals or rng.random() < 0.25)
        else node
        for node in gold.scene_graph
    ]
    candidates = [tuple(_ranked(rng, one, proposals)) if one else () for one in head_alignments(nodes, length)]
    return replace(
        gold,
        heads=tuple(heads),
        head_posteriors=tuple(posteriors),
        alignments=tuple(ranked[0] if ranked else Alignment(score=0.0) for ranked in candidates),
        scene_graph=tuple(nodes),
        proposals=tuple(proposals),
        candidates=tuple(candidates),
        boxed_phrases=None,
    )


def _ranked(rng: random.Random, best: Alignment, proposals: list[Box]) -> Iterator[Alignment]:
    score, boxes = rng.random(), best.boxes
    for _ in range(CANDIDATES):
        yield Alignment(best.type, boxes, round(score, 6))
        score, boxes = score * (1 - score), tuple(rng.sample(proposals, len(boxes)))
