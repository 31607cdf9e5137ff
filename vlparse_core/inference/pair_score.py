"""How well a whole caption fits its photo: the fit that SigLIP sees, less the share that each doubtful node costs."""

from dataclasses import replace
from math import exp, sqrt, tanh
from typing import NamedTuple, TypeVar

import numpy as np

from vlparse_core.graphs.denials import unasserted
from vlparse_core.structure import JointParse, Node, NodeType

_Parse = TypeVar("_Parse", bound=JointParse)
# The fit grows from the cosine that chance may give, over a range of cosines. Below chance it falls so steeply that
# captions which are beside the point rank by their cosines alone.
_CHANCE, _RANGE, _STEEPNESS = 0.04, 0.14, 200.0


class Weights(NamedTuple):
    """What a node that is surely wrong takes from the log score. The objects also share `all_objects` among them."""

    object: float = 0.1
    all_objects: float = 0.25
    other: float = 0.3


_WEIGHTS = Weights()


def with_score(parse: _Parse, cosine: float, weights: Weights = _WEIGHTS) -> _Parse:
    """The parse with its `score` and its nodes' `cost`, given SigLIP's cosine of the caption and the photo.

    A text's sentences share the weights of single nodes, as its cosine is their mean.
    """
    doubts, sentences = _doubts(parse), len(parse.sentence_spans)
    objects = sum(node.type == NodeType.OBJECT for node, _ in doubts)
    of_object, of_other = weights.object / sentences + weights.all_objects / (objects or 1), weights.other / sentences
    losses = {node.id: doubt * (of_object if node.type == NodeType.OBJECT else of_other) for node, doubt in doubts}
    fit = sqrt(tanh(np.logaddexp(0, _STEEPNESS * (cosine - _CHANCE)) / _STEEPNESS / _RANGE))
    costs = {name: round(1 - exp(-loss), 4) for name, loss in losses.items()}
    nodes = tuple(replace(node, cost=costs.get(node.id)) for node in parse.scene_graph)
    return replace(parse, score=fit * exp(-sum(losses.values())), scene_graph=nodes)


def _doubts(parse: JointParse) -> list[tuple[Node, float]]:
    """The nodes that the caption answers for, each with the probability that its objects are right and it is wrong.

    A denied object counts through the negated node that names it or, as in "there is no dog", by being there.
    """
    graph, denied = parse.scene_graph, unasserted(parse)
    supports = {node.id: node.support for node in graph if node.support is not None}
    in_negated = {name for node in graph if node.negated for name in node.arguments}
    doubts = []
    for node in (node for node in graph if node.id in supports):
        if node.id in denied:
            doubts += [] if node.id in in_negated else [(node, supports[node.id])]
        elif node.negated or denied.isdisjoint(node.arguments):
            granted = min((supports[name] for name in (supports.keys() & node.arguments) - denied), default=1)
            doubts.append((node, max(granted - supports[node.id], 0)))
    return doubts
