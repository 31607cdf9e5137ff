"""Captions, scenes and parses as files state them, before they are checked and their photos are found.

Training imports this module, so it needs no pydantic.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import Size
from vlparse_core.structure import Box, Failure, JointParse, Scene, SceneObject, SceneRelationship
from vlparse_core.structure.constituent import check_counted_from_1
from vlparse_core.structure.sentence import Span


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
    sentences: tuple[Span, ...] | None = None  # Of given tokens.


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


class RawParse(NamedTuple):
    """A sentence as a file of parses states it, which may be a bad one.

    `fault` has a place and a cause. With it comes a failure, or a parse whose heads form a cycle.
    """

    parse: JointParse | Failure
    fault: str = ""


def strict_parses(sentences: Iterable[RawParse]) -> Iterator[JointParse | Failure]:
    """The parses. A sentence that cannot be read is an error."""
    for parse, fault in sentences:
        if fault and isinstance(parse, Failure):
            raise VlparseError(fault)
        yield parse


def lenient_parses(
    sentences: Iterable[RawParse], problems: list[str], cycles: list[str] | None = None
) -> Iterator[JointParse | Failure]:
    """The parses, with a failure in place of each bad sentence, so that a join by order does not shift.

    Its fault goes into `problems`.

    A greedy parser's heads may form a cycle and still be scored. With `cycles`, they are named there and stay.
    """
    has_good_one, faults, count = False, list[str](), 0
    for parse, fault in sentences:
        count += 1
        if fault and cycles is not None and isinstance(parse, JointParse):
            cycles.append(fault)
        elif fault:
            problems.append(fault)
            faults.append(fault)
            yield Failure(parse.id, fault)
            continue
        has_good_one = True
        yield parse
    if faults and not has_good_one:
        raise VlparseError(faults[0])
    check_counted_from_1(faults, count)
