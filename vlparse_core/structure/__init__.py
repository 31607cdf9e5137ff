"""The joint structure of Lou et al. (2022), section 3.1, as plain frozen types. Tokens count from 1 throughout."""

from vlparse_core.structure.alignment import Alignment
from vlparse_core.structure.box import Box
from vlparse_core.structure.constituent import Bracket
from vlparse_core.structure.pair import Constraints, Failure, Pair
from vlparse_core.structure.parse import BoxedPhrase, JointParse, Reattachment, Rewrite
from vlparse_core.structure.scene import Scene, SceneObject, SceneRelationship
from vlparse_core.structure.scene_graph import Node, NodeType
from vlparse_core.structure.tree import ROOT

__all__ = [
    "ROOT",
    "Alignment",
    "Box",
    "BoxedPhrase",
    "Bracket",
    "Constraints",
    "Failure",
    "JointParse",
    "Node",
    "NodeType",
    "Pair",
    "Reattachment",
    "Rewrite",
    "Scene",
    "SceneObject",
    "SceneRelationship",
]
