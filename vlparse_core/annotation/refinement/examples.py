"""The annotators' worked examples: one caption of a sample photo, put right step by step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.editable import as_editable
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
_STEPS: tuple[tuple[str, str, Callable[[JointParse], JointParse]], ...] = (
    (
        "Re-attach a head",
        "A word hangs from the word that it modifies. “red” speaks of the saucer and not of the cup, so drag “red” "
        "onto “saucer”.",
        lambda parse: edits.attach(parse, 11, 12),
    ),
    (
        "Re-link a word",
        "The tree is right now, but the graph still calls the cup red. Click “red”, and under Describes put “saucer” "
        "in place of “cup”.",
        lambda parse: edits.set_links(parse, 11, [(12,)]),
    ),
    (
        "Change a type",
        "“silver” is not a thing in the photo: it says what the spoon is like. Click it and choose the type attribute.",
        lambda parse: edits.retype(parse, 2, NodeType.ATTRIBUTE),
    ),
    (
        "Draw a box",
        "A box holds all that can be seen of its object, and little else. The spoon's box is on the table. Click "
        "“spoon”, then drag across the spoon.",
        lambda parse: edits.set_box(parse, 3, _SPOON),
    ),
    (
        "Add a relationship",
        "“on” joins two objects, and the graph lacks it. Click “on”, choose the type relationship, and give it the "
        "subject “cup” and the object “saucer”.",
        lambda parse: edits.set_links(edits.retype(parse, 9, NodeType.RELATIONSHIP), 9, [(8, 12)]),
    ),
)


@dataclass(frozen=True)
class WorkedExample:
    """One correction, with the text that explains it and the parse before and after it."""

    title: str
    text: str
    before: JointParse
    after: JointParse


def worked_examples() -> Iterator[WorkedExample]:
    """The steps in order, each starting from the last one's result."""
    parse = as_editable(_FLAWED)
    for title, text, edit in _STEPS:
        yield WorkedExample(title, text, parse, parse := edit(parse))
