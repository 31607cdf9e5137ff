"""The photo's say in the tree: each likely attachment is weighed by how well its scene graph grounds.

A graph's weight is summed over all choices of boxes. Each thing may also be nowhere, as likely as the detector fails to
see it, and then it fits every reading alike. So where the photo has no evidence, the words' preference stands.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vlparse_core.charts.distribution import Arc
from vlparse_core.errors import VlparseError
from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.graphs.spatial import DIRECTED, Layout
from vlparse_core.graphs.things import Thing, things_of
from vlparse_core.inference.detections import Detections
from vlparse_core.inference.encoded import ChosenTree, Encoded
from vlparse_core.inference.geometry import FLOORS, Scores
from vlparse_core.inference.grounding import alike, softmax
from vlparse_core.inference.joint_decoding import Link, log_partition
from vlparse_core.inference.scene_grounding import at_extreme, stated_layouts
from vlparse_core.structure import Constraints, Node
from vlparse_core.structure.tree import ancestors

_LEAST_POSTERIOR, _MOST_RIVALS = 0.005, 8
_NOISE = 0.15  # So much of a difference in log fit is the detector's noise, and counts for nothing.
_APART = 8.0  # What two things of one kind lose in log score, for each unit of IoU between their boxes.
_SCENERY = 0.35  # The share of the photo from which a lifeless thing is the setting of the others.
_FOUND = 0.4  # A thing is in its boxes with its presence to this power, since a caption's things are mostly there.


class Reason(NamedTuple):
    """What a rival graph states, what the words' own states instead, and how many times as well the first fits."""

    states: str
    instead: str
    odds: float


class Rival(NamedTuple):
    """An arc that the words' best tree lacks, with what it gains in log score and why."""

    bonus: float
    reason: Reason


class _Claim(NamedTuple):
    """A relationship whose layout the boxes can be held to."""

    subject: int
    layout: Layout
    object: int


class _Graph:
    """One reading of a sentence, as far as the photo can judge it."""

    def __init__(self, nodes: Sequence[Node], things: Mapping[int, Thing]) -> None:
        self.things = things
        self.claims = {
            _Claim(subject.node.head, layout, target.node.head): node
            for node, subject, target, layout in stated_layouts(nodes, things)
            if layout and not node.negated
        }

    def is_comparable(self, other: "_Graph", seen: Detections) -> bool:
        """Whether the two say the same, but of different peers. Otherwise the one that says less would fit better."""
        own, theirs = (
            sorted(one.claims.keys() - two.claims.keys(), key=lambda claim: (claim.object, claim.layout.value))
            for one, two in ((self, other), (other, self))
        )
        if self.things.keys() != other.things.keys() or [one[1:] for one in own] != [one[1:] for one in theirs]:
            return False
        return bool(own) and all(
            _are_peers(self.things[one.subject], self.things[two.subject], one.layout, seen)
            for one, two in zip(own, theirs, strict=True)
        )

    def has_rival_subject(self, seen: Detections) -> bool:
        """Whether some claim could be made of another thing, which the photo could tell from its subject."""
        return any(
            _are_peers(self.things[subject], other, layout, seen, by_words=False)
            for subject, layout, target in self.claims
            for head, other in self.things.items()
            if head not in (subject, target)
        )

    def wording(self, other: "_Graph") -> str:
        """What this reading states and the other does not."""
        own = (claim for claim in self.claims if claim not in other.claims)
        labels = {head: thing.node.label for head, thing in self.things.items()}
        return ", ".join(f"{labels[one.subject]} {self.claims[one].label} {labels[one.object]}" for one in own)


def rival_arcs(
    sentence: Encoded,
    tree: ChosenTree,
    constraints: Constraints,
    seen: Detections,
    pins: Mapping[int, int],
    graph: tuple[Sequence[Node], Mapping[int, Thing]] | None = None,
) -> dict[Arc, Rival]:
    """The likely arcs that would give a relationship another subject.

    `graph` is the tree's, with its things, if those have been read.
    """

    def read(heads: Sequence[int]) -> _Graph:
        nodes = read_scene_graph(sentence.caption, heads, sentence.relations(heads))
        return _Graph(nodes, things_of(nodes, sentence.caption))

    own = _Graph(*graph) if graph else read(tree.heads)
    if not own.has_rival_subject(seen):  # As in most captions, which spares reading their other trees.
        return {}
    words = {token for node in own.claims.values() for token in node.tokens} & sentence.positions.of.keys()
    readings = [(arc, heads, read(heads)) for arc, heads in _likely_trees(sentence, tree, constraints, sorted(words))]
    readings = [one for one in readings if own.is_comparable(one[2], seen)]
    if not readings:
        return {}
    scores = {head: _with_nowhere(thing, seen, pins.get(head)) for head, thing in own.things.items()}
    fit = _log_fit(own, scores, seen)
    rivals: dict[Arc, Rival] = {}
    # Where one arc drags others along, those have been weighed before it, and it gets what is left.
    for arc, heads, other in sorted(readings, key=lambda one: np.not_equal(one[1], tree.heads).sum()):
        gain = _log_fit(other, scores, seen) - fit
        rest = sum(rivals[one].bonus for one in zip(heads, range(1, len(heads) + 1), strict=True) if one in rivals)
        reason = Reason(other.wording(own), own.wording(other), float(f"{np.exp(gain):.3g}"))
        rivals[arc] = Rival(gain - min(max(gain, -_NOISE), _NOISE) - rest, reason)
    return rivals


def _are_peers(one: Thing, other: Thing, layout: Layout, seen: Detections, by_words: bool = True) -> bool:
    """Whether it is for boxes to say which of two things has a layout, and not for the meaning of the words.

    A park holds a hat as well as the woman in it does, and a coat stands where its wearer does. One member's box
    cannot speak for a plural, and the detector cannot tell which of two girls is which. Without `by_words`, two
    such girls pass, since another reading may give them other attributes.
    """
    if by_words and (one.noun, one.colours, one.extremes) == (other.noun, other.colours, other.extremes):
        return False
    if any(thing.is_garment or thing.is_part or thing.is_plural or not thing.noun for thing in (one, other)):
        return False
    if one.is_alive != other.is_alive and layout not in DIRECTED:
        return False
    return all(
        thing.is_alive or seen.geometry.log_area[seen.scores(thing).argmax()] <= np.log(_SCENERY)
        for thing in (one, other)
    )


def _likely_trees(
    sentence: Encoded, tree: ChosenTree, constraints: Constraints, words: Sequence[int]
) -> Iterator[tuple[Arc, tuple[int, ...]]]:
    """The likeliest other heads of these words, each with the best tree that has it."""
    arcs = [
        (head, child)
        for child in words
        for head in np.flatnonzero(tree.posteriors[child - 1] >= _LEAST_POSTERIOR).tolist()
        if head and tree.heads[child - 1] not in (head, 0)
    ]
    for head, child in sorted(arcs, key=lambda arc: -tree.posteriors[arc[1] - 1, arc[0]])[:_MOST_RIVALS]:
        heads = (*tree.heads[: child - 1], head, *tree.heads[child:])
        with suppress(VlparseError):  # The constraints may allow no such tree.
            if child in ancestors(tree.heads, head) or _has_crossing_arcs(sentence.positions.chart_heads(heads) or ()):
                heads = sentence.best_tree(replace(constraints, forced=(*constraints.forced, (head, child)))).heads
            yield (head, child), heads


def _has_crossing_arcs(heads: Sequence[int]) -> bool:
    spans = [(min(head, child), max(head, child)) for child, head in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in spans for c, d in spans)


def _with_nowhere(thing: Thing, seen: Detections, pin: int | None) -> Scores:
    """The log probability of each box for a thing, and last that of its being in none."""
    scores, found = seen.scores(thing), seen.presence(thing) ** _FOUND
    if pin is not None:
        scores, found = np.where(np.arange(len(scores)) == pin, 0.0, -np.inf), 1.0
    elif thing.extremes and not thing.is_plural:
        scores = at_extreme(thing, scores, seen.geometry)
    return np.log(np.append(found * softmax(scores), 1 - found).clip(1e-30))


def _log_fit(graph: _Graph, scores: Mapping[int, Scores], seen: Detections) -> float:
    def padded(table: np.ndarray, nowhere: float) -> np.ndarray:
        whole = np.full((len(table) + 1,) * 2, nowhere, np.float32)
        whole[:-1, :-1] = table
        return whole

    links = [
        Link(one, other, padded(seen.geometry.log_fit(layout), np.log((FLOORS[layout] + 1) / 2)))
        for one, layout, other in graph.claims
    ]
    apart = padded(-_APART * seen.geometry.iou, 0)
    kinds = {head: thing.kind for head, thing in graph.things.items()}
    return log_partition(scores, [*links, *(Link(one, other, apart) for one, other in alike(kinds))])
