"""Boxes for a scene graph's objects, and from them each token's alignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from vlparse_core.structure import Alignment, Box, Node, NodeType

CANDIDATES = 5

Ranking = Sequence[tuple[Box, float]]  # An object's likeliest regions with their probabilities, best first.


@dataclass(frozen=True)
class Grounding:
    scene_graph: tuple[Node, ...]
    candidates: tuple[tuple[Alignment, ...], ...]

    @property
    def alignments(self) -> tuple[Alignment, ...]:
        return tuple(ranked[0] if ranked else Alignment(score=0.0) for ranked in self.candidates)


def ground(graph: Sequence[Node], rankings: Mapping[int, Ranking], length: int, kept: int = CANDIDATES) -> Grounding:
    """An attribute takes its object's box, and a relationship its two objects' boxes. `rankings` go by head token."""
    by_id: dict[object, Ranking] = {node.id: rankings[node.head] for node in graph if node.type == NodeType.OBJECT}
    candidates: list[tuple[Alignment, ...]] = [()] * length
    for node in graph:
        choices = [
            Alignment(node.type, tuple(box for box, _ in choice), round(prod(chance for _, chance in choice), 6))
            for choice in product(*(by_id[argument] for argument in node.arguments or (node.id,)))
        ]
        for token in node.tokens:
            candidates[token - 1] = tuple(sorted(choices, key=lambda choice: -(choice.score or 0))[:kept])
    boxed = tuple(replace(node, box=by_id[node.id][0][0]) if node.id in by_id else node for node in graph)
    return Grounding(boxed, tuple(candidates))
