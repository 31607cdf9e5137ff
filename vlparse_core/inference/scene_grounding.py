"""Grounding that reads the scene: each member of a plural, the leftmost of several, and relationships' layouts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from vlparse_core.graphs.spatial import DIRECTED, Layout, layout_of
from vlparse_core.graphs.things import Thing
from vlparse_core.inference.box_scores import BoxScores
from vlparse_core.inference.detections import Detections
from vlparse_core.inference.geometry import SAME, Geometry, Scores
from vlparse_core.inference.grounding import (
    Grounded,
    Ranking,
    alike,
    ground,
    least_risk,
    led_by,
    likeliest,
    matched_links,
    matched_tokens,
    object_scores,
)
from vlparse_core.inference.joint_decoding import Link, box_marginals
from vlparse_core.inference.logistic import expit
from vlparse_core.models.config import ModelConfig
from vlparse_core.structure import Box, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId
from vlparse_core.syntax.node_types import TypedCaption

# All of these were chosen on dev. First, what the detector's own logits and the prior add to the matcher's score.
_PHRASE, _NOUN, _COLOUR, _OFF_CENTRE = 0.6, 0.5, 0.55, -1.0
_MEMBER_NOUN, _MEMBER_AREA = 1.0, -0.4  # A member is asked for in the singular, and may well be small.
_LAYOUT = 0.6  # The weight of a layout's log fit.
_SHARING_COST = 3.0  # What two things of one kind lose in log score, for each unit of IoU between their boxes.
_SUREST_HIT = float(expit(12 * 0.45))
_TAKEN = 3e-4  # The odds of a box that another thing of its kind has taken.
# How far below the best box a plural's other members may score, without and with a stated number.
_MEMBER_GAP, _COUNTED_GAP, _MOST_MEMBERS = 2.3, 5.0, 20
# The log odds that the best box truly holds the thing, and the odds that "the left one" is said of a lone thing.
_BEST_RIVAL, _ALONE, _MOST_RIVALS = 2.7, 0.04, 6


@dataclass(frozen=True)
class Scene:
    """A caption's things, and the boxes on offer for them. Only a detector with a text tower has `detections`."""

    things: Mapping[int, Thing]
    boxes: Sequence[Box]
    geometry: Geometry
    detections: Detections | None


def stated_layouts(
    graph: Sequence[Node], things: Mapping[int, Thing]
) -> Iterator[tuple[Node, Thing, Thing, Layout | None]]:
    """Each relationship between two things, with its subject, its object and any layout that it states."""
    for node in graph:
        if node.type == NodeType.RELATIONSHIP and node.subject in things and node.object in things:
            subject, target = things[int(node.subject or 0)], things[int(node.object or 0)]
            yield node, subject, target, layout_of(node.label, target.is_garment or target.is_part)


class GroundedScene(NamedTuple):
    """A grounded graph, with each thing's log scores of the boxes by itself and its posterior among the others."""

    grounded: Grounded
    scores: dict[int, Scores]
    posteriors: dict[int, Scores]


def ground_scene(
    graph: Sequence[Node], caption: TypedCaption, box_scores: BoxScores, scene: Scene, config: ModelConfig, kept: int
) -> GroundedScene:
    """Ground the things together. An object that names no thing gets no box, and nor do the nodes that rest on it."""
    matched, things, geometry, boxes = matched_tokens(graph, caption), scene.things, scene.geometry, scene.boxes
    scores = {head: object_scores(head, matched, box_scores, len(boxes)) for head in things}
    scores |= {head: _thing_scores(things[head], scores[head], scene) for head in things.keys() - box_scores.pins}
    posteriors = box_marginals(scores, _links(graph, matched, box_scores, scene))
    # A box is right from an IoU of a half with the truth.
    hits = (expit(12 * (geometry.iou - 0.55)) / _SUREST_HIT).astype(np.float64)
    rankings: dict[int, Ranking] = {}
    members: dict[NodeId, list[Box]] = {}
    taken: dict[str, list[int]] = defaultdict(list)
    # Two things of one kind may have the same posterior, so the surer one chooses first.
    for head in sorted(things, key=lambda head: -round(float(posteriors[head].max()), 4)):
        thing, posterior = things[head], posteriors[head]
        if not thing.is_plural and thing.noun and taken[thing.kind] and head not in box_scores.pins:
            posterior = posterior * np.where((geometry.iou[taken[thing.kind]] >= 0.5).any(0), _TAKEN, 1)
            posterior = posteriors[head] = posterior / posterior.sum()
        ranking = least_risk(posterior, boxes, hits, kept) if config.minimum_risk else likeliest(posterior, boxes, kept)
        ranking = ranking[:1] if head in box_scores.pins else ranking  # No other box has a chance.
        if not thing.is_plural:
            taken[thing.kind].append(boxes.index(ranking[0][0]))
        elif config.group_share:
            gap, most = (_COUNTED_GAP, thing.number) if thing.number else (_MEMBER_GAP, _MOST_MEMBERS)
            found = geometry.distinct(np.log(posterior.clip(1e-30)), gap, most)
            members[head] = sorted(boxes[one] for one in found)
            chance = float(posterior[np.any([geometry.holds_same(one) for one in found], 0)].sum())
            ranking = led_by(union(members[head]), min(chance, 1), ranking)
        rankings[head] = ranking
    boxed, candidates = ground(graph, rankings, len(caption.tokens), kept)
    nodes = (replace(node, instances=tuple(members[node.id])) if node.id in members else node for node in boxed)
    return GroundedScene(Grounded(tuple(nodes), candidates), scores, posteriors)


def _thing_scores(thing: Thing, matched: Scores, scene: Scene) -> Scores:
    """The log score of each box for a thing or a member of it, given the matcher's."""
    geometry, seen, scores = scene.geometry, scene.detections, matched
    if seen:
        if not thing.phrase:  # The matcher has read "a me" or "a one".
            scores = seen.of_noun(thing) + 0.5 * geometry.log_area
        if thing.is_plural:
            scores = scores + _MEMBER_NOUN * seen.of_noun(thing) + _MEMBER_AREA * geometry.log_area
        else:
            scores = scores + _PHRASE * seen.of_phrase(thing) + _NOUN * seen.of_noun(thing)
        if thing.colours:
            scores = scores + _COLOUR * seen.of_colours(thing.colours)
    if thing.is_plural:
        return scores + (_place_scores(thing, geometry) if thing.extremes else 0)
    return at_extreme(thing, scores, geometry) if thing.extremes else scores + _OFF_CENTRE * geometry.off_centre


def _place_scores(thing: Thing, geometry: Geometry) -> Scores:
    """What "the dogs on the left" lose for being in the other half of the photo."""
    return np.log(geometry.on_side(thing.extremes).clip(0.02))


def at_extreme(thing: Thing, scores: Scores, geometry: Geometry) -> Scores:
    """The scores of "the leftmost dog", from those of "a dog", summed over which of the best boxes are truly dogs."""
    rivals = geometry.distinct(scores, np.inf, _MOST_RIVALS)
    odds = np.exp((scores[rivals] - scores.max()).astype(np.float64) + _BEST_RIVAL)
    order = np.argsort(-geometry.towards(thing.extremes)[rivals], kind="stable")
    chances = np.full(len(rivals), 1e-9)
    for is_true in product((False, True), repeat=len(rivals)):
        if len(true := order[list(is_true)]) > thing.rank:
            chances[true[thing.rank]] += odds[true].prod() * (_ALONE if len(true) == 1 else 1)
    result = scores - scores.max() + np.log(1e-9)
    for rival, chance in reversed(list(zip(rivals, chances / chances.sum(), strict=True))):
        result = np.where(geometry.iou[rival] >= SAME, np.minimum(scores - scores[rival], 0) + np.log(chance), result)
    return result


def _links(graph: Sequence[Node], matched: Mapping[NodeId, int], box_scores: BoxScores, scene: Scene) -> list[Link]:
    """The links between things. They are kept in order until they close a cycle, so a word's further nodes come last.

    A denied relationship says nothing of the boxes. The matcher knows no directions, and reads only the "of" of some.
    """
    geometry, things = scene.geometry, scene.things
    stated = [one for one in stated_layouts(graph, things) if not one[0].negated]
    is_free = box_scores.relationships is None  # Given relationships act through the matcher.
    read = [node for node, _, _, layout in stated if layout not in DIRECTED or not is_free]
    learned = matched_links(read, matched, box_scores)
    first: list[Link] = []
    further: list[Link] = []
    for node, subject, target, layout in stated:
        links = first if node.id == node.head else further
        if node.id in learned:
            links.append(learned[node.id])
        elif layout in DIRECTED:
            links.append(Link(subject.node.head, target.node.head, -_SHARING_COST * geometry.iou))
        if layout:
            links.append(Link(subject.node.head, target.node.head, _LAYOUT * geometry.log_fit(layout)))
    kinds = {head: thing.kind for head, thing in things.items()}
    apart = [Link(one, other, -_SHARING_COST * geometry.iou) for one, other in alike(kinds)]
    owned = [
        Link(thing.owner, head, geometry.log_fit(Layout.WEARS))
        for head, thing in things.items()
        if thing.owner and thing.owner in things and thing.owner != head and (thing.is_part or thing.is_garment)
    ]
    return [*first, *apart, *owned, *further]
