"""Tree-to-graph alignment (Lou et al., 2022, section 3.2): a rewritten tree's nodes onto a photo's scene graph.

All of a caption's objects are chosen together. A choice earns its label's similarity, and more for each attribute found
under it and each relationship found between it and a neighbour's choice. That tells two "man" nodes apart, and
finds the "man" behind "a rider on a bike". A thing that earns too little anywhere is left without a box.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, product

import numpy as np
from jaxtyping import Float, Int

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
_REVERSED_WEIGHT = 0.7  # A scene graph may state a relationship from its other end: "pulled by" for "pulling".
_OVERLAP_WEIGHT = 0.1  # Related things tend to overlap, which decides where the scene graph states nothing.
_SHARED_SCORE = -0.3  # Two mentions are seldom one thing.
_SHORTLIST_SIZE, _BEAM_SIZE = 24, 100
_TEMPERATURE = 0.1


@dataclass(frozen=True)
class _Factor:
    """A score for each choice of the one or two objects in `ends`."""

    ends: tuple[NodeId, ...]
    scores: np.ndarray


def align(parse: JointParse, scene: Scene, similarity: Similarity, top_k: int = 5) -> JointParse:
    """The rewritten parse with its boxes, and `top_k` candidates out of the scene's boxes for each word of a node."""
    if not scene.objects:
        return parse
    objects = [node for node in parse.scene_graph if node.type == NodeType.OBJECT]
    labels = {node.id: _label_scores(node, parse, scene, similarity) for node in objects}
    shortlists = {node_id: _shortlist(scores) for node_id, scores in labels.items()}
    ends = {node: tuple(end for end in node.arguments or (node.id,) if end is not None) for node in parse.scene_graph}
    sizes = _size_scores(scene)
    factors = [_Factor((node_id,), np.append(scores + sizes, _MISSING_SCORE)) for node_id, scores in labels.items()]
    scorers = {  # Cached, since under coordination one word heads many nodes.
        NodeType.ATTRIBUTE: cache(partial(_attribute_scores, scene, similarity)),
        NodeType.RELATIONSHIP: cache(partial(_relationship_scores, scene, _overlaps(scene), similarity)),
    }
    stated = [node for node in ends if node.arguments and not node.negated]  # A scene graph lists no absence.
    factors += [_Factor(ends[node], scorers[node.type](node.label)) for node in stated]
    shared = np.pad(_SHARED_SCORE * np.eye(len(scene.objects)), (0, 1))
    factors += [_Factor(pair, shared) for pair in combinations(shortlists, 2)]
    best = _best_choice(shortlists, factors)
    found = {node_id: index for node_id, index in best.items() if index != _MISSING}

    boxes = tuple(thing.box for thing in scene.objects)
    candidates: list[tuple[Alignment, ...]] = [()] * len(parse.tokens)
    for node, node_ids in ends.items():
        tokens = [token for token in node.tokens if not candidates[token - 1]]  # A word's first node counts.
        if not tokens or not found.keys() >= set(node_ids):
            continue
        ranked = _alternatives(node_ids, best, shortlists, factors)[:top_k]
        for token in tokens:
            candidates[token - 1] = tuple(
                Alignment(node.type, tuple(boxes[index] for index in indices), share) for indices, share in ranked
            )
    graph = tuple(
        replace(node, box=boxes[found[node.id]], instances=None) if node.id in found else node
        for node in parse.scene_graph
    )
    alignments = head_alignments(graph, len(parse.tokens))
    return replace(parse, scene_graph=graph, alignments=alignments, candidates=tuple(candidates), proposals=boxes)


def _label_scores(node: Node, parse: JointParse, scene: Scene, similarity: Similarity) -> Float[np.ndarray, "object"]:
    """How well each of the scene's objects fits the node's label.

    The whole name, as in "tennis ball", and its head word count alike.
    """
    names = [node.label, parse.tokens[node.head - 1].lower()]
    return similarity(names, [thing.label for thing in scene.objects]).mean(0)


def _shortlist(labels: Float[np.ndarray, "object"]) -> list[int]:
    """The indices of the scene's objects that a node may take, best label first, and then `_MISSING`."""
    ranked = np.argsort(-labels, kind="stable")[:_SHORTLIST_SIZE].tolist()
    return [*(index for index in ranked if labels[index] >= _LEAST_SIMILARITY), _MISSING]


def _size_scores(scene: Scene) -> Float[np.ndarray, "object"]:
    areas = np.log1p([thing.box.area for thing in scene.objects])
    return _SIZE_WEIGHT * (areas - np.median(areas))


def _attribute_scores(scene: Scene, similarity: Similarity, label: str) -> Float[np.ndarray, "choice"]:
    """The score that each of the scene's objects earns for having an attribute like `label`."""
    scores = np.zeros(len(scene.objects))
    if owned := [(index, name) for index, thing in enumerate(scene.objects) for name in thing.attributes]:
        owners, names = zip(*owned, strict=True)
        np.maximum.at(scores, list(owners), _label_match(label, names, similarity))
    return np.pad(_ATTRIBUTE_WEIGHT * scores, (0, 1))


def _relationship_scores(
    scene: Scene, overlaps: Float[np.ndarray, "object object"], similarity: Similarity, label: str
) -> Float[np.ndarray, "choice choice"]:
    """The score that each subject and object of the scene earn for having a relationship like `label`."""
    index = {thing.id: number for number, thing in enumerate(scene.objects)}
    stated = np.zeros((len(index), len(index)))
    if edges := scene.relationships:
        cells = [index[edge.subject] for edge in edges], [index[edge.object] for edge in edges]
        np.maximum.at(stated, cells, _label_match(label, [edge.label for edge in edges], similarity))
    scores = _RELATIONSHIP_WEIGHT * np.maximum(stated, _REVERSED_WEIGHT * stated.T) + _OVERLAP_WEIGHT * overlaps
    np.fill_diagonal(scores, 0)
    return np.pad(scores, (0, 1))


def _overlaps(scene: Scene) -> Float[np.ndarray, "object object"]:
    """For each two of the scene's objects, the share of the smaller box that lies in the other."""
    boxes = [thing.box for thing in scene.objects]
    return np.array([[a.overlap(b) / (min(a.area, b.area) or 1) for b in boxes] for a in boxes])


def _label_match(label: str, names: Sequence[str], similarity: Similarity) -> Float[np.ndarray, "name"]:
    return similarity([label], names)[0].clip(0)


def _total_scores(options: Mapping[NodeId, Int[np.ndarray, "option"] | int], factors: Sequence[_Factor]) -> np.ndarray:
    """The sum of the factors' scores for each option. An object with a single index has it in all of them."""
    return np.asarray(sum(factor.scores[tuple(options[end] for end in factor.ends)] for factor in factors))


def _best_choice(shortlists: Mapping[NodeId, list[int]], factors: Sequence[_Factor]) -> Choice:
    """The choice with the highest total score, by a beam search that adds an object at a time."""
    beam: dict[NodeId, Int[np.ndarray, "entry"]] = {}
    totals = np.zeros(1)
    for node_id, shortlist in shortlists.items():
        known = {*beam, node_id}
        completed = [factor for factor in factors if node_id in factor.ends and known.issuperset(factor.ends)]
        grown = {other: indices.repeat(len(shortlist)) for other, indices in beam.items()}
        grown[node_id] = np.tile(shortlist, len(totals))
        totals = totals.repeat(len(shortlist)) + _total_scores(grown, completed)
        kept = np.argsort(-totals, kind="stable")[:_BEAM_SIZE]
        beam, totals = {other: indices[kept] for other, indices in grown.items()}, totals[kept]
    return {node_id: int(indices[0]) for node_id, indices in beam.items()}


def _alternatives(
    node_ids: Sequence[NodeId], best: Choice, shortlists: Mapping[NodeId, list[int]], factors: Sequence[_Factor]
) -> list[tuple[tuple[int, ...], float]]:
    """The choices for these objects while the others stay, with their shares of a softmax. The chosen one is first."""
    touched = [factor for factor in factors if not set(node_ids).isdisjoint(factor.ends)]
    options = list(product(*(shortlists[node_id] for node_id in node_ids)))
    scores = _total_scores({**best, **dict(zip(node_ids, np.transpose(options), strict=True))}, touched)
    weights = np.exp((scores - scores.max()) / _TEMPERATURE)
    chosen = tuple(best[node_id] for node_id in node_ids)
    shares = (weights / weights.sum()).round(6).tolist()
    boxed = [(option, share) for option, share in zip(options, shares, strict=True) if _MISSING not in option]
    return sorted(boxed, key=lambda entry: (entry[0] != chosen, -entry[1]))
