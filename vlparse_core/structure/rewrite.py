"""What tree rewriting says of one word (Lou et al., 2022, section 3.2)."""

from dataclasses import dataclass

from vlparse_core.structure.scene_graph import NodeType


@dataclass(frozen=True)
class Rewrite:
    """`type` is None for a function word. `parent` is the token whose region the word shares, by the named rule."""

    type: NodeType | None
    parent: int
    rule: str
