"""`vlparse.json`, the annotation file of Lou et al. (2022), in and out."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.json_file import as_row, good_rows, read_json
from vlparse_core.formats.jsonl import Record
from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.formats.photo_size import Size, photo_size
from vlparse_core.formats.stated_parse import StatedParse
from vlparse_core.formats.vlparse_schema import PIXEL_DECIMALS, Photo, Sentence
from vlparse_core.formats.vlparse_spans_in import read_sentence
from vlparse_core.formats.vlparse_spans_out import GrowingScene, scored_boxes, write_sentence
from vlparse_core.structure import Box, Failure, JointParse, Node, Scene, SceneObject, SceneRelationship

_COCO_NAME = re.compile(r"(?:COCO_\w+_)?(\d{12})")
_FAR_OUTSIDE = 110  # Per cent of the photo. A drawn box may overhang a little.


@dataclass(frozen=True)
class Entry:
    """One photo of a file. Its boxes become pixels once the photo's size is known."""

    id: str
    photo: Photo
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

    def sentences(self, size: Size) -> Iterator[StatedParse]:
        try:
            boxes = {thing.id: thing.box for thing in self.scene(self.id, size).objects}
        except VlparseError as error:
            yield StatedParse(Failure(None, str(error)), str(error))
            return
        for key, record in self.photo.sentence.items():
            name, place = self.id_prefix + key, f"{self.place}, sentence {key}"
            try:
                sentence = as_row(Sentence, record, place)
                with located(place):
                    yield StatedParse(replace(read_sentence(sentence, boxes, self.photo.relationship), id=name))
            except VlparseError as error:
                yield StatedParse(Failure(name, str(error)), str(error))

    def parses(self, size: Size, problems: list[str]) -> list[JointParse]:
        sentences = list(self.sentences(size))
        problems += [fault for _, fault in sentences if fault]
        return [parse for parse, _ in sentences if isinstance(parse, JointParse)]


def read_entries(path: Path, problems: list[str]) -> list[Entry]:
    """Where photos share sentence ids, as when each counts from 0, every id becomes `PHOTO#ID`."""
    records = read_json(path)
    if not (records and isinstance(records, dict)):
        raise VlparseError(f"{path} is not a vlparse.json, which maps each photo's id to its `image` and `sentence`.")
    name = f"{path.name}, photo"
    photos = dict(good_rows(Photo, records, name, problems))
    with located(path):
        _check_percentages([box.corners for photo in photos.values() for box in photo.box.values()])
    keys = [key for photo in photos.values() for key in photo.sentence]
    is_shared = len(set(keys)) < len(keys)
    return [Entry(key, photo, f"{name} {key}", f"{key}#" if is_shared else "") for key, photo in photos.items()]


def stated_gold(path: Path) -> Iterator[StatedParse]:
    """In pixels of the sizes that the file states, and without photos. One failure stands for a photo that is bad."""
    problems: list[str] = []
    for entry in read_entries(path, problems):
        yield from entry.sentences(entry.photo.size)
    yield from (StatedParse(Failure(None, problem), problem) for problem in problems)


def write_vlparse_json(path: Path, parses: Sequence[JointParse], scenes: Sequence[Scene] = ()) -> list[str]:
    """Returns what was left out, and what will read back otherwise. Each sentence is read back to find that."""
    problems: list[str] = []
    by_image = defaultdict(list)
    for number, parse in enumerate(parses, 1):
        if parse.image:
            by_image[parse.image].append(parse)
        else:
            problems.append(f"Sentence {number if parse.id is None else parse.id} has no photo, and was left out.")
    scene_of = {scene.image: scene for scene in scenes}
    coco_ids = {image: int(match[1]) for image in by_image if (match := _COCO_NAME.fullmatch(Path(image).stem))}
    records: Record = {}
    for image, name in photo_ids(by_image).items():
        key = str(coco_ids[image]) if image in coco_ids and str(coco_ids[image]) not in records else name
        with noted(problems):
            if key in records:
                raise VlparseError(f"The photo {image} was left out, since another has its id, {key}.")
            size = photo_size(image)
            ids = {"coco_id": coco_ids.get(image), "vg_id": _genome_id(Path(image))}
            scene = scene_of.get(image, Scene(image, ()))
            records[key] = {
                "image": ids | {"height": size.height, "width": size.width},
                **_annotations(key, size, by_image[image], scene, problems),
            }
    if not any(record["sentence"] for record in records.values()):
        raise VlparseError(f"There is nothing that vlparse.json can hold. {' '.join(problems[:1])}".strip())
    path.write_text(json.dumps(records, ensure_ascii=False) + "\n", encoding="utf-8")
    return problems


def _check_percentages(boxes: Sequence[Box]) -> None:
    if boxes and all(max(box) <= 1 for box in boxes):
        raise VlparseError("Every box lies within 0 to 1, so they seem to be fractions. Give percentages of the photo.")
    if sum(max(box) > _FAR_OUTSIDE for box in boxes) > len(boxes) / 4:
        raise VlparseError("Many boxes reach far past 100, so they seem to be pixels. Give percentages of the photo.")


def _genome_id(image: Path) -> int | None:
    return int(image.stem) if image.parent.name.startswith("VG_100K") and image.stem.isdecimal() else None


def _annotations(photo: str, size: Size, parses: Sequence[JointParse], scene: Scene, problems: list[str]) -> Record:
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
    stored = as_row(Photo, {"image": size._asdict(), **record}, f"Photo {photo}")
    boxes = {name: thing.box for name, thing in grown.objects.items()}
    for number, (parse, sentence) in enumerate(written):
        key = f"{photo}#{number}" if parse.id is None else str(parse.id)
        with noted(problems), located(f"Sentence {key} was left out"):
            if key in record["sentence"]:
                raise VlparseError("Another sentence of its photo has the same id.")
            back = read_sentence(as_row(Sentence, sentence, "its text"), boxes, stored.relationship)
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
    """Node ids and labels are not compared: the format never holds them."""
    views: dict[str, Callable[[JointParse], object]] = {
        "tokens": lambda one: one.tokens,
        "nodes": lambda one: Counter(_shape(node, one) for node in one.scene_graph),
        "alignments": lambda one: [scored_boxes(one, token) for token in range(1, len(one.tokens) + 1)],
    }
    return (name for name, view in views.items() if view(parse) != view(back))


def _shape(node: Node, parse: JointParse) -> tuple[object, ...]:
    arguments = [_shape(other, parse) for name in node.arguments for other in parse.scene_graph if other.id == name]
    return node.type, frozenset(node.tokens), node.head, node.box, *arguments
