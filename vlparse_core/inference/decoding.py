"""From an encoded caption and photo to a joint parse: the tree, the scene graph read off it, and their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.inference.encoded import BoxScores, ChosenTree, Encoded, box_scores
from vlparse_core.inference.grounding import ground_alone, ground_jointly, softmax
from vlparse_core.models.positions import Positions
from vlparse_core.render.linked_view import DrawnParse
from vlparse_core.structure import ROOT, Alignment, Constraints, Node, NodeType, Pair
from vlparse_core.structure.sentence import PREPOSITION_TAGS, VERB_TAGS, Span
from vlparse_core.structure.tree import joined_posteriors
from vlparse_core.syntax.analyser import joined
from vlparse_core.syntax.node_types import TypedCaption

_NEAREST = 4  # How many heads on a preposition's left the grounding weighs.


@dataclass(frozen=True)
class Decoded:
    """A parse with what chose it: each sentence's trees after the grounding's feedback, and the boxes' scores."""

    parse: DrawnParse
    sentences: Sequence[Encoded]
    box_scores: BoxScores | None

    @property
    def positions(self) -> Positions:
        """The words of the only sentence."""
        (only,) = self.sentences
        return only.positions

    @property
    def trees(self) -> TreeDistribution:
        """The distribution over the trees of the only sentence."""
        (only,) = self.sentences
        return only.trees

    def sentence(self, number: int) -> "Decoded":
        """One of the sentences, which count from 1, with its tokens counted from 1 too."""
        if not 1 <= number <= len(self.sentences):
            raise VlparseError(f"There is no sentence {number}: the caption has {len(self.sentences)}, counted from 1.")
        span, scores = self.parse.sentence_spans[number - 1], self.box_scores
        if scores:
            scores = replace(scores, positions={token - span[0] + 1: own for token, own in scores.positions.items()})
        return Decoded(self.parse.sentence(span), self.sentences[number - 1 : number], scores)


def decode(sentences: Sequence[Encoded], pair: Pair, constraints: Constraints, kept: int) -> Decoded:
    """The parse that keeps what the pair gives and obeys the constraints. Each word keeps `kept` candidates.

    Each sentence gets its own tree, and one graph is read off them all. The boxes of the pins must be among the
    proposals. Where the pair gives the boxes, no plural gets one of its own.
    """
    config, proposals = sentences[0].model.config, sentences[0].proposals
    caption = joined([one.caption for one in sentences])
    spans = pair.sentences or ((1, len(caption.tokens)),)
    wishes = _by_sentence(constraints, spans)
    if pair.heads is None:
        trees = [one.best_tree(own) for one, own in zip(sentences, wishes, strict=True)]
    else:
        trees = [_given_tree(pair.heads, span) for span in spans]
    parse = _ungrounded(pair, caption, sentences, trees)
    pins = {_object_of(token, parse.scene_graph): proposals.index(box) for token, box in constraints.pins}
    if (scores := box_scores(sentences, trees, pair.relationships, pins)) is None:
        return Decoded(parse, sentences, None)

    if pair.heads is None and config.feedback and config.joint_decoding:
        bonuses = (attachment_bonus(parse.scene_graph, caption, scores, span) for span in spans)
        sentences = [one.with_bonus(own, config.feedback) for one, own in zip(sentences, bonuses, strict=True)]
        if any(one.bonus is not None for one in sentences):
            trees = [
                tree if one.bonus is None else one.best_tree(own)
                for one, own, tree in zip(sentences, wishes, trees, strict=True)
            ]
            parse = _ungrounded(pair, caption, sentences, trees)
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
    return Decoded(parse, sentences, scores)


def attachment_bonus(
    graph: Sequence[Node], caption: TypedCaption, scores: BoxScores, sentence: Span | None = None
) -> dict[tuple[int, int], float]:
    """The grounding's feedback, by head and child: a preposition prefers the head whose box fits its object's best.

    `graph` is a first parse's, in which a verb stands for its subject. The bonus is the log of the relationship's mean
    weight over the two nouns' boxes, less the mean of that over all its heads. Its tokens are the sentence's own.
    """
    first, last = sentence or (1, len(caption.tokens))
    stands_for = {
        token: node.head
        for node in graph
        if node.type == NodeType.OBJECT
        for token in node.tokens
        if token == node.head or (token > node.head and token + 1 not in node.tokens)  # The end of a later mention.
        if caption.tag(token) != "PRP$"
    }
    graph = [node for node in graph if first <= node.head <= last]
    for node in graph:
        verbs = [token for token in node.tokens if caption.tag(token) in VERB_TAGS and node.arguments]
        stands_for |= dict.fromkeys(verbs, int(node.arguments[0] or 0)) if verbs else {}
    bonus: dict[tuple[int, int], float] = {}
    for node in graph:
        heads = sorted(head for head in stands_for if first <= head < node.head)[-_NEAREST:]
        is_preposition = caption.tag(node.head) in PREPOSITION_TAGS and not node.negated
        if node.object and is_preposition and len({stands_for[one] for one in heads}) > 1:
            triples = [(stands_for[head], node.head, int(node.object)) for head in heads]
            target = softmax(scores.of_word(int(node.object)))
            fits = np.log(
                [
                    softmax(scores.of_word(subject)) @ np.exp(of_pairs.astype(np.float64)) @ target
                    for (subject, _, _), of_pairs in zip(triples, scores.of_triples(triples), strict=True)
                ]
            )
            arcs = [(head - first + 1, node.head - first + 1) for head in heads]
            bonus |= zip(arcs, fits - fits.mean(), strict=True)
    return bonus


def _by_sentence(constraints: Constraints, sentences: Sequence[Span]) -> list[Constraints]:
    """Each sentence's constraints on arcs, by its own tokens. An arc between two sentences is in no tree."""
    if len(sentences) == 1 or not constraints:
        return [constraints] * len(sentences)
    number = {token: index for index, (first, last) in enumerate(sentences) for token in range(first, last + 1)}
    for head, child in (*constraints.forced, *constraints.forbidden):
        if child not in number or (head != ROOT and head not in number):
            raise VlparseError(f"An arc joins two of the caption's {len(number)} tokens, or the root and one of them.")
    for head, child in constraints.forced:
        if head != ROOT and number[head] != number[child]:
            raise VlparseError(
                f"Token {child} is in sentence {number[child] + 1}, and token {head} in sentence {number[head] + 1}. "
                "Each sentence has its own tree, so choose a head in the same one."
            )

    def within(arcs: Sequence[tuple[int, int]], first: int, last: int) -> tuple[tuple[int, int], ...]:
        inside = [(h, c) for h, c in arcs if first <= c <= last and (h == ROOT or first <= h <= last)]
        return tuple((head and head - first + 1, child - first + 1) for head, child in inside)

    return [Constraints(within(constraints.forced, *one), within(constraints.forbidden, *one)) for one in sentences]


def _given_tree(heads: Sequence[int], sentence: Span) -> ChosenTree:
    first, last = sentence
    own = [head and head - first + 1 for head in heads[first - 1 : last]]
    return ChosenTree(tuple(own), np.eye(len(own) + 1)[own])


def _ungrounded(
    pair: Pair, caption: TypedCaption, sentences: Sequence[Encoded], trees: Sequence[ChosenTree]
) -> DrawnParse:
    heads: tuple[int, ...] = ()
    for tree in trees:
        heads += tuple(head and head + len(heads) for head in tree.heads)
    each = [one.relations(tree.heads) for one, tree in zip(sentences, trees, strict=True)]
    relations = tuple(relation for own in each for relation in own or ()) if all(each) else None
    return DrawnParse(
        id=pair.id,
        tokens=caption.tokens,
        tags=pair.tags,
        image=pair.image,
        photo=pair.image,
        heads=heads,
        relations=relations,
        head_posteriors=joined_posteriors([tree.posteriors.round(8).tolist() for tree in trees]),
        alignments=(Alignment(score=0.0),) * len(heads),
        scene_graph=read_scene_graph(caption, heads, relations),
        sentences=pair.sentences,
    )


def _object_of(token: int, graph: Sequence[Node]) -> int:
    for node in graph:
        if node.type == NodeType.OBJECT and token in node.tokens:
            return node.head
    raise VlparseError("Only an object's word can be pinned. Attributes and relationships take their objects' boxes.")
