"""Captions and scenes as files state them, before they are checked and their photos are found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from vlparse_core.formats.photo_size import Size
from vlparse_core.structure import Box, JointParse, Scene, SceneObject, SceneRelationship


@dataclass(frozen=True)
class RawCaption:
    """A caption as a file states it, before it is tokenised or its photo is found.

    `place` names its file and row, `photo` is the file's name for the photo, and `words` is a text or its tokens.
    `gold` takes the id and the photo that the caption is given.
    """

    place: str
    photo: str
    words: str | tuple[str, ...]
    id: str | None = None
    split: str | None = None
    gold: JointParse | None = None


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
