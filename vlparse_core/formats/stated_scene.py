"""A scene as an annotation file states it, before it has met its photo."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import NonNegativeFloat

from vlparse_core.formats.json_file import Row
from vlparse_core.formats.photo_size import Size
from vlparse_core.structure import Box, Scene, SceneObject, SceneRelationship


class BoxRow(Row):
    """Visual Genome's and GQA's box: the top left corner, width and height."""

    x: float
    y: float
    w: NonNegativeFloat
    h: NonNegativeFloat

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.x + self.w, self.y + self.h)


@dataclass(frozen=True)
class StatedScene:
    """`scene.image` is the file's name for the photo, `size` what its boxes refer to, and `problems` what it lost."""

    scene: Scene
    size: Size | None = None
    problems: tuple[str, ...] = ()


def stated_scene(
    photo: str,
    size: Size | None,
    objects: Iterable[SceneObject],
    relationships: Iterable[SceneRelationship],
    problems: Iterable[str] = (),
) -> StatedScene:
    """Keeps the first of the objects that share an id, and the relationships whose two objects are there."""
    lost = list(problems)
    by_id: dict[str, SceneObject] = {}
    for thing in objects:
        if by_id.setdefault(thing.id, thing) != thing:
            lost.append(f"Photo {photo}: a second object has the id {thing.id}. Give each its own.")
    kept = []
    for relationship in dict.fromkeys(relationships):
        if missing := {relationship.subject, relationship.object} - by_id.keys():
            lost.append(f"Photo {photo}: {relationship.label!r} names {min(missing)}, which is not among its objects.")
        else:
            kept.append(relationship)
    return StatedScene(Scene(photo, tuple(by_id.values()), tuple(kept)), size, tuple(lost))
