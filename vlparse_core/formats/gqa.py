"""GQA's scene graphs (Hudson and Manning, 2019)."""

from pathlib import Path
from typing import Any

from pydantic import PositiveFloat

from vlparse_core.errors import VlparseError
from vlparse_core.formats.json_file import BoxRow, JsonRow, read_json, valid_rows
from vlparse_core.formats.photo import Size
from vlparse_core.formats.raw import RawScene, build_raw_scene
from vlparse_core.structure import SceneObject, SceneRelationship


class _Relation(JsonRow):
    name: str
    object: str


class _Object(BoxRow):
    name: str
    attributes: tuple[str, ...] = ()
    relations: tuple[_Relation, ...] = ()


class _Photo(JsonRow):
    width: PositiveFloat
    height: PositiveFloat
    objects: dict[str, Any]


def read_gqa_scenes(path: Path, problems: list[str]) -> dict[str, RawScene]:
    """Each photo's scene by its id. A bad photo goes into `problems`, and a bad object into its scene's own."""
    photos = read_json(path)
    if not isinstance(photos, dict):
        raise VlparseError(f"{path} is not GQA's, which maps each photo's id to its `width`, `height` and `objects`.")
    name = f"{path.name}, photo"
    return {photo: _scene(photo, row, f"{name} {photo}") for photo, row in valid_rows(_Photo, photos, name, problems)}


def _scene(photo: str, row: _Photo, place: str) -> RawScene:
    problems: list[str] = []
    things = dict(valid_rows(_Object, row.objects, f"{place}, object", problems))
    objects = [SceneObject(key, thing.name, thing.box, thing.attributes) for key, thing in things.items()]
    relationships = [
        SceneRelationship(key, relation.name, relation.object)
        for key, thing in things.items()
        for relation in thing.relations
    ]
    return build_raw_scene(photo, Size(row.width, row.height), objects, relationships, problems)
