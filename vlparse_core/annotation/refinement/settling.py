"""Settling a sample point by point: by siding with one of its answers, or by an edit of one's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from vlparse_core.annotation.refinement.editable import Aspect, headed_by, tokens_of, with_graph, with_tags
from vlparse_core.annotation.refinement.voting import Dispute, choice_made, vote
from vlparse_core.structure import JointParse, Node


@dataclass(frozen=True)
class Draft:
    """A parse that is being edited. `choices` has the index of the answer that was taken on each disputed point."""

    parse: JointParse
    choices: Mapping[Dispute, int] = field(default_factory=dict)


def open_points(draft: Draft, answers: Sequence[JointParse]) -> list[Dispute]:
    """The disputed points on which the settler has neither chosen a side nor made an edit."""
    unedited = vote(answers, choices=draft.choices).merged
    return [
        point
        for point in vote(answers).disputes
        if point not in draft.choices and choice_made(draft.parse, point) == choice_made(unedited, point)
    ]


def side_with(draft: Draft, answers: Sequence[JointParse], side: int, points: Sequence[Dispute]) -> Draft:
    """The draft with one answer's choices on these points. Its edits to anything else stay."""
    choices = {**draft.choices, **dict.fromkeys(points, side)}
    before, after = (vote(answers, choices=own).merged for own in (draft.choices, choices))

    def source(token: int, *aspects: Aspect) -> JointParse:
        is_chosen = any(Dispute(token, aspect) in points for aspect in aspects)
        follows = Aspect.TYPE in aspects and _graph_at(before, token) != _graph_at(after, token)
        return after if is_chosen or follows else draft.parse

    tokens = tokens_of(after)
    graphs = {token: source(token, Aspect.TYPE, Aspect.LINK, Aspect.NEGATION) for token in tokens}
    parse = replace(draft.parse, heads=tuple(source(token, Aspect.HEAD).heads[token - 1] for token in tokens))
    parse = with_tags(parse, (source(token, Aspect.TAG).tag(token) for token in tokens))
    nodes = [node for token, own in graphs.items() for node in headed_by(own, token)]
    return Draft(with_graph(parse, nodes, {token: own.alignment(token).type for token, own in graphs.items()}), choices)


def _graph_at(parse: JointParse, token: int) -> tuple[object, list[Node]]:
    """The word's type and the nodes that it heads, without their ids, which depend on the other nodes."""
    return parse.alignment(token).type, [replace(node, id=token) for node in headed_by(parse, token)]
