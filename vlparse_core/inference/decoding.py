"""From an encoded caption and photo to a joint parse: the tree, the scene graph read off it, and their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.charts.scores import Scores
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.untyped import read_scene_graph
from vlparse_core.inference.encoded import Encoded, Tree
from vlparse_core.inference.evidence import Evidence
from vlparse_core.inference.grounding import ground_alone, ground_jointly, softmax
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.structure import Alignment, Box, Node, NodeType, WhatIf
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption

_NEAREST = 4  # The heads on a preposition's left that are weighed.


def attachment_bonus(graph: Sequence[Node], tags: Sequence[str], evidence: Evidence) -> Float[np.ndarray, "head child"]:
    """By indices of tokens, from 0. `graph` is a first parse's, in which a verb stands for its subject.

    The bonus is the log of the relationship's mean weight over the two nouns' boxes, less the mean for all its heads.
    """
    stands_for = {node.head: node.head for node in graph if node.type == NodeType.OBJECT}
    for node in graph:
        verbs = [token for token in node.tokens if tags[token - 1] in VERB_TAGS and node.arguments]
        stands_for |= dict.fromkeys(verbs, int(node.arguments[0] or 0)) if verbs else {}
    bonus = np.zeros((len(tags), len(tags)), np.float32)
    for node in graph:
        heads = sorted(head for head in stands_for if head < node.head)[-_NEAREST:]
        if node.object and tags[node.head - 1] in PREPOSITION_TAGS and len({stands_for[head] for head in heads}) > 1:
            triples = [(stands_for[head], node.head, int(node.object)) for head in heads]
            target = softmax(evidence.of_word(int(node.object)))
            fits = np.log(
                [
                    softmax(evidence.of_word(subject)) @ np.exp(scores.astype(np.float64)) @ target
                    for (subject, _, _), scores in zip(triples, evidence.of_triples(triples), strict=True)
                ]
            )
            bonus[np.array(heads) - 1, node.head - 1] = fits - fits.mean()
    return bonus


@dataclass(frozen=True)
class Given:
    """What is known in advance. With `has_boxes`, the proposals are the only boxes, and no group gets its own."""

    heads: tuple[int, ...] | None = None
    has_boxes: bool = False
    relationships: Sequence[tuple[int, int]] | None = None


@dataclass(frozen=True)
class Decoded:
    """`scores` are those that chose the tree, and are None for a given one."""

    parse: DrawnParse
    scores: Scores | None
    evidence: Evidence | None


def decode(encoded: Encoded, proposals: Sequence[Box], given: Given, what_if: WhatIf, kept: int) -> Decoded:
    """Each word keeps `kept` candidates. The boxes of the pins are among the proposals."""
    config, caption, positions = encoded.model.config, encoded.caption, encoded.positions
    scores = None
    if given.heads is None:
        tree = encoded.tree(scores := encoded.scores, what_if)
    else:
        tree = given.heads, np.eye(len(given.heads) + 1)[list(given.heads)]
    parse = _ungrounded(caption, tree)
    pins = {_object_of(token, parse.scene_graph): proposals.index(box) for token, box in what_if.pins}
    if (evidence := encoded.evidence(tree, given.relationships, pins)) is None:
        return Decoded(parse, scores, None)

    if scores and config.feedback and config.joint_decoding:
        bonus = attachment_bonus(parse.scene_graph, caption.tags, evidence)
        if bonus.any():
            extra = config.feedback * torch.from_numpy(bonus[np.ix_(positions, positions)]).to(scores.root.device)
            scores = scores._replace(attach=scores.attach + extra[..., None])
            parse = _ungrounded(caption, encoded.tree(scores, what_if))
    if config.joint_decoding:
        settings = replace(config, group_share=0) if given.has_boxes else config
        grounding = ground_jointly(parse.scene_graph, caption, evidence, proposals, settings, kept)
    else:
        grounding = ground_alone(parse.scene_graph, caption, evidence, proposals, kept)
    groups = dict.fromkeys(node.box for node in grounding.scene_graph if node.box and node.box not in proposals)
    grounded = replace(
        parse,
        alignments=grounding.alignments,
        scene_graph=grounding.scene_graph,
        proposals=(*proposals, *groups),
        candidates=grounding.candidates,
    )
    return Decoded(grounded, scores, evidence)


def _ungrounded(caption: TypedCaption, tree: Tree) -> DrawnParse:
    heads, posteriors = tree
    return DrawnParse(
        tokens=caption.tokens,
        tags=caption.tags,
        heads=heads,
        head_posteriors=tuple(map(tuple, posteriors.round(8).tolist())),
        alignments=(Alignment(score=0.0),) * len(heads),
        scene_graph=read_scene_graph(caption, heads),
    )


def _object_of(token: int, graph: Sequence[Node]) -> int:
    for node in graph:
        if node.type == NodeType.OBJECT and token in node.tokens:
            return node.head
    raise VlparseError("Only an object's word can be pinned. Attributes and relationships take their objects' boxes.")
