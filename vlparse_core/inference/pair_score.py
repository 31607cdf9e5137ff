"""How well a whole caption fits its photo: by SigLIP's cosine, less what each doubtful node costs."""

from dataclasses import replace
from math import log
from typing import TypeVar

from scipy.special import expit

from vlparse_core.graphs.denials import unasserted
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.scene_graph import NodeId

_Parse = TypeVar("_Parse", bound=JointParse)
_MIDDLE, _SLOPE = 0.04, 35.0  # The cosine that scores a half if no node costs, and the log odds of a unit of cosine.
_WEIGHTS = {NodeType.OBJECT: 0.5, NodeType.ATTRIBUTE: 0.6, NodeType.RELATIONSHIP: 0.6}
_LEAST = 0.02  # No node counts as less likely, since the detector may be wrong.


def with_score(parse: _Parse, cosine: float) -> _Parse:
    """The parse with its `score` and its nodes' `cost`, given SigLIP's cosine of the caption and the photo.

    Each node adds its weighted log probability to the score's log odds. In a text of several sentences that is divided
    among them, as the cosine is their mean.
    """
    losses = {
        node.id: -_WEIGHTS[node.type] * log(min(_LEAST + chance, 1)) / len(parse.sentence_spans)
        for node, chance in own_chances(parse)
    }
    odds = _SLOPE * (cosine - _MIDDLE) - sum(losses.values())
    score = float(expit(odds))
    costs: dict[NodeId, float] = {
        name: round(1 - score / float(expit(odds + loss)), 4) for name, loss in losses.items()
    }
    nodes = tuple(replace(node, cost=costs.get(node.id)) for node in parse.scene_graph)
    return replace(parse, score=score, scene_graph=nodes)


def own_chances(parse: JointParse) -> list[tuple[Node, float]]:
    """The nodes that the caption answers for, each with its probability given that its objects are as it says.

    A denied object counts through the negated node that names it or, as in "there is no dog", by its own absence.
    """
    graph, denied = parse.scene_graph, unasserted(parse)
    supports = {node.id: node.support for node in graph if node.support is not None}
    in_negated = {name for node in graph if node.negated for name in node.arguments}
    chances = []
    for node in (node for node in graph if node.id in supports):
        if node.id in denied:
            chances += [] if node.id in in_negated else [(node, 1 - supports[node.id])]
        elif node.negated or denied.isdisjoint(node.arguments):
            given = min((supports[name] for name in (supports.keys() & node.arguments) - denied), default=1)
            chances.append((node, min(supports[node.id] / given, 1) if given else 1))
    return chances
