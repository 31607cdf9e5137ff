"""A photo's labelled scene graph, which stands apart from any caption."""

from dataclasses import dataclass

from vlparse_core.errors import VlparseError
from vlparse_core.structure.box import Box, check_corners


@dataclass(frozen=True)
class SceneObject:
    id: str
    label: str
    box: Box
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class SceneRelationship:
    subject: str
    label: str
    object: str


@dataclass(frozen=True)
class Scene:
    """A photo's own scene graph. `image` is its path, as its captions give it. Relationships name objects by id."""

    image: str
    objects: tuple[SceneObject, ...]
    relationships: tuple[SceneRelationship, ...] = ()

    def __post_init__(self) -> None:
        check_corners(thing.box for thing in self.objects)
        ids = {thing.id for thing in self.objects}
        if len(ids) < len(self.objects):
            raise VlparseError("Two objects of the scene have the same id. Give each its own.")
        for relationship in self.relationships:
            if missing := {relationship.subject, relationship.object} - ids:
                raise VlparseError(f"The relationship {relationship.label!r} names {min(missing)}, which is no object.")
