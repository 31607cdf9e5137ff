"""The majority of several answers to one sample, decision by decision."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import TypeVar

from vlparse_core.annotation.refinement.editable import (
    Aspect,
    arguments_of,
    headed_by,
    linked,
    new_node,
    nodes_with,
    problems,
    tokens_of,
    with_graph,
    with_tags,
    word_name,
)
from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.structure import Box, JointParse, Node, NodeType

_Choice = TypeVar("_Choice", bound=Hashable)
_Role = frozenset[tuple[NodeType, int]]  # The type and head word of each node that a word is in.


@dataclass(frozen=True, order=True)
class Dispute:
    """A decision about one word on which the answers have no majority."""

    token: int
    aspect: Aspect


@dataclass(frozen=True)
class Vote:
    """The parse that the majorities make up, and the decisions that are still disputed."""

    merged: JointParse
    disputes: tuple[Dispute, ...]


def vote(answers: Sequence[JointParse], side: int = 0, choices: Mapping[Dispute, int] | None = None) -> Vote:
    """Merge answers. A choice wins with more than half of them, and where none does, answer `side` is followed.

    Majorities that do not pass the checks together, such as heads that form a cycle, are disputes as well.
    `choices` has the answer to follow on each point that somebody has decided.
    """
    count = _Tally(answers, side, choices or {})
    editable, tokens = answers[side], tokens_of(answers[side])
    heads = [count.choose(Dispute(t, Aspect.HEAD), [answer.heads[t - 1] for answer in answers]) for t in tokens]
    tags = [count.choose(Dispute(t, Aspect.TAG), [answer.tag(t) for answer in answers]) for t in tokens]
    roles = {t: count.choose(Dispute(t, Aspect.TYPE), [_role(answer, t) for answer in answers]) for t in tokens}
    nodes = [
        node
        for head, role in roles.items()
        for kind in NodeType
        if (kind, head) in role
        for node in count.nodes(new_node(editable, kind, head, [t for t in tokens if (kind, head) in roles[t]]))
    ]
    types = {token: min(role)[0] if role else None for token, role in roles.items()}
    merged = with_graph(with_tags(replace(editable, heads=tuple(heads)), tags), nodes, types)
    disputes = count.disputes or {Dispute(t, problem.aspect) for problem in problems(merged) for t in problem.tokens}
    # Of a word whose type is open, the links differ as a matter of course.
    told = [one for one in disputes if one.aspect != Aspect.LINK or Dispute(one.token, Aspect.TYPE) not in disputes]
    return Vote(merged, tuple(sorted(told)))


def choice_made(answer: JointParse, dispute: Dispute) -> str:
    """What one answer says on a disputed point, in words."""
    token = dispute.token
    if dispute.aspect == Aspect.HEAD:
        return word_name(answer, answer.heads[token - 1])
    if dispute.aspect == Aspect.TAG:
        return answer.tag(token) or "no tag"
    return "; ".join(_said(answer, node, token) for node in nodes_with(answer, token)) or "no type"


class _Tally:
    """Makes the decisions, and notes those that have no majority."""

    def __init__(self, answers: Sequence[JointParse], side: int, choices: Mapping[Dispute, int]) -> None:
        self._answers, self._side, self._choices = answers, side, choices
        self.disputes: set[Dispute] = set()

    def choose(self, point: Dispute, choices: Sequence[_Choice]) -> _Choice:
        choice, votes = Counter(choices).most_common(1)[0]
        return choice if self._carries(point, votes) else choices[self._followed(point)]

    def nodes(self, model: Node) -> Iterator[Node]:
        """The object with its box, or an attribute or relationship for each link that is voted in."""
        point = Dispute(model.head, Aspect.LINK)
        given = [[node for node in headed_by(one, model.head) if node.type == model.type] for one in self._answers]
        if model.type == NodeType.OBJECT:
            box = self._box(point, [nodes[0].box if nodes else None for nodes in given])
            yield replace(_labelled(model, [node for nodes in given for node in nodes]), box=box)
            return
        links = [{arguments_of(node) for node in nodes} for nodes in given]
        chosen = [link for link in set().union(*links) if self.choose(point, [link in own for own in links])]
        if not chosen:  # Each answer has links of its own.
            self.disputes.add(point)
        yield from (self._linked(model, link, given) for link in chosen or links[self._followed(point)])

    def _linked(self, model: Node, link: tuple[int, ...], given: Sequence[Sequence[Node]]) -> Node:
        """One link's node, as the answers that have this link word it and negate it.

        The nodes of one head may differ in both, as those of "holds a fork but not a knife" do.
        """
        own = {side: node for side, nodes in enumerate(given) for node in nodes if arguments_of(node) == link}
        denials = sum(node.negated for node in own.values())
        negated = 2 * denials > len(own)
        point = Dispute(model.head, Aspect.NEGATION)
        if 2 * denials == len(own):
            self.disputes.add(point)
            negated = (side := self._followed(point)) in own and own[side].negated
        elsewhere = Counter(
            token
            for side, node in own.items()
            for token in {token for other in given[side] for token in other.tokens} - set(node.tokens)
        )
        tokens = [token for token in model.tokens if 2 * elsewhere[token] <= len(own)]
        alike = [node for node in own.values() if node.negated == negated]
        node = _labelled(new_node(self._answers[0], model.type, model.head, tokens), alike)
        return replace(linked(node, link), negated=negated)

    def _box(self, point: Dispute, boxes: Sequence[Box | None]) -> Box | None:
        """The median, edge by edge, of the most boxes that agree with one of them."""
        drawn = sorted(filter(None, boxes))
        groups = ([other for other in drawn if other == box or other.iou(box) >= IOU_THRESHOLD] for box in drawn)
        agreeing, boxless = max(groups, key=len, default=[]), len(boxes) - len(drawn)
        if not self._carries(point, max(len(agreeing), boxless)):
            return boxes[self._followed(point)]
        return Box(*map(median, zip(*agreeing, strict=True))) if len(agreeing) > boxless else None

    def _carries(self, point: Dispute, votes: int) -> bool:
        if not (carries := 2 * votes > len(self._answers)):
            self.disputes.add(point)
        return carries and point not in self._choices

    def _followed(self, point: Dispute) -> int:
        """The answer that decides a point. A word's chosen type brings its links, and those their negation."""
        broader = {Aspect.LINK: [Aspect.TYPE], Aspect.NEGATION: [Aspect.LINK, Aspect.TYPE]}.get(point.aspect, [])
        points = (point, *(Dispute(point.token, aspect) for aspect in broader))
        return next((self._choices[one] for one in points if one in self._choices), self._side)


def _role(answer: JointParse, token: int) -> _Role:
    return frozenset((node.type, node.head) for node in nodes_with(answer, token))


def _labelled(node: Node, given: Sequence[Node]) -> Node:
    """The node with the label that most of the answers' nodes of the same words have.

    If none has those words, an object still takes one of their labels, which leave out pronouns and later mentions.
    """
    alike = [other for other in given if other.tokens == node.tokens]
    labels = sorted(other.label for other in alike or (given if node.type == NodeType.OBJECT else ()))
    return replace(node, label=max(labels, key=labels.count, default=node.label))


def _said(answer: JointParse, node: Node, token: int) -> str:
    objects = [word_name(answer, argument) for argument in arguments_of(node)]
    if node.head != token:
        return f"part of the {node.type} {word_name(answer, node.head)}"
    if node.type == NodeType.OBJECT:
        return f"object at {', '.join(f'{edge:.0f}' for edge in node.box)}" if node.box else "object with no box"
    kind = f"negated {node.type}" if node.negated else node.type
    return f"{kind} of {objects[0]}" if node.type == NodeType.ATTRIBUTE else f"{kind} {' → '.join(objects)}"
