"""Tree-to-graph alignment (Lou et al., 2022, section 3.2): a rewritten tree's nodes onto a photo's scene graph.

All of a caption's objects are chosen together. A choice earns its label's similarity, and more for each attribute found
under it and each relationship found between it and a neighbour's choice. That tells two "man" nodes apart, and
finds the "man" behind "a rider on a bike". A thing that earns too little anywhere is left without a box.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from jaxtyping import Float

from vlparse_core.structure import Alignment, JointParse, Node, NodeType, Scene
from vlparse_core.structure.alignment import head_alignments
from vlparse_core.structure.scene_graph import NodeId

# 1 for the same label, and about 0 for unrelated ones.
Similarity = Callable[[Sequence[str], Sequence[str]], Float[np.ndarray, "one other"]]
Choice = Mapping[NodeId, int]  # For each object of the caption, an index into the scene's objects, or _MISSING.

_MISSING = -1  # Every table of scores has a last row and column for it.
_MISSING_SCORE = 0.3
_LEAST_SIMILARITY = 0.1  # Below it, no neighbour makes up for the label.
_SIZE_WEIGHT = 0.02  # For each nat of area: captions speak of what is large.
_ATTRIBUTE_WEIGHT = 0.4
_RELATIONSHIP_WEIGHT = 0.4
_REVERSED = 0.7  # A scene graph may state a relationship from its other end: "pulled by" for "pulling".
_TOUCHING = 0.1  # Related things tend to overlap, which decides where the scene graph states nothing.
_SHARED = -0.3  # Two mentions are seldom one thing.
_SHORTLIST, _BEAM = 24, 100
_TEMPERATURE = 0.1


@dataclass(frozen=True)
class _Factor:
    """A score for each choice of the one or two objects in `ends`."""

    ends: tuple[NodeId, ...]
    scores: np.ndarray


def align(parse: JointParse, scene: Scene, similarity: Similarity, top_k: int = 5) -> JointParse:
    """Gives a rewritten parse its boxes, and each word of a node `top_k` candidates out of the scene's boxes."""
    if not scene.objects:
        return parse
    things = [node for node in parse.scene_graph if node.type == NodeType.OBJECT]
    labels = {node.id: _label_scores(node, parse, scene, similarity) for node in things}
    shortlists = {name: _shortlist(scores) for name, scores in labels.items()}
    ends = {node: tuple(end for end in node.arguments or (node.id,) if end is not None) for node in parse.scene_graph}
    sizes = _size_scores(scene)
    factors = [_Factor((name,), np.append(scores + sizes, _MISSING_SCORE)) for name, scores in labels.items()]
    scorers = {NodeType.ATTRIBUTE: _attribute_scores, NodeType.RELATIONSHIP: _relationship_scores}
    factors += [
        _Factor(names, np.pad(scorers[node.type](node, scene, similarity), (0, 1)))
        for node, names in ends.items()
        if node.arguments
    ]
    shared = np.pad(_SHARED * np.eye(len(scene.objects)), (0, 1))
    factors += [_Factor(pair, shared) for pair in combinations(shortlists, 2)]
    best = _best_choice(shortlists, factors)
    found = {name: index for name, index in best.items() if index != _MISSING}

    boxes = tuple(thing.box for thing in scene.objects)
    candidates: list[tuple[Alignment, ...]] = [()] * len(parse.tokens)
    for node, names in reversed(ends.items()):
        if not found.keys() >= set(names):
            continue
        ranked = _alternatives(names, best, shortlists, factors)[:top_k]
        for token in node.tokens:
            candidates[token - 1] = tuple(
                Alignment(node.type, tuple(boxes[index] for index in indices), share) for indices, share in ranked
            )
    graph = tuple(replace(node, box=boxes[found[node.id]]) if node.id in found else node for node in parse.scene_graph)
    alignments = head_alignments(graph, len(parse.tokens))
    return replace(parse, scene_graph=graph, alignments=alignments, candidates=tuple(candidates), proposals=boxes)


def _label_scores(node: Node, parse: JointParse, scene: Scene, similarity: Similarity) -> Float[np.ndarray, "object"]:
    """The whole name, as in "tennis ball", and its head word count alike."""
    names = [node.label, parse.tokens[node.head - 1].lower()]
    return similarity(names, [thing.label for thing in scene.objects]).mean(0)


def _shortlist(labels: Float[np.ndarray, "object"]) -> list[int]:
    ranked = np.argsort(-labels, kind="stable")[:_SHORTLIST].tolist()
    return [*(index for index in ranked if labels[index] >= _LEAST_SIMILARITY), _MISSING]


def _size_scores(scene: Scene) -> Float[np.ndarray, "object"]:
    areas = np.log1p([thing.box.area for thing in scene.objects])
    return _SIZE_WEIGHT * (areas - np.median(areas))


def _attribute_scores(node: Node, scene: Scene, similarity: Similarity) -> Float[np.ndarray, "object"]:
    scores = np.zeros(len(scene.objects))
    if owned := [(index, name) for index, thing in enumerate(scene.objects) for name in thing.attributes]:
        owners, names = zip(*owned, strict=True)
        np.maximum.at(scores, list(owners), _agreement(node, names, similarity))
    return _ATTRIBUTE_WEIGHT * scores


def _relationship_scores(node: Node, scene: Scene, similarity: Similarity) -> Float[np.ndarray, "subject object"]:
    index = {thing.id: number for number, thing in enumerate(scene.objects)}
    stated = np.zeros((len(index), len(index)))
    if edges := scene.relationships:
        places = [index[edge.subject] for edge in edges], [index[edge.object] for edge in edges]
        np.maximum.at(stated, places, _agreement(node, [edge.label for edge in edges], similarity))
    boxes = [thing.box for thing in scene.objects]
    touching = np.array([[a.overlap(b) / (min(a.area, b.area) or 1) for b in boxes] for a in boxes])
    scores = _RELATIONSHIP_WEIGHT * np.maximum(stated, _REVERSED * stated.T) + _TOUCHING * touching
    np.fill_diagonal(scores, 0)
    return scores


def _agreement(node: Node, names: Sequence[str], similarity: Similarity) -> Float[np.ndarray, "name"]:
    return similarity([node.label], names)[0].clip(0)


def _score(choice: Choice, factors: Sequence[_Factor]) -> float:
    return sum(factor.scores[tuple(choice[end] for end in factor.ends)] for factor in factors)


def _best_choice(shortlists: Mapping[NodeId, list[int]], factors: Sequence[_Factor]) -> Choice:
    """Beam search, an object at a time."""
    beam: Sequence[tuple[float, Choice]] = [(0.0, {})]
    for name, shortlist in shortlists.items():
        known = {*beam[0][1], name}
        completed = [factor for factor in factors if name in factor.ends and known.issuperset(factor.ends)]
        grown = [(total, {**choice, name: index}) for total, choice in beam for index in shortlist]
        scored = [(total + _score(choice, completed), choice) for total, choice in grown]
        beam = sorted(scored, key=lambda entry: -entry[0])[:_BEAM]
    return beam[0][1]


def _alternatives(
    names: Sequence[NodeId], best: Choice, shortlists: Mapping[NodeId, list[int]], factors: Sequence[_Factor]
) -> list[tuple[tuple[int, ...], float]]:
    """The choices for these objects while the others stay, with their shares of a softmax. The chosen one is first."""
    touched = [factor for factor in factors if not set(names).isdisjoint(factor.ends)]
    options = list(product(*(shortlists[name] for name in names)))
    scores = np.array([_score({**best, **dict(zip(names, option, strict=True))}, touched) for option in options])
    weights = np.exp((scores - scores.max()) / _TEMPERATURE)
    chosen = tuple(best[name] for name in names)
    shares = (weights / weights.sum()).round(6).tolist()
    boxed = [(option, share) for option, share in zip(options, shares, strict=True) if _MISSING not in option]
    return sorted(boxed, key=lambda entry: (entry[0] != chosen, -entry[1]))
