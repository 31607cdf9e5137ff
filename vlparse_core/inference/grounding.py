"""Grounding: ranked boxes for a scene graph's objects, and from those each token's alignments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.graphs.inflection import singular
from vlparse_core.graphs.lexicon import is_person
from vlparse_core.graphs.things import is_plural_object
from vlparse_core.inference.box_scores import BoxScores
from vlparse_core.inference.joint_decoding import Link, box_marginals
from vlparse_core.models.batch import matched_phrases
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.matchers.relationships import IOU, pair_geometry
from vlparse_core.structure import Alignment, Box, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId
from vlparse_core.syntax.node_types import TypedCaption

Ranking = list[tuple[Box, float]]  # An object's likeliest regions with their probabilities, best first.


def likeliest(posterior: Float[np.ndarray, "box"], boxes: Sequence[Box], kept: int) -> Ranking:
    """The `kept` boxes of the highest posterior."""
    return [(boxes[index], float(posterior[index])) for index in np.argsort(-posterior, kind="stable")[:kept]]


def least_risk(
    posterior: Float[np.ndarray, "box"], boxes: Sequence[Box], hits: Float[np.ndarray, "box box"], kept: int
) -> Ranking:
    """The `kept` boxes of minimum risk: each is the likeliest to be right where those before it are wrong.

    That probability is its score. `hits` is the probability that one box counts as right if another is true.
    """
    ranking, left, barred = [], posterior, np.zeros(len(boxes))
    for _ in range(min(kept, len(boxes))):
        chances = hits @ left
        best = int((chances + barred).argmax())
        ranking.append((boxes[best], float(chances[best])))
        left, barred[best] = left * (1 - hits[best]), -np.inf
    return ranking


def with_group(ranking: Ranking, posterior: Float[np.ndarray, "box"], boxes: Sequence[Box], share: float) -> Ranking:
    """A plural's ranking, which starts with one box around all that have `share` of the best one's posterior."""
    members = np.flatnonzero(posterior >= share * posterior.max())
    group = union([boxes[index] for index in members.tolist()])
    if group == ranking[0][0] or len(members) < 2:
        return ranking
    return led_by(group, float(posterior[members].sum()), ranking)


def led_by(group: Box, chance: float, ranking: Ranking) -> Ranking:
    """The ranking with a group's box put first, at no less than the chance of the box that was first."""
    chance = max(chance, ranking[0][1])
    others = [(box, own * (1 - chance)) for box, own in ranking if box != group]
    return [(group, chance), *others][: len(ranking)]


CANDIDATES = 5
_SHARING_COST = 1.5  # What two objects of one kind lose in log score, for each unit of IoU between their boxes.
_SIDES, _WRONG_SIDE_COST = ("left of", "right of"), 2.0
_STEEPNESS = 3  # A box stands in for another with the chance of their IoU to this power.


class Grounded(NamedTuple):
    """A scene graph whose objects have boxes, and each token's alignments, best first."""

    scene_graph: tuple[Node, ...]
    candidates: tuple[tuple[Alignment, ...], ...]


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores.astype(np.float64) - scores.max())
    return weights / weights.sum()


def matched_tokens(graph: Sequence[Node], caption: TypedCaption) -> dict[NodeId, int]:
    """The token that stands for each node before the matcher. A node has none if the matcher reads none of its words.

    The matcher's phrases come from the tags alone, so an object's head may lie inside a longer one.
    """
    phrase_of = {token: mention.head for mention in caption.mentions for token in mention.nouns}
    found: dict[NodeId, int] = {}
    for node in graph:
        if node.type == NodeType.RELATIONSHIP:
            if read := [token for token in node.tokens if caption.types.get(token) == NodeType.RELATIONSHIP]:
                found[node.id] = read[-1]
        elif node.head in caption.types:
            found[node.id] = phrase_of.get(node.head, node.head)
    return found


def object_scores(head: int, matched: Mapping[NodeId, int], scores: BoxScores, boxes: int) -> Float[np.ndarray, "box"]:
    """The score of each box for an object. A pin decides alone, and without a phrase all boxes score the same."""
    token = head if head in scores.pins else matched.get(head)
    return scores.of_word(token) if token and token in scores.positions else np.zeros(boxes, np.float32)


def _side_link(node: Node, boxes: Sequence[Box]) -> Link:
    """The link of "to the left of" or "to the right of". The matcher would read only its "of", which means "within"."""
    middles = np.array([left + right for left, _, right, _ in boxes])
    is_left = middles[:, None] < middles
    holds = is_left if node.label.endswith(_SIDES[0]) else is_left.T
    return Link(int(node.subject or 0), int(node.object or 0), np.where(holds, 0.0, -_WRONG_SIDE_COST))


def matched_links(graph: Sequence[Node], matched: Mapping[NodeId, int], scores: BoxScores) -> dict[NodeId, Link]:
    """A link for each relationship that the matcher can score, by its id."""
    stated = [
        (int(node.subject), node.id, int(node.object))
        for node in graph
        if node.subject and node.object and matched.keys() >= {node.id, *node.arguments}
    ]
    if not stated:
        return {}
    tables = scores.of_triples([(matched[one], matched[link], matched[other]) for one, link, other in stated])
    return {name: Link(one, other, table) for (one, name, other), table in zip(stated, tables, strict=True)}


def alike(kinds: Mapping[int, str]) -> Iterator[tuple[int, int]]:
    """Each object with the one before it of its kind. The reader has kept the two apart, so they are two things."""
    latest: dict[str, int] = {}
    for head, kind in kinds.items():
        if kind in latest:
            yield latest[kind], head
        latest[kind] = head


def _kind(thing: Node) -> str:
    noun = thing.label.rpartition(" ")[2]
    return "person" if is_person(singular(noun)) else noun


def ground_jointly(
    graph: Sequence[Node],
    caption: TypedCaption,
    box_scores: BoxScores,
    boxes: Sequence[Box],
    config: ModelConfig,
    kept: int,
) -> Grounded:
    """Ground the objects together, so that the relationships between them have a say in their boxes."""
    matched = matched_tokens(graph, caption)
    things = {node.head: node for node in graph if node.type == NodeType.OBJECT}
    objects = {head: object_scores(head, matched, box_scores, len(boxes)) for head in things}
    corners = torch.tensor(boxes)
    overlaps = pair_geometry(corners[:, None], corners)[..., IOU].clamp(0, 1).double().numpy()
    # A denied relationship says nothing of the boxes. Links are kept in order until they close a cycle, so a word's
    # further nodes, which coordination gives, come last.
    stated = [node for node in graph if node.type == NodeType.RELATIONSHIP and not node.negated]
    sides = _SIDES if config.reads_tags else ()  # A model without tags has no list of words either.
    links = [_side_link(node, boxes) for node in stated if node.label.endswith(sides)]
    stated = [node for node in stated if not node.label.endswith(sides)]
    links += matched_links([node for node in stated if node.id == node.head], matched, box_scores).values()
    kinds = {head: _kind(thing) if config.reads_tags else thing.label for head, thing in things.items()}
    links += [Link(one, other, -_SHARING_COST * overlaps) for one, other in alike(kinds)]
    links += matched_links([node for node in stated if node.id != node.head], matched, box_scores).values()
    hits = overlaps**_STEEPNESS
    rankings = {}
    for head, posterior in box_marginals(objects, links).items():
        ranking = least_risk(posterior, boxes, hits, kept) if config.minimum_risk else likeliest(posterior, boxes, kept)
        ranking = ranking[:1] if head in box_scores.pins else ranking  # No other box has a chance.
        is_group = config.group_share and (not config.reads_tags or is_plural_object(things[head], caption))
        rankings[head] = with_group(ranking, posterior, boxes, config.group_share) if is_group else ranking
    return ground(graph, rankings, len(caption.tokens), kept)


def ground_alone(
    graph: Sequence[Node], caption: TypedCaption, box_scores: BoxScores, boxes: Sequence[Box], kept: int
) -> Grounded:
    """Ground each word to its own best node, whatever its neighbours take (equation 8 of Lou et al., 2022)."""
    candidates: list[tuple[Alignment, ...]] = [()] * len(caption.tokens)
    for token in matched_phrases(caption):
        kind = caption.types[token]
        if kind != NodeType.RELATIONSHIP:
            ranked = [((box,), own) for box, own in likeliest(softmax(box_scores.of_word(token)), boxes, kept)]
        else:
            scores = box_scores.of_triples([(None, token, None)])[0]
            if len(boxes) > 1:
                np.fill_diagonal(scores, -np.inf)
            posterior = softmax(scores)
            best = zip(*np.unravel_index(np.argsort(-posterior, None, "stable")[:kept], posterior.shape), strict=True)
            ranked = [((boxes[i], boxes[j]), float(posterior[i, j])) for i, j in best]
        candidates[token - 1] = tuple(Alignment(kind, chosen, round(own, 6)) for chosen, own in ranked)
    matched, boxed = matched_tokens(graph, caption), list(graph)
    for place, node in enumerate(graph):
        if node.type == NodeType.OBJECT:
            ranking = likeliest(softmax(object_scores(node.head, matched, box_scores, len(boxes))), boxes, kept)
            ranking = ranking[:1] if node.head in box_scores.pins else ranking
            boxed[place] = replace(node, box=ranking[0][0])
            for token in node.tokens:
                if token == node.head or not candidates[token - 1] or caption.tag(token) == "PRP":
                    candidates[token - 1] = tuple(Alignment(node.type, (box,), round(own, 6)) for box, own in ranking)
    return Grounded(tuple(boxed), tuple(candidates))


def ground(graph: Sequence[Node], rankings: Mapping[int, Ranking], length: int, kept: int = CANDIDATES) -> Grounded:
    """Ground a graph by its objects' rankings, which go by head token. Other nodes take their objects' boxes.

    A token that is part of several nodes takes the alignments of the first. An object with no ranking gets no box.
    """
    by_id: dict[object, Ranking] = {
        node.id: rankings[node.head] for node in graph if node.type == NodeType.OBJECT and node.head in rankings
    }
    candidates: list[tuple[Alignment, ...]] = [()] * length
    for node in graph:
        if not (free := [token for token in node.tokens if not candidates[token - 1]]):
            continue
        ranked = [by_id.get(argument, ()) for argument in node.arguments or (node.id,)]
        boxes = list(product(*([box for box, _ in one] for one in ranked)))
        chances = [round(prod(own), 6) for own in product(*([chance for _, chance in one] for one in ranked))]
        order = sorted(range(len(chances)), key=chances.__getitem__, reverse=True)[:kept]
        best = tuple(Alignment(node.type, boxes[index], chances[index]) for index in order)
        for token in free:
            candidates[token - 1] = best
    boxed = tuple(replace(node, box=by_id[node.id][0][0]) if node.id in by_id else node for node in graph)
    return Grounded(boxed, tuple(candidates))
