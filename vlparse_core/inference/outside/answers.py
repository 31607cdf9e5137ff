"""An outside model's answer for a text: asked a sentence at a time, joined, and held to any constraints on its arcs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.photo import Pixels
from vlparse_core.inference.outside.code import OutsideModel
from vlparse_core.interchange.arc_scores import ArcScores, checked_arc_scores, decode_arc_scores
from vlparse_core.interchange.records import parse_of_record
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.structure import ROOT, Constraints, JointParse, Node, Pair
from vlparse_core.structure.sentence import Span, by_sentence
from vlparse_core.structure.tree import check_tree, joined_posteriors

GROUNDER = "default"
GROUNDED = f"The model gave a tree and no boxes, so the boxes, the support and any score are those of “{GROUNDER}”."
_OF_THE_INPUT = ("id", "image", "text", "caption", "tokens", "sentences")
_OF_BOXES = ("spans", "boxes", "alignments", "candidates")
_LABELS = ("tags", "relations", "lemmas")


@dataclass(frozen=True, kw_only=True, eq=False)
class BorrowedParse(DrawnParse):
    """An outside model's parse whose boxes are those of `default`."""


def lacks_borrowed_score(parse: JointParse) -> bool:
    """Whether `default` is to score an outside model's parse: it gave the boxes, and the model gave no score."""
    return isinstance(parse, BorrowedParse) and parse.score is None


@dataclass(frozen=True)
class Answer:
    """What the model `name` said of a text, with any arc scores, which are 0 across sentences.

    One that `speaks_of_boxes` keeps its own, even if it found none. `problems` are its spans' faults.
    """

    name: str
    parse: JointParse
    scores: ArcScores | None
    speaks_of_boxes: bool
    problems: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: OutsideModel, pair: Pair, pixels: Pixels | None) -> "Answer":
        """Ask the model for each of the pair's sentences. Heads that the pair gives take the place of the model's."""
        each = [_of_sentence(model, tokens, pixels) for tokens in by_sentence(pair.tokens or (), pair.sentences)]
        parse = each[0].parse if len(each) == 1 else _joined([one.parse for one in each], pair.sentences or ())
        parse = replace(parse, id=pair.id, image=pair.image, tags=parse.tags or pair.tags)
        scores = None
        if all(one.scores is not None for one in each):
            scores = np.array(joined_posteriors([np.asarray(one.scores).tolist() for one in each]))
        problems = tuple(problem for one in each for problem in one.problems)
        answer = cls(model.name, parse, scores, any(one.speaks_of_boxes for one in each), problems)
        return answer if pair.heads is None else answer._with_tree(pair.heads, None)

    @property
    def wants_boxes(self) -> bool:
        """Whether this is a tree, of heads or of brackets, from a model that leaves the boxes to another."""
        return not self.speaks_of_boxes and (self.parse.has_tree or self.parse.brackets is not None)

    @property
    def whole_tree(self) -> tuple[int, ...] | None:
        """The heads, if every token has one."""
        heads = tuple(head for head in self.parse.heads if head is not None)
        return heads if len(heads) == len(self.parse.tokens) else None

    def arc_scores(self, wanted: str) -> ArcScores:
        """The arc scores. Without them, the error says that what is `wanted` needs them."""
        if self.scores is None:
            raise VlparseError(f"{wanted} need `arc_scores`, which {self.name} does not return.")
        return self.scores

    def obeying(self, constraints: Constraints) -> "Answer":
        """The answer with the best tree that has the forced arcs and none of the forbidden ones."""
        if not (constraints.forced or constraints.forbidden):
            return self
        scores, length = self.arc_scores("Forced and forbidden arcs").copy(), len(self.parse.tokens)
        for head, child in (*constraints.forced, *constraints.forbidden):
            if not (ROOT <= head <= length and 1 <= child <= length):
                raise VlparseError(f"An arc joins two of the caption's {length} tokens, or the root and one of them.")
        for head, child in constraints.forced:
            scores[child - 1, np.arange(length + 1) != head] = -np.inf
        for head, child in constraints.forbidden:
            scores[child - 1, head] = -np.inf
        try:
            return self._with_tree(*decode_arc_scores(scores, length, self.parse.sentences))
        except VlparseError as error:
            raise VlparseError(
                "No tree obeys all of these: each sentence's tree has one root, no cycle, no crossing arcs "
                f"and no arc that {self.name} scores -inf."
            ) from error

    def _with_tree(self, heads: tuple[int, ...], posteriors: tuple[tuple[float, ...], ...] | None) -> "Answer":
        """The answer with another tree. Its relations were those of the model's own, so they go unless that stays."""
        relations = self.parse.relations if heads == self.parse.heads else None
        return replace(self, parse=replace(self.parse, heads=heads, head_posteriors=posteriors, relations=relations))


def _of_sentence(model: OutsideModel, tokens: Sequence[str], pixels: Pixels | None) -> Answer:
    stated = model.record(tokens, pixels)
    record = {key: value for key, value in stated.items() if value is not None and key not in _OF_THE_INPUT}
    problems: list[str] = []
    with located(f"The answer of {model.name} for {len(tokens)} tokens"):
        if "error" in record:
            raise VlparseError(str(record["error"]).encode(errors="replace").decode())
        scores = None
        if "arc_scores" in record:
            scores = checked_arc_scores(record.pop("arc_scores"), len(tokens))
            record = decode_arc_scores(scores, len(tokens))._asdict() | record
        parse = parse_of_record(
            record, tokens, None if pixels is None else (pixels.shape[1], pixels.shape[0]), problems
        )
        check_tree(parse.heads)
        if lost := {key: record[key] for key in _LABELS if key in record and getattr(parse, key) is None}:
            labelled = parse_of_record(lost | {"heads": parse.heads}, tokens)  # Beside spans, they are not read.
            parse = replace(parse, **{key: getattr(labelled, key) for key in lost})
    has_boxes = parse.has_boxes or parse.boxed_phrases or any(node.box for node in parse.scene_graph)
    placed = tuple(f"The answer of {model.name} for {' '.join(tokens)!r}: {problem}" for problem in problems)
    return Answer(model.name, parse, scores, bool(has_boxes) or any(key in record for key in _OF_BOXES), placed)


def _joined(sentences: Sequence[JointParse], spans: Sequence[Span]) -> JointParse:
    """The sentences' parses as one text's, whose tokens and nodes are counted through. Its score is their mean."""
    placed = [(first - 1, one) for (first, _), one in zip(spans, sentences, strict=True)]

    def column(name: str, filler: object = None) -> Any:
        own = [getattr(one, name) or (filler,) * len(one.tokens) for one in sentences]
        return sum(own, ()) if any(getattr(one, name) for one in sentences) else None

    posteriors = [one.head_posteriors for one in sentences if one.head_posteriors]
    scores = [one.score for one in sentences if one.score is not None]
    phrases = tuple(
        replace(phrase, tokens=tuple(token + before for token in phrase.tokens), head=phrase.head + before)
        for before, one in placed
        for phrase in one.boxed_phrases or ()
    )
    brackets = tuple(
        own._replace(first=own.first + before, last=own.last + before)
        for before, one in placed
        for own in one.brackets or ()
    )
    return JointParse(
        **{name: column(name) for name in ("tokens", "alignments", *_LABELS)},
        heads=tuple(head and head + before for before, one in placed for head in one.heads),
        head_posteriors=joined_posteriors(posteriors) if len(posteriors) == len(sentences) else None,
        candidates=column("candidates", ()),
        scene_graph=tuple(_joined_nodes(placed)),
        proposals=tuple(dict.fromkeys(box for one in sentences for box in one.proposals or ())) or None,
        boxed_phrases=phrases or None,
        brackets=brackets if any(one.brackets is not None for one in sentences) else None,
        sentences=tuple(spans),
        score=fmean(scores) if scores else None,
    )


def _joined_nodes(placed: Sequence[tuple[int, JointParse]]) -> Iterator[Node]:
    """The nodes of sentences, each of which follows so many tokens."""
    nodes = triples = 0
    for before, parse in placed:
        ids: dict[Any, int] = {node.id: number for number, node in enumerate(parse.scene_graph, nodes + 1)}
        for node in parse.scene_graph:
            yield replace(
                node,
                id=ids[node.id],
                of=ids.get(node.of),
                subject=ids.get(node.subject),
                object=ids.get(node.object),
                tokens=tuple(token + before for token in node.tokens),
                head=node.head and node.head + before,
                triple=node.triple and node.triple + triples,
            )
        nodes += len(ids)
        triples += max((node.triple or 0 for node in parse.scene_graph), default=0)
