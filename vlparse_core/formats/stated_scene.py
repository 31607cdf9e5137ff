"""A scene as an annotation file states it, before it has met its photo."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pydantic import NonNegativeFloat

from vlparse_core.formats.json_file import JsonRow
from vlparse_core.formats.photo_size import Size
from vlparse_core.structure import Box, Scene, SceneObject, SceneRelationship


class BoxRow(JsonRow):
    """Visual Genome's and GQA's box: the top left corner, width and height."""

    x: float
    y: float
    w: NonNegativeFloat
    h: NonNegativeFloat

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.x + self.w, self.y + self.h)


class SizedRow(JsonRow):
    """A photo whose size may be left out, or given as 0."""

    width: NonNegativeFloat = 0
    height: NonNegativeFloat = 0

    @property
    def size(self) -> Size | None:
        return Size(self.width, self.height) if self.width and self.height else None


@dataclass(frozen=True)
class RawScene:
    """A scene as an annotation file states it, before its photo is found.

    `scene.image` is the file's name for the photo, `size` what its boxes refer to, and `problems` what it lost.
    """

    scene: Scene
    size: Size | None = None
    problems: tuple[str, ...] = ()

    def on_photo(self, image: str, size: Size) -> Scene:
        """The scene in the pixels of a copy of the photo, which may have been scaled."""
        if self.size in (None, size):
            return replace(self.scene, image=image)
        across, down = (side / stated for side, stated in zip(size, self.size or size, strict=True))
        objects = [
            replace(thing, box=Box(x1 * across, y1 * down, x2 * across, y2 * down))
            for thing in self.scene.objects
            for x1, y1, x2, y2 in [thing.box]
        ]
        return replace(self.scene, image=image, objects=tuple(objects))


def build_raw_scene(
    photo: str,
    size: Size | None,
    objects: Iterable[SceneObject],
    relationships: Iterable[SceneRelationship],
    problems: Iterable[str] = (),
) -> RawScene:
    """The scene with the first of the objects that share an id, and the relationships whose two objects are there."""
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
    return RawScene(Scene(photo, tuple(by_id.values()), tuple(kept)), size, tuple(lost))
