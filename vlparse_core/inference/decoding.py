"""From an encoded caption and photo to a joint parse: the tree, the scene graph read off it, and their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from vlparse_core.charts.scores import Scores
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.untyped import read_scene_graph
from vlparse_core.inference.encoded import Encoded, Tree
from vlparse_core.inference.evidence import Evidence
from vlparse_core.inference.feedback import attachment_bonus
from vlparse_core.inference.grounding import ground_alone, ground_jointly
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.structure import Alignment, Box, Node, NodeType, WhatIf
from vlparse_core.syntax.node_types import TypedCaption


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
