"""What an editable parse must pass to be saved, or to be gold (Lou et al., 2022, section 3.3)."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from vlparse_core.annotation.refinement.drafts import headed_by, nodes_with, tokens_of, word_name
from vlparse_core.errors import VlparseError
from vlparse_core.structure import JointParse, NodeType
from vlparse_core.structure.tree import ancestors

_UNLINKED = {
    NodeType.OBJECT: "is an object word, but is aligned to no object node. Draw its box",
    NodeType.ATTRIBUTE: "is an attribute word, but describes no object. Give it one",
    NodeType.RELATIONSHIP: "is a relationship word, but is aligned to no relationship node. Give it its two objects",
}


class Aspect(StrEnum):
    """The things that are decided for each word."""

    HEAD = "head"
    TYPE = "type"
    LINK = "link"


@dataclass(frozen=True)
class Problem:
    """A reason why a parse cannot be saved, with the tokens to flag, counted from 1."""

    tokens: tuple[int, ...]
    aspect: Aspect
    message: str


def problems(parse: JointParse) -> list[Problem]:
    """Each cycle among the heads, and each word whose type and nodes do not fit together."""
    return [*_cycles(parse), *_misalignments(parse)]


def check(parse: JointParse) -> None:
    """Refuse a parse that has problems, with all their messages."""
    if found := problems(parse):
        raise VlparseError(" ".join(problem.message for problem in found))


def _cycles(parse: JointParse) -> Iterator[Problem]:
    for token in tokens_of(parse):
        above = tuple(dict.fromkeys(ancestors(parse.heads, token)))
        if above and token == min(above) == above[-1]:
            words = " → ".join(word_name(parse, other) for other in (token, *reversed(above[:-1]), token))
            yield Problem(above, Aspect.HEAD, f"The heads form a cycle: {words}. Give one of these another head.")


def _misalignments(parse: JointParse) -> Iterator[Problem]:
    for token in tokens_of(parse):
        if (kind := parse.alignment(token).type) and not nodes_with(parse, token):
            yield Problem((token,), Aspect.LINK, f"{word_name(parse, token)} {_UNLINKED[kind]}, or another type.")
        elif any(node.subject is not None and node.subject == node.object for node in headed_by(parse, token)):
            message = f"{word_name(parse, token)} relates an object to itself. Give it two different objects."
            yield Problem((token,), Aspect.LINK, message)
