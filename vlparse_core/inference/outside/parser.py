"""The parser of an outside model. What the model leaves out of a tree's graph and boxes comes from `default`."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource, Pixels, read_photo
from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.inference.checks import checked_entry
from vlparse_core.inference.decoding import Decoded, LabelledPair
from vlparse_core.inference.outside.answers import GROUNDED, Answer, BorrowedParse, lacks_borrowed_score
from vlparse_core.inference.outside.code import OutsideModel
from vlparse_core.inference.parser import Parser, noting_failure
from vlparse_core.inference.posteriors import GrammarTables
from vlparse_core.interchange.arc_scores import scored_trees
from vlparse_core.models.positions import Positions
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.structure import ROOT, Constraints, Failure, JointParse, Node, NodeType, Pair
from vlparse_core.syntax.analyser import joined
from vlparse_core.syntax.node_types import TypedCaption

_TRIES = 8  # The inputs that may fail before a model is taken to need no regions.


@dataclass(frozen=True)
class _Decoded(Decoded):
    """An outside model's parse. Its trees are over all tokens, since its arc scores take in the punctuation."""

    answer: Answer
    first: int = 1  # The parse's first token, among the answer's.

    @property
    def positions(self) -> Positions:
        return Positions(["word"] * len(self.parse.tokens))

    @cached_property
    def trees(self) -> TreeDistribution:
        scores = self.answer.arc_scores("Posteriors and further trees")
        end = self.first + len(self.parse.tokens)
        return scored_trees(scores[self.first - 1 : end - 1, [ROOT, *range(self.first, end)]])

    def sentence(self, number: int) -> Decoded:
        one, first = super().sentence(number), self.parse.sentence_spans[number - 1][0]
        return _Decoded(one.parse, (), one.box_scores, self.answer, first, thing_scores=one.thing_scores)


class OutsideParser(Parser):
    """A parser that asks an outside model. It shares the models of its `grounder`, which load on their first use."""

    def __init__(self, model: OutsideModel, grounder: Parser) -> None:
        record = {"name": model.name, "code": model.code, "config": {"outside model": model.code}}
        super().__init__(grounder._model, grounder.features, grounder._device, record, grounder._exact)
        self.cosines, self.language, self._outside = grounder.cosines, None, model
        self._asked_ahead: dict[Pair, Answer | VlparseError] = {}

    def needs_regions(self, pairs: Iterable[Pair | Failure]) -> bool:
        """Whether the first answer about a photo leaves the boxes to `default`. It is kept until its pair is parsed."""
        for given in islice((one for one in pairs if isinstance(one, Pair) and one.image), _TRIES):
            try:
                pair, _ = checked_entry(self.analyser, given)
            except VlparseError:  # It fails again, and is reported, when it is parsed.
                continue
            try:
                answer = self._answer(pair, read_photo(str(pair.image)))
                self._asked_ahead[replace(pair, tags=None)] = answer
                return answer.wants_boxes
            except VlparseError as error:
                self._asked_ahead[replace(pair, tags=None)] = error
        return False

    def grammar(self, captions: Iterable[tuple[Sequence[str], Sequence[str] | None]]) -> GrammarTables:
        raise VlparseError(f"{self._outside.name} is an outside model, which has no tables of rules to show.")

    def _decoded(
        self, photo: PhotoSource | None, pair: Pair, typed: Sequence[TypedCaption], constraints: Constraints
    ) -> Decoded:
        answer = self._answer(pair, None if photo is None else read_photo(photo)).obeying(constraints)
        on_boxes = Constraints(pins=constraints.pins, boxes=constraints.boxes)
        if on_boxes and not answer.wants_boxes:
            raise VlparseError(
                f"Pins and boxes of your own need a tree with no boxes, which {answer.name} does not give."
            )
        if not on_boxes and (photo is None or not answer.wants_boxes):
            return _Decoded(_alone(answer, typed), (), None, answer)
        grounded = super()._decoded(photo, _to_ground(pair, answer), typed, on_boxes)
        merged = self._merged(answer, grounded.parse)
        return _Decoded(merged, (), grounded.box_scores, answer, thing_scores=grounded.thing_scores)

    def _parse_chunk(self, pairs: Sequence[Pair | Failure]) -> list[JointParse | Failure]:
        results: dict[int, JointParse | Failure] = {}
        waiting: dict[int, tuple[Pair, Answer]] = {}
        pixels_of = lru_cache(1)(read_photo)  # A photo's captions are mostly neighbours.
        for index, given in enumerate(pairs):
            with noting_failure(results, index, given.id):
                pair, typed = checked_entry(self.analyser, given)
                answer = self._answer(pair, pixels_of(pair.image) if pair.image else None)
                if pair.image and answer.wants_boxes:
                    waiting[index] = _to_ground(pair, answer), answer
                else:
                    results[index] = _alone(answer, typed)
        grounded = super()._parse_chunk([pair for pair, _ in waiting.values()])
        for (index, (_, answer)), one in zip(waiting.items(), grounded, strict=True):
            results[index] = one if isinstance(one, Failure) else self._merged(answer, one)
        return [results[index] for index in range(len(pairs))]

    def _takes_score(self, parse: JointParse) -> bool:
        return lacks_borrowed_score(parse)

    def _answer(self, pair: Pair, pixels: Pixels | None) -> Answer:
        answer = self._asked_ahead.pop(replace(pair, tags=None), None) if self._asked_ahead else None
        if isinstance(answer := answer or Answer.of(self._outside, pair, pixels), VlparseError):
            raise answer
        if pair.boxes and answer.speaks_of_boxes:
            raise VlparseError(f"{answer.name} finds its own boxes, and cannot be held to given ones. Leave them out.")
        for problem in answer.problems:
            self.note = (
                self.note or "Some of the model's spans were left out, or have boxes that do not fit their photo."
            )
            warnings.warn(problem, stacklevel=1)
        return answer

    def _merged(self, answer: Answer, grounded: JointParse) -> DrawnParse:
        """The model's parse with the grounder's boxes.

        A graph of the model's own stays. With no heads of its own, it takes only the grounder's objects.
        """
        self.note, own = GROUNDED, answer.parse
        graph = grounded.scene_graph
        if own.scene_graph:
            graph = tuple(_grounded_node(node, own, grounded) for node in own.scene_graph)
        elif not answer.whole_tree:
            graph = tuple(node for node in graph if node.type == NodeType.OBJECT)
        boxes = {name: getattr(grounded, name) for name in ("alignments", "candidates", "proposals")}
        return BorrowedParse.of(replace(own, scene_graph=graph, **boxes), own.image)


def _to_ground(pair: Pair, answer: Answer) -> Pair:
    """The pair with the model's tree as a given one."""
    heads = answer.whole_tree
    return LabelledPair(**vars(replace(pair, heads=heads)), relations=answer.parse.relations if heads else None)


def _alone(answer: Answer, typed: Sequence[TypedCaption]) -> DrawnParse:
    """The model's parse with no boxes but its own. A tree that has no graph gets the one that is read off it."""
    parse = answer.parse
    if answer.whole_tree and not (parse.scene_graph or parse.has_boxes):
        parse = replace(parse, scene_graph=read_scene_graph(joined(typed), parse.heads, parse.relations))
    return DrawnParse.of(parse, parse.image)


def _grounded_node(node: Node, own: JointParse, grounded: JointParse) -> Node:
    """A node of the model's graph, with the box and the support of the grounder's node that says the same, if any."""

    def heads(one: Node, parse: JointParse) -> list[int]:
        return [other.head for name in one.arguments for other in parse.scene_graph if other.id == name]

    for other in grounded.scene_graph:
        is_alike = (other.type, other.negated, heads(other, grounded)) == (node.type, node.negated, heads(node, own))
        if is_alike and (node.head in other.tokens or other.head in node.tokens):
            return replace(node, box=other.box, instances=other.instances, support=other.support)
    return node
