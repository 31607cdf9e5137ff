"""Visual Genome's scene graphs, photo data and region descriptions (Krishna et al., 2017)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from vlparse_core.errors import VlparseError
from vlparse_core.formats.json_file import BoxRow, JsonRow, SizedRow, read_json, valid_rows
from vlparse_core.formats.raw import RawCaption, RawScene, build_raw_scene
from vlparse_core.structure import SceneObject, SceneRelationship

# Keys differ between the releases, and between the files of one.
_PhotoId = Annotated[str, Field(validation_alias=AliasChoices("image_id", "id"))]
_Words = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class ImageData(SizedRow):
    """A row of `image_data.json`: a photo's id, its size and its id in COCO."""

    id: _PhotoId
    coco_id: str | None = None


class _Object(BoxRow):
    id: str = Field(validation_alias=AliasChoices("object_id", "id"))
    names: _Words = Field(validation_alias=AliasChoices("names", "name"))
    attributes: _Words = ()
    merged_object_ids: tuple[str, ...] = ()


class _Relationship(JsonRow):
    predicate: str
    subject: _Object | str = Field(validation_alias=AliasChoices("subject", "subject_id"))
    object: _Object | str = Field(validation_alias=AliasChoices("object", "object_id"))


class _Photo(JsonRow):
    id: _PhotoId
    objects: tuple[Any, ...] = ()
    attributes: tuple[Any, ...] = ()
    relationships: tuple[Any, ...] = ()


class _Regions(JsonRow):
    id: _PhotoId
    regions: list[Any]


class _Region(JsonRow):
    phrase: str


def read_image_data(path: Path, problems: list[str]) -> dict[str, ImageData]:
    """The rows of `image_data.json`, by the photos' ids."""
    return {row.id: row for _, row in valid_rows(ImageData, _photos(path), f"{path.name}, photo", problems)}


def read_genome_scenes(
    paths: Iterable[Path], problems: list[str], is_wanted: Callable[[str], bool]
) -> dict[str, RawScene]:
    """The wanted photos' scenes, from `scene_graphs.json` or from files of objects, attributes and relationships."""
    graphs = defaultdict[str, _Graph](_Graph)
    for path in paths:
        for _, photo in valid_rows(_Photo, _photos(path), f"{path.name}, photo", problems):
            if is_wanted(photo.id):
                graphs[photo.id].add(photo, f"{path.name}, photo {photo.id}")
    return {
        photo: build_raw_scene(photo, None, graph.objects.values(), graph.relationships, graph.problems)
        for photo, graph in graphs.items()
    }


def region_descriptions(records: list[Any], path: Path, problems: list[str]) -> Iterator[RawCaption]:
    """The phrases of a decoded `region_descriptions.json`, as captions."""
    for _, photo in valid_rows(_Regions, records, f"{path.name}, photo", problems):
        name = f"{path.name}, photo {photo.id}, region"
        for number, region in valid_rows(_Region, photo.regions, name, problems):
            yield RawCaption(f"{name} {number}", photo.id, region.phrase)


@dataclass
class _Graph:
    """One photo's scene graph, gathered from several files.

    An object is stated again by each file and relationship that speaks of it. Its first box and name count.
    """

    objects: dict[str, SceneObject] = field(default_factory=dict)
    merged_into: dict[str, str] = field(default_factory=dict)
    relationships: list[SceneRelationship] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, photo: _Photo, place: str) -> None:
        for _, thing in valid_rows(_Object, photo.objects + photo.attributes, f"{place}, object", self.problems):
            self._id_of(thing)
        for _, row in valid_rows(_Relationship, photo.relationships, f"{place}, relationship", self.problems):
            subject, target = self._id_of(row.subject), self._id_of(row.object)
            self.relationships.append(SceneRelationship(subject, row.predicate.lower(), target))

    def _id_of(self, thing: _Object | str) -> str:
        """The id of an object, after any merging. One that is stated in full is also added."""
        name = thing if isinstance(thing, str) else thing.id
        name = name if name in self.objects else self.merged_into.get(name, name)
        if not isinstance(thing, str):
            known = self.objects.get(name) or SceneObject(name, "".join(thing.names[:1]).lower(), thing.box)
            attributes = dict.fromkeys((*known.attributes, *filter(None, map(str.lower, thing.attributes))))
            self.objects[name] = replace(known, attributes=tuple(attributes))
            self.merged_into |= dict.fromkeys(thing.merged_object_ids, name)
        return name


def _photos(path: Path) -> list[Any]:
    records = read_json(path, ignoring="synsets")
    if not isinstance(records, list):
        raise VlparseError(f"{path} is not Visual Genome's, which lists the photos, each with its `image_id`.")
    return records
