"""The annotators' worked examples: one caption of a sample photo, put right step by step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.drafts import as_draft
from vlparse_core.structure import Box, JointParse, Node, NodeType

_CUP, _SPOON, _SAUCER = Box(170, 15, 412, 305), Box(322, 65, 428, 328), Box(75, 75, 482, 390)
_FLAWED = JointParse(
    tokens=("A", "silver", "spoon", "lies", "next", "to", "a", "cup", "on", "a", "red", "saucer"),
    heads=(3, 3, 4, 0, 4, 5, 8, 6, 8, 12, 8, 9),
    scene_graph=(
        Node(2, NodeType.OBJECT, "silver", (2,), 2),
        Node(3, NodeType.OBJECT, "spoon", (3,), 3, box=Box(440, 20, 590, 140)),
        Node(6, NodeType.RELATIONSHIP, "lies next to", (4, 5, 6), 6, subject=3, object=8),
        Node(8, NodeType.OBJECT, "cup", (8,), 8, box=_CUP),
        Node(11, NodeType.ATTRIBUTE, "red", (11,), 11, of=8),
        Node(12, NodeType.OBJECT, "saucer", (12,), 12, box=_SAUCER),
    ),
    image="sample:coffee",
)
_STEPS: tuple[tuple[str, int, str, Callable[[JointParse], JointParse]], ...] = (
    (
        "Re-attach a head",
        11,
        "A word hangs from the word that it modifies. “red” speaks of the saucer and not of the cup, so drag “red” "
        "onto “saucer”.",
        lambda draft: edits.attach(draft, 11, 12),
    ),
    (
        "Re-link a word",
        11,
        "The tree is right now, but the graph still calls the cup red. Click “red”, and under Describes put “saucer” "
        "in place of “cup”.",
        lambda draft: edits.set_links(draft, 11, [(12,)]),
    ),
    (
        "Change a type",
        2,
        "“silver” is not a thing in the photo: it says what the spoon is like. Click it and choose the type attribute.",
        lambda draft: edits.retype(draft, 2, NodeType.ATTRIBUTE),
    ),
    (
        "Draw a box",
        3,
        "A box holds all that can be seen of its object, and little else. The spoon's box is on the table. Click "
        "“spoon”, then drag across the spoon.",
        lambda draft: edits.set_box(draft, 3, _SPOON),
    ),
    (
        "Add a relationship",
        9,
        "“on” joins two objects, and the graph lacks it. Click “on”, choose the type relationship, and give it the "
        "subject “cup” and the object “saucer”.",
        lambda draft: edits.set_links(edits.retype(draft, 9, NodeType.RELATIONSHIP), 9, [(8, 12)]),
    ),
)


@dataclass(frozen=True)
class Example:
    title: str
    token: int
    text: str
    before: JointParse
    after: JointParse


def worked_examples() -> Iterator[Example]:
    draft = as_draft(_FLAWED)
    for title, token, text, edit in _STEPS:
        yield Example(title, token, text, draft, draft := edit(draft))
