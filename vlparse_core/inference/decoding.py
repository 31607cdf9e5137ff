"""From an encoded caption and photo to a joint parse: the tree, the scene graph read off it, and their boxes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from vlparse_core.charts.distribution import Arc, TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.by_roles import graph_by_roles
from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.graphs.things import Thing, things_of
from vlparse_core.inference.attachments import rival_arcs
from vlparse_core.inference.box_scores import BoxScores, matcher_scorer, phrase_scorer, word_positions
from vlparse_core.inference.detections import Detections, Embed
from vlparse_core.inference.encoded import ChosenTree, Encoded
from vlparse_core.inference.feedback import attachment_bonus
from vlparse_core.inference.geometry import Geometry, Scores
from vlparse_core.inference.grounding import ground_alone, ground_jointly
from vlparse_core.inference.phrase_scores import PhotoNodes, PhraseLayers
from vlparse_core.inference.scene_grounding import Scene, ground_scene
from vlparse_core.inference.support import queries, with_support
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.structure import ROOT, Alignment, Constraints, NodeType, Pair, Reattachment
from vlparse_core.structure.sentence import Span
from vlparse_core.structure.tree import joined_posteriors
from vlparse_core.syntax.analyser import joined
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.regions import Regions


@dataclass(frozen=True)
class LabelledPair(Pair):
    """A pair whose given heads come with their relations, by which the graph is read."""

    relations: tuple[str | None, ...] | None = None


@dataclass(frozen=True)
class Decoded:
    """A parse with what chose it: each sentence's trees after the grounding's feedback, and the boxes' scores.

    Where the photo's evidence was weighed, `thing_scores` has each thing's own scores of the boxes, by its token.
    """

    parse: DrawnParse
    sentences: Sequence[Encoded]
    box_scores: BoxScores | None
    thing_scores: Mapping[int, Scores] | None = field(default=None, kw_only=True)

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
        if not 1 <= number <= (count := len(self.parse.sentence_spans)):
            raise VlparseError(f"There is no sentence {number}: the caption has {count}, counted from 1.")
        span, scores = self.parse.sentence_spans[number - 1], self.box_scores
        if scores:
            scores = replace(scores, positions={token - span[0] + 1: own for token, own in scores.positions.items()})
        own = self.thing_scores and {token - span[0] + 1: one for token, one in self.thing_scores.items()}
        return Decoded(self.parse.sentence(span), self.sentences[number - 1 : number], scores, thing_scores=own)


@dataclass(frozen=True)
class Reading:
    """A text's trees and graph before the photo's boxes have a say, with what the decoding must keep and obey."""

    sentences: Sequence[Encoded]
    pair: Pair
    constraints: Constraints
    caption: TypedCaption
    trees: Sequence[ChosenTree]

    @classmethod
    def of(cls, sentences: Sequence[Encoded], pair: Pair, constraints: Constraints) -> "Reading":
        """Each sentence gets its own tree, unless the pair gives it."""
        caption = joined([one.caption for one in sentences])
        spans = pair.sentences or ((1, len(caption.tokens)),)
        wishes = _by_sentence(constraints, spans)
        if pair.heads is None:
            trees = [one.best_tree(own) for one, own in zip(sentences, wishes, strict=True)]
        else:
            trees = [_given_tree(pair.heads, span) for span in spans]
        return cls(sentences, pair, constraints, caption, trees)

    @cached_property
    def parse(self) -> DrawnParse:
        """The parse with one graph off all the trees, and no boxes."""
        return _ungrounded(self.pair, self.caption, self.sentences, self.trees)

    @cached_property
    def things(self) -> dict[int, Thing]:
        return things_of(self.parse.scene_graph, self.caption)

    @property
    def queries(self) -> set[str]:
        """The texts that the detector will be asked for. Embedding those of many readings together is faster."""
        first = self.sentences[0]
        is_asked = first.regions and first.model.config.reads_patches
        return queries(self.parse.scene_graph, self.caption, self.things) if is_asked else set()

    def with_bonuses(self, bonuses: Iterable[Mapping[Arc, float]], weight: float) -> "Reading":
        """The reading after each sentence's arcs have gained a weighted bonus."""
        sentences = [one.with_bonus(own, weight) for one, own in zip(self.sentences, bonuses, strict=True)]
        if all(one.bonus is None for one in sentences):
            return self
        wishes = _by_sentence(self.constraints, self.parse.sentence_spans)
        each = zip(sentences, wishes, self.trees, strict=True)
        trees = [tree if one.bonus is None else one.best_tree(own) for one, own, tree in each]
        return replace(self, sentences=sentences, trees=trees)


class SharedPhoto:
    """What the captions of one photo share as they are decoded: the detector's scores and the matcher's nodes."""

    def __init__(self, model: VLGAE, regions: Regions, embed: Embed) -> None:
        self.regions, self._matcher = regions, model.matcher
        self.detections = Detections(regions, embed) if model.config.reads_patches else None
        self._phrases = None
        if type(model.matcher) is PhraseMatcher and model.config.joint_decoding:
            every = self.detections.table.regions if self.detections else regions
            self._phrases = (layers := PhraseLayers(model.matcher)), PhotoNodes(layers, every.features)

    def box_scores(self, reading: Reading, seen: Detections | None, pins: Mapping[int, int]) -> BoxScores | None:
        """The matcher's scores of the boxes that are `seen`, or else of the regions. None if there is no matcher."""
        sentences, trees, regions = reading.sentences, reading.trees, seen.regions if seen else self.regions
        positions, given = word_positions(sentences), reading.pair.relationships
        if self._phrases:
            layers, nodes = self._phrases
            own = nodes.of(seen.rows if seen else np.arange(len(regions.boxes)))
            return BoxScores(phrase_scorer(layers, sentences, trees, regions, own), positions, given, pins)
        if self._matcher:
            return BoxScores(matcher_scorer(self._matcher, sentences, trees, regions), positions, given, pins)
        return None


def decode(reading: Reading, photo: SharedPhoto | None, kept: int) -> Decoded:
    """The parse that keeps what the pair gives and obeys the constraints. Each word keeps `kept` candidates.

    The boxes of the pins must be among the regions. Where the pair gives the boxes, there are no others: no patch's,
    and no group's.
    """
    pair, caption, first = reading.pair, reading.caption, reading.sentences[0]
    config, seen = first.model.config, photo.detections if photo else None
    seen = seen.widened(list(reading.things.values())) if seen and not pair.boxes else seen
    regions = seen.regions if seen else first.regions
    proposals = seen.proposals if seen else regions.proposals if regions else ()
    pins = {_object_of(token, reading): proposals.index(box) for token, box in reading.constraints.pins}
    scores = photo.box_scores(reading, seen, pins) if photo else None
    if regions is None or scores is None:
        return Decoded(reading.parse, reading.sentences, None)

    moved: tuple[Reattachment, ...] = ()
    if pair.heads is None and config.feedback and config.joint_decoding:
        reading, moved = _reranked(reading, seen, pins) if seen else (_fed_back(reading, scores), ())
    parse, settings = reading.parse, replace(config, group_share=0) if pair.boxes else config
    own: Mapping[int, Scores] | None = None
    if not config.joint_decoding:
        graph, candidates = ground_alone(parse.scene_graph, caption, scores, proposals, kept)
    elif not config.evidence:
        graph, candidates = ground_jointly(parse.scene_graph, caption, scores, proposals, settings, kept)
    else:
        scene = Scene(reading.things, proposals, seen.geometry if seen else Geometry(regions.boxes, regions.size), seen)
        (graph, candidates), own, posteriors = ground_scene(parse.scene_graph, caption, scores, scene, settings, kept)
        if seen:
            graph = with_support(replace(parse, scene_graph=graph), caption, reading.things, seen, posteriors)
    groups = dict.fromkeys(node.box for node in graph if node.box and node.box not in proposals)
    parse = replace(
        parse,
        alignments=tuple(ranked[0] if ranked else Alignment(score=0.0) for ranked in candidates),
        scene_graph=graph,
        proposals=(*proposals, *groups),
        candidates=candidates,
        reattachments=moved or None,
    )
    return Decoded(parse, reading.sentences, scores, thing_scores=own)


def _fed_back(reading: Reading, scores: BoxScores) -> Reading:
    graph, spans = reading.parse.scene_graph, reading.parse.sentence_spans
    bonuses = (attachment_bonus(graph, reading.caption, scores, span) for span in spans)
    return reading.with_bonuses(bonuses, reading.sentences[0].model.config.feedback)


def _reranked(reading: Reading, seen: Detections, pins: Mapping[int, int]) -> tuple[Reading, tuple[Reattachment, ...]]:
    """The reading that the words and the photo together prefer, and the arcs that the photo changed."""
    spans = reading.parse.sentence_spans
    each = zip(reading.sentences, reading.trees, _by_sentence(reading.constraints, spans), spans, strict=True)
    read = (reading.parse.scene_graph, reading.things) if len(spans) == 1 else None
    rivals = [
        rival_arcs(one, tree, wishes, seen, {token - first + 1: box for token, box in pins.items()}, read)
        for one, tree, wishes, (first, _) in each
    ]
    bonuses = ({arc: rival.bonus for arc, rival in own.items()} for own in rivals)
    after = reading.with_bonuses(bonuses, reading.sentences[0].model.config.evidence_weight)
    moved = (
        Reattachment(child + first - 1, (old := tree.heads[child - 1]) and old + first - 1, *rival.reason)
        for own, tree, new, (first, _) in zip(rivals, reading.trees, after.trees, spans, strict=True)
        for (head, child), rival in own.items()
        if new.heads[child - 1] == head
    )
    return after, tuple(sorted(moved, key=lambda one: one.token))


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
    predicted = tuple(relation for own in each for relation in own or ()) if all(each) else None
    relations = pair.relations if isinstance(pair, LabelledPair) else predicted
    reads_tags = sentences[0].model.config.reads_tags
    graph = read_scene_graph(caption, heads, relations) if reads_tags else graph_by_roles(caption, heads)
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
        scene_graph=graph,
        sentences=pair.sentences,
    )


def _object_of(token: int, reading: Reading) -> int:
    for node in reading.parse.scene_graph:
        if node.type == NodeType.OBJECT and token in node.tokens:
            if reading.sentences[0].model.config.evidence and node.head not in reading.things:
                raise VlparseError(f"{node.label!r} names no thing, so it takes no box.")
            return node.head
    raise VlparseError("Only an object's word can be pinned. Attributes and relationships take their objects' boxes.")
