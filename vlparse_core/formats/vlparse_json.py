"""`vlparse.json`, the annotation file of Lou et al. (2022), in and out.

It groups captions by photo. Those of one photo may lie far apart, so on their way out they wait in a temporary file.
"""

import json
import pickle
import re
import sqlite3
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vlparse_core.errors import SetupError, VlparseError, located, noted
from vlparse_core.formats.json_file import as_row, each_member, valid_rows
from vlparse_core.formats.json_stream import member_texts
from vlparse_core.formats.jsonl import Record, numbered_records
from vlparse_core.formats.photo import Size, photo_size
from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.text import composed, leading_text
from vlparse_core.formats.vlparse_schema import PIXEL_DECIMALS, PhotoRow, SentenceRow, read_sentence
from vlparse_core.formats.vlparse_span_writer import GrowingScene, scored_boxes, write_sentence
from vlparse_core.structure import Failure, JointParse, Node, Scene, SceneObject, SceneRelationship

# Only photos of one `family`, whose files' names agree up to the first dot, can be given the same id.
_TABLES = """
    CREATE TABLE photos (image TEXT UNIQUE, family TEXT, id TEXT);
    CREATE TABLE parses (image TEXT, parse BLOB);
    CREATE TABLE scenes (image TEXT PRIMARY KEY, scene BLOB);
    CREATE INDEX by_family ON photos (family);
    CREATE INDEX by_image ON parses (image);
"""
_PhotoGroup = tuple[str, Scene, list[JointParse]]  # With the id that `photo_ids` gives the photo among all the others.


def by_photo(parses: Iterable[JointParse], scenes: Iterable[Scene] = ()) -> Iterator[_PhotoGroup]:
    """A group for each photo that a parse names, in the order of first mention. One with no scene gets an empty one."""
    try:
        with closing(sqlite3.connect("")) as database:  # With no name, the file goes when the process does.
            database.executescript(_TABLES)
            _insert(database, parses, scenes)
            _lengthen_shared_ids(database)
            for image, name in database.execute("SELECT image, id FROM photos ORDER BY rowid"):
                scene = database.execute("SELECT scene FROM scenes WHERE image = ?", [image]).fetchone()
                own = database.execute("SELECT parse FROM parses WHERE image = ? ORDER BY rowid", [image])
                group = [pickle.loads(parse) for (parse,) in own]
                yield name, pickle.loads(scene[0]) if scene else Scene(image, ()), group
    except sqlite3.OperationalError as error:
        raise SetupError(f"Cannot write a temporary file: {error}. Set TMPDIR to a folder with room.") from error


def _insert(database: sqlite3.Connection, parses: Iterable[JointParse], scenes: Iterable[Scene]) -> None:
    for parse in parses:
        if parse.image:
            stem = Path(parse.image).stem
            photo = parse.image, composed(stem).partition(".")[0], stem
            database.execute("INSERT OR IGNORE INTO photos VALUES (?, ?, ?)", photo)
            database.execute("INSERT INTO parses VALUES (?, ?)", (parse.image, pickle.dumps(parse)))
    database.executemany("REPLACE INTO scenes VALUES (?, ?)", ((scene.image, pickle.dumps(scene)) for scene in scenes))


def _lengthen_shared_ids(database: sqlite3.Connection) -> None:
    """Give longer ids to the photos whose names are the same."""
    for family in database.execute("SELECT family FROM photos GROUP BY family HAVING count(*) > 1"):
        images = [image for (image,) in database.execute("SELECT image FROM photos WHERE family = ?", family)]
        ids = ((name, image) for image, name in photo_ids(images).items())
        database.executemany("UPDATE photos SET id = ? WHERE image = ?", ids)


_COCO_NAME = re.compile(r"(?:COCO_\w+_)?(\d{12})")
_OBJECT_OF_OBJECTS = re.compile(r'\{\s*"[^"]*"\s*:\s*\{')
_FAR_OUTSIDE = 110  # Per cent of the photo. A drawn box may overhang a little.


@dataclass(frozen=True)
class PhotoEntry:
    """One photo of a file. Its boxes become pixels once the photo's size is known."""

    id: str
    photo: PhotoRow
    place: str
    id_prefix: str = ""

    def scene(self, image: str, size: Size) -> Scene:
        objects = tuple(
            SceneObject(
                name, box.label, box.in_pixels(size), tuple(filter(None, map(str.strip, box.attribute.split(";"))))
            )
            for name, box in self.photo.box.items()
        )
        rows = self.photo.relationship.values()
        with located(self.place):
            return Scene(image, objects, tuple(SceneRelationship(row.subject, row.label, row.object) for row in rows))

    def sentences(self, size: Size) -> Iterator[RawParse]:
        """Each sentence's gold in pixels of `size`, with its fault if it has one."""
        try:
            boxes = {thing.id: thing.box for thing in self.scene(self.id, size).objects}
        except VlparseError as error:
            yield RawParse(Failure(None, str(error)), str(error))
            return
        for key, record in self.photo.sentence.items():
            name, place = self.id_prefix + key, f"{self.place}, sentence {key}"
            try:
                sentence = as_row(SentenceRow, record, place)
                with located(place):
                    yield RawParse(replace(read_sentence(sentence, boxes, self.photo.relationship), id=name))
            except VlparseError as error:
                yield RawParse(Failure(name, str(error)), str(error))

    def parses(self, size: Size, problems: list[str]) -> list[JointParse]:
        """The gold of the good sentences. The others go into `problems`."""
        sentences = list(self.sentences(size))
        problems += [fault for _, fault in sentences if fault]
        return [parse for parse, _ in sentences if isinstance(parse, JointParse)]


def maps_photos(path: Path) -> bool:
    """Whether the file is one object whose values are objects, as far as its first photo or its first fault.

    A record of JSON Lines may start with an object too, but not all of its values are objects.
    """
    if not _OBJECT_OF_OBJECTS.match(leading_text(path)):
        return False
    with suppress(VlparseError):
        for _, text in member_texts(path):
            if not text.startswith("{"):
                return False
            if {"image", "sentence"} <= json.loads(text).keys():
                break
    return True


def each_entry(path: Path, problems: list[str]) -> Iterator[PhotoEntry]:
    """The file's photos, read one at a time.

    Where they share sentence ids, as when each counts from 0, every id becomes `PHOTO#ID`.
    """
    if not (leading_text(path).startswith("{") and any(member_texts(path))):
        next(numbered_records(path), None)  # It names the layout of the authors' eval.py.
        raise VlparseError(f"{path} is not a vlparse.json, which maps each photo's id to its `image` and `sentence`.")
    is_shared = _shares_sentence_ids(path)
    for key, photo in _photos(path, problems):
        yield PhotoEntry(key, photo, f"{path.name}, photo {key}", f"{key}#" if is_shared else "")


def _photos(path: Path, problems: list[str]) -> Iterator[tuple[str, PhotoRow]]:
    for key, record in each_member(path):
        yield from valid_rows(PhotoRow, {key: record}, f"{path.name}, photo", problems)


def _shares_sentence_ids(path: Path) -> bool:
    """Whether photos share sentence ids. The same first reading refuses boxes that are not percentages."""
    ids, reaches = array("q"), Counter[str]()
    for _, photo in _photos(path, []):
        ids.extend(map(hash, photo.sentence))
        for reach in (max(box.corners) for box in photo.box.values()):
            reaches["fraction" if reach <= 1 else "pixel" if reach > _FAR_OUTSIDE else "percent"] += 1
    mend = "Give percentages of the photo."
    if set(reaches) == {"fraction"}:
        raise VlparseError(f"{path}: Every box lies within 0 to 1, so they seem to be fractions. {mend}")
    if reaches["pixel"] > reaches.total() / 4:
        raise VlparseError(f"{path}: Many boxes reach far past 100, so they seem to be pixels. {mend}")
    return len(np.unique(ids)) < len(ids)


def raw_gold(path: Path) -> Iterator[RawParse]:
    """The file's gold, without photos and in pixels of the sizes that it states.

    One failure stands for a photo that is bad.
    """
    problems: list[str] = []
    for entry in each_entry(path, problems):
        yield from entry.sentences(entry.photo.size)
    yield from (RawParse(Failure(None, problem), problem) for problem in problems)


def write_vlparse_json(path: Path, parses: Iterable[JointParse], scenes: Iterable[Scene] = ()) -> list[str]:
    """Write the parses, and return messages on what was left out or will read back otherwise.

    Each sentence is read back to find that.
    """
    problems: list[str] = []
    has_sentence = False
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for count, (key, record) in enumerate(_records(by_photo(_with_photos(parses, problems), scenes), problems)):
            file.write((", " if count else "{") + json.dumps({key: record}, ensure_ascii=False)[1:-1])
            has_sentence = has_sentence or bool(record["sentence"])
        if not has_sentence:
            raise VlparseError(f"There is nothing that vlparse.json can hold. {' '.join(problems[:1])}".strip())
        file.write("}\n")
    return problems


def _with_photos(parses: Iterable[JointParse], problems: list[str]) -> Iterator[JointParse]:
    """The parses that have a photo, less their largest parts, which the format does not hold."""
    for number, parse in enumerate(parses, 1):
        if parse.image:
            yield replace(parse, head_posteriors=None, proposals=None, candidates=None)
        else:
            problems.append(f"Sentence {number if parse.id is None else parse.id} has no photo, and was left out.")


def _records(groups: Iterable[_PhotoGroup], problems: list[str]) -> Iterator[tuple[str, Record]]:
    """Each photo's key and record. The key is its COCO id, where its file's name has one."""
    keys: set[str] = set()
    for name, scene, parses in groups:
        image = scene.image
        coco_id = int(match[1]) if (match := _COCO_NAME.fullmatch(Path(image).stem)) else None
        key = name if coco_id is None or str(coco_id) in keys else str(coco_id)
        with noted(problems):
            if key in keys:
                raise VlparseError(f"The photo {image} was left out, since another has its id, {key}.")
            size = photo_size(image)
            row = {"coco_id": coco_id, "vg_id": _genome_id(Path(image)), "height": size.height, "width": size.width}
            yield key, {"image": row, **_annotations(key, size, parses, scene, problems)}
            keys.add(key)


def _genome_id(image: Path) -> int | None:
    return int(image.stem) if image.parent.name.startswith("VG_100K") and image.stem.isdecimal() else None


def _annotations(photo: str, size: Size, parses: Sequence[JointParse], scene: Scene, problems: list[str]) -> Record:
    """One photo's `box`, `relationship` and `sentence`."""
    grown = GrowingScene({thing.id: thing for thing in scene.objects}, list(scene.relationships))
    written = [(parse, write_sentence(parse, grown)) for parse in parses]
    record: Record = {
        "box": {name: _box(thing, size) for name, thing in grown.objects.items()},
        "relationship": {
            str(number): {"from": known.subject, "to": known.object, "label": known.label}
            for number, known in enumerate(grown.relationships, 1)
        },
        "sentence": {},
    }
    if any(";" in attribute for thing in scene.objects for attribute in thing.attributes):
        problems.append(f"Photo {photo}: an attribute holds a semicolon, and will read back as two.")
    stored = as_row(PhotoRow, {"image": size._asdict(), **record}, f"Photo {photo}")
    boxes = {name: thing.box for name, thing in grown.objects.items()}
    for number, (parse, sentence) in enumerate(written):
        key = f"{photo}#{number}" if parse.id is None else str(parse.id)
        with noted(problems), located(f"Sentence {key} was left out"):
            if key in record["sentence"]:
                raise VlparseError("Another sentence of its photo has the same id.")
            back = read_sentence(as_row(SentenceRow, sentence, "its text"), boxes, stored.relationship)
            record["sentence"][key] = sentence
            if changed := list(_changes(parse, back)):
                problems.append(f"Sentence {key} will read back with other {' and '.join(changed)}.")
    return record


def _box(thing: SceneObject, size: Size) -> Record:
    def percent(length: float, side: float) -> float:
        return round(100 * length / side, PIXEL_DECIMALS + 5)  # Enough to give the same pixels back.

    return {
        "x": percent(thing.box.x1, size.width),
        "y": percent(thing.box.y1, size.height),
        "width": percent(thing.box.width, size.width),
        "height": percent(thing.box.height, size.height),
        "label": thing.label,
        "attribute": ";".join(thing.attributes),
    }


def _changes(parse: JointParse, back: JointParse) -> Iterator[str]:
    """The names of the parts that differ once a parse is read back.

    Node ids and labels are not compared: the format never holds them.
    """
    views: dict[str, Callable[[JointParse], object]] = {
        "tokens": lambda one: one.tokens,
        "sentences": lambda one: one.sentences,
        "nodes": lambda one: Counter(_signature(node, one) for node in one.scene_graph),
        "alignments": lambda one: [scored_boxes(one, token) for token in range(1, len(one.tokens) + 1)],
    }
    return (name for name, view in views.items() if view(parse) != view(back))


def _signature(node: Node, parse: JointParse) -> tuple[object, ...]:
    arguments = [_signature(other, parse) for name in node.arguments for other in parse.scene_graph if other.id == name]
    return node.type, frozenset(node.tokens), node.head, node.box, node.negated, *arguments
