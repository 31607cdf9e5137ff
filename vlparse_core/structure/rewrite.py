"""What tree rewriting says of one word (Lou et al., 2022, section 3.2)."""

from dataclasses import dataclass

from vlparse_core.structure.scene_graph import NodeType


@dataclass(frozen=True)
class Rewrite:
    """What a rule made of a word: its node type, if any, and the `parent` token whose region it shares."""

    type: NodeType | None
    parent: int
    rule: str
