"""From an encoded caption and photo to a joint parse: the tree, the scene graph read off it, and their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.untyped import read_scene_graph
from vlparse_core.inference.encoded import BoxScores, ChosenTree, Encoded
from vlparse_core.inference.grounding import ground_alone, ground_jointly, softmax
from vlparse_core.models.positions import Positions
from vlparse_core.render.linked_view import DrawnParse
from vlparse_core.structure import Alignment, Constraints, Node, NodeType, Pair
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption

_NEAREST = 4  # How many heads on a preposition's left the grounding weighs.


@dataclass(frozen=True)
class Decoded:
    """A parse with what chose it: the distribution over trees after the grounding's feedback, and the boxes' scores."""

    parse: DrawnParse
    positions: Positions
    trees: TreeDistribution
    box_scores: BoxScores | None


def decode(encoded: Encoded, pair: Pair, constraints: Constraints, kept: int) -> Decoded:
    """The parse that keeps what the pair gives and obeys the constraints. Each word keeps `kept` candidates.

    The boxes of the pins must be among the proposals. Where the pair gives the boxes, no plural gets one of its own.
    """
    config, caption, proposals, trees = encoded.model.config, encoded.caption, encoded.proposals, encoded.trees
    if pair.heads is None:
        tree = encoded.best_tree(trees, constraints)
    else:
        tree = ChosenTree(pair.heads, np.eye(len(pair.heads) + 1)[list(pair.heads)])
    parse = _ungrounded(pair, caption, tree)
    pins = {_object_of(token, parse.scene_graph): proposals.index(box) for token, box in constraints.pins}
    if (scores := encoded.box_scores(tree, pair.relationships, pins)) is None:
        return Decoded(parse, encoded.positions, trees, None)

    if pair.heads is None and config.feedback and config.joint_decoding:
        bonus = encoded.positions.chart_weights(attachment_bonus(parse.scene_graph, caption, scores))
        if bonus.any():
            trees = trees.reweighted(config.feedback * torch.from_numpy(bonus[None]).to(encoded.words.mask.device))
            parse = _ungrounded(pair, caption, encoded.best_tree(trees, constraints))
    if config.joint_decoding:
        settings = replace(config, group_share=0) if pair.boxes else config
        graph, candidates = ground_jointly(parse.scene_graph, caption, scores, proposals, settings, kept)
    else:
        graph, candidates = ground_alone(parse.scene_graph, caption, scores, proposals, kept)
    groups = dict.fromkeys(node.box for node in graph if node.box and node.box not in proposals)
    alignments = tuple(ranked[0] if ranked else Alignment(score=0.0) for ranked in candidates)
    parse = replace(
        parse, alignments=alignments, scene_graph=graph, proposals=(*proposals, *groups), candidates=candidates
    )
    return Decoded(parse, encoded.positions, trees, scores)


def attachment_bonus(graph: Sequence[Node], caption: TypedCaption, scores: BoxScores) -> dict[tuple[int, int], float]:
    """The grounding's feedback, by head and child: a preposition prefers the head whose box fits its object's best.

    `graph` is a first parse's, in which a verb stands for its subject. The bonus is the log of the relationship's mean
    weight over the two nouns' boxes, less the mean of that over all its heads.
    """
    stands_for = {node.head: node.head for node in graph if node.type == NodeType.OBJECT}
    for node in graph:
        verbs = [token for token in node.tokens if caption.tag(token) in VERB_TAGS and node.arguments]
        stands_for |= dict.fromkeys(verbs, int(node.arguments[0] or 0)) if verbs else {}
    bonus: dict[tuple[int, int], float] = {}
    for node in graph:
        heads = sorted(head for head in stands_for if head < node.head)[-_NEAREST:]
        if node.object and caption.tag(node.head) in PREPOSITION_TAGS and len({stands_for[one] for one in heads}) > 1:
            triples = [(stands_for[head], node.head, int(node.object)) for head in heads]
            target = softmax(scores.of_word(int(node.object)))
            fits = np.log(
                [
                    softmax(scores.of_word(subject)) @ np.exp(of_pairs.astype(np.float64)) @ target
                    for (subject, _, _), of_pairs in zip(triples, scores.of_triples(triples), strict=True)
                ]
            )
            bonus |= {(head, node.head): fit for head, fit in zip(heads, fits - fits.mean(), strict=True)}
    return bonus


def _ungrounded(pair: Pair, caption: TypedCaption, tree: ChosenTree) -> DrawnParse:
    return DrawnParse(
        tokens=caption.tokens,
        tags=pair.tags,
        image=pair.image,
        heads=tree.heads,
        head_posteriors=tuple(map(tuple, tree.posteriors.round(8).tolist())),
        alignments=(Alignment(score=0.0),) * len(tree.heads),
        scene_graph=read_scene_graph(caption, tree.heads),
    )


def _object_of(token: int, graph: Sequence[Node]) -> int:
    for node in graph:
        if node.type == NodeType.OBJECT and token in node.tokens:
            return node.head
    raise VlparseError("Only an object's word can be pinned. Attributes and relationships take their objects' boxes.")
