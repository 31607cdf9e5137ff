"""Each node's support: the probability that the photo shows it as the caption states it.

An object's is that of its noun's being there. Another node's is its weaker object's support, times the probability
that it holds of them. It is not the product of the two, since a caption's things are mostly there or missing together.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import prod

import numpy as np

from vlparse_core.graphs.denials import unasserted
from vlparse_core.graphs.spatial import Extreme, Layout, extremes_of
from vlparse_core.graphs.things import Thing, colours_of, count_of
from vlparse_core.inference.detections import COLOUR_QUERIES, Detections, noun_queries, query
from vlparse_core.inference.geometry import FLOORS, Scores
from vlparse_core.inference.logistic import expit
from vlparse_core.inference.scene_grounding import stated_layouts
from vlparse_core.structure import Box, JointParse, Node
from vlparse_core.structure.scene_graph import SUPPORTED, NodeId
from vlparse_core.structure.sentence import ADVERB_TAGS, VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption

# The log odds of an attribute, by what it adds to its noun's logit and, for a colour, by its score.
_BY_GAIN, _BIAS = 1.9, 1.3
_BY_COLOUR, _COLOUR_BIAS = 2.25, 6.9
# What holds of things that are there, where boxes cannot tell and where they bear it out.
_UNCHECKED, _SUREST = 0.8, 0.95
# A box is as likely a member as not at this logit, or this far below the best one's if that is lower.
_MEMBER_LOGIT, _MEMBER_GAP, _MEMBER_SLOPE = -1.2, 0.8, 4.0
_HIDDEN = 0.95  # A member still counts with less than this share of its box inside another's.
_SOME_OF_MORE, _HALF_MISSED = 0.7, 0.25  # That a number is meant where more are seen, and where half as many are.
_MANY = 12  # A larger number that is no year is held to this one, past which the detector does not count.
_DIGITS = 4
_UNASKED_TAGS = (VERB_TAGS - {"VBG", "VBN"}) | ADVERB_TAGS  # "A runs dog" would ask the detector nothing.


def queries(graph: Sequence[Node], caption: TypedCaption, things: Mapping[int, Thing]) -> set[str]:
    """The texts that grounding and support will ask the detector for."""
    texts = {text for thing in things.values() for text in (*noun_queries(thing), thing.phrase) if text}
    attributes = [node for node in graph if node.of in things and _is_asked(node, caption)]
    texts |= {query(things[int(node.of or 0)], node.label) for node in attributes}
    has_colour = any(map(colours_of, graph))
    return texts | set(COLOUR_QUERIES if has_colour else ())


def with_support(
    parse: JointParse,
    caption: TypedCaption,
    things: Mapping[int, Thing],
    seen: Detections,
    posteriors: Mapping[int, Scores],
) -> tuple[Node, ...]:
    """The parse's nodes with their support. One that names no thing, or rests on such a one, has none."""
    graph = parse.scene_graph
    supports: dict[NodeId | None, float] = dict(_of_objects(parse, things, seen, posteriors))
    holds = {
        node.id: _of_attribute(node, things[int(node.of)], caption, seen, posteriors[int(node.of)])
        for node in graph
        if node.of and node.of in things
    }
    holds |= {one[0].id: _of_relationship(*one[1:], seen) for one in stated_layouts(graph, things)}
    denied = unasserted(parse) if any(node.negated for node in graph) else set()
    for node in (node for node in graph if node.id in holds):
        granted = min((supports[one] for one in node.arguments if one not in denied), default=1)
        shown = holds[node.id] * prod(supports[one] for one in node.arguments if one in denied)
        supports[node.id] = granted * (1 - shown if node.negated else shown)
    rounded = {name: float(f"{support:.{_DIGITS}g}") for name, support in supports.items()}
    return tuple(replace(node, support=rounded.get(node.id)) for node in graph)


def _is_asked(attribute: Node, caption: TypedCaption) -> bool:
    """Whether the detector can be asked for an attribute by putting it before its noun."""
    is_measured = count_of(attribute.label) or extremes_of(attribute.label) or colours_of(attribute)
    return not is_measured and caption.tag(attribute.head) not in _UNASKED_TAGS | {"IN"} and len(attribute.tokens) < 4


def _of_objects(
    parse: JointParse, things: Mapping[int, Thing], seen: Detections, posteriors: Mapping[int, Scores]
) -> Iterator[tuple[int, float]]:
    """Two things of one kind in a sentence must be two in the photo, and the one that better fits its box keeps it.

    A wrong number takes a plural towards one half and never below, since some of them are there all the same.
    """
    boxes, starts = {node.id: node.box for node in parse.scene_graph}, [first for first, _ in parse.sentence_spans]
    taken: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for head in sorted(things, key=lambda head: -float(posteriors[head] @ seen.chances(things[head]))):
        thing, presence = things[head], seen.presence(things[head])
        if thing.is_plural and thing.number:
            presence -= (1 - _of_number(thing, thing.number, seen)) * max(presence - SUPPORTED, 0)
        elif not thing.is_plural and thing.noun and (box := boxes[head]):
            others = taken[bisect(starts, head), thing.kind]
            presence = seen.presence(thing, others) if others else presence
            others.append(box)
        yield head, presence


def _counts(thing: Thing, seen: Detections) -> np.ndarray:
    """The probability of each count of a thing from 0, given that its best box is right."""
    logits = seen.everywhere.of_noun(thing)
    even = min(logits.max() - _MEMBER_GAP, _MEMBER_LOGIT)
    others = seen.everywhere.geometry.distinct(logits, logits.max() - even + 1, 16, _HIDDEN)[1:]
    chances = expit(_MEMBER_SLOPE * (logits[others] - even))
    return reduce(np.convolve, ([1 - chance, chance] for chance in chances), np.array([0.0, 1.0]))


def _of_number(thing: Thing, number: int, seen: Detections) -> float:
    """A caption may pass over some, as "two men" does in a crowd, and the detector may miss some."""
    counts = _counts(thing, seen)
    excess = np.arange(len(counts)) - number
    missed = _HALF_MISSED ** (-2 * excess.clip(max=0) / number)
    return float(_SUREST * counts @ np.where(excess > 0, _SOME_OF_MORE, missed))


def _of_attribute(node: Node, thing: Thing, caption: TypedCaption, seen: Detections, posterior: Scores) -> float:
    if number := count_of(node.label):
        return _of_number(thing, number, seen)
    if thing.is_plural and node.label.isdecimal() and len(node.label) != len("1950"):
        return _of_number(thing, _MANY, seen)
    if extremes := extremes_of(node.label):
        return _of_place(thing, extremes, seen, posterior)
    if colours := colours_of(node):
        score = np.log(posterior @ np.exp(seen.of_colours(colours, thing.colours)))
        return float(expit(_BY_COLOUR * score + _COLOUR_BIAS))
    if not _is_asked(node, caption):
        return _UNCHECKED
    gain = posterior @ (seen.logits(query(thing, node.label)) - seen.logits(query(thing)))
    return float(expit(_BY_GAIN * gain + _BIAS))


def _of_place(thing: Thing, extremes: Sequence[Extreme], seen: Detections, posterior: Scores) -> float:
    """A side holds of the outermost of several, or of a lone thing that is on that side of the photo."""
    is_elsewhere = 1 - posterior @ seen.geometry.on_side(extremes)
    is_outermost = not thing.is_plural and set(extremes) <= set(thing.extremes)
    return float(_SUREST * (1 - is_elsewhere * (_counts(thing, seen)[1] if is_outermost else 1)))


def _of_relationship(subject: Thing, target: Thing, layout: Layout | None, seen: Detections) -> float:
    """How nearly the best pair of boxes with the layout is as good as the best pair of all."""
    if layout is None:
        return _UNCHECKED
    one, other = (chances / chances.max() for chances in map(seen.chances, (subject, target)))
    best = float((one[:, None] * seen.geometry.fit(layout) * other).max())
    floor = 1.5 * FLOORS[layout]
    return floor + (_SUREST - floor) * best
