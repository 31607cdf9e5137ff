"""What the gold says of each arc, alignment, pair and triple of a batch. Every metric and filter starts here."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.evaluation.alignments import IOU_THRESHOLD, LENIENT_CANDIDATES, RELATIONSHIP
from vlparse_core.evaluation.batches import ParseBatch
from vlparse_core.evaluation.graphs import FlatNodes
from vlparse_core.evaluation.prepositions import PrepositionalPhrases
from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, mask_of, passing, spans, starts_of
from vlparse_core.structure.alignment import ANY_PREPOSITION_TAGS, ANY_VERB_TAGS


class NodeGroups(NamedTuple):
    """Scored pairs or triples: the positions of their nodes' head words, and whether predicted arcs connect them.

    One `is_contradicted` if the gold negates its attribute or relationship and the prediction does not, or the reverse.
    """

    heads: Int[np.ndarray, "member group"]
    is_joined: Mask
    is_contradicted: Mask

    @property
    def is_stated(self) -> Mask:
        """Whether all is right but perhaps the boxes."""
        return self.is_joined & ~self.is_contradicted


@dataclass(frozen=True)
class BatchVerdicts:
    """The gold's verdicts on a batch. All but `pairs` and `triples` are arrays over its tokens."""

    batch: ParseBatch

    @cached_property
    def is_directed(self) -> Mask:
        """Whether the predicted head is the gold one."""
        gold, predicted = self.batch.gold, self.batch.predicted
        return (gold.heads != NONE) & (predicted.heads == gold.heads)

    @cached_property
    def is_undirected(self) -> Mask:
        """Whether the gold arc is predicted in either direction."""
        return self.is_directed | (
            at(self.batch.predicted.heads, self.batch.gold.parents, NONE) == self.batch.layout.token
        )

    @cached_property
    def prepositions(self) -> PrepositionalPhrases:
        """The gold's prepositional phrases. One is attached rightly if its top word `is_directed`."""
        return PrepositionalPhrases.of(self.batch.gold)

    @cached_property
    def is_scored(self) -> Mask:
        """Whether the gold aligns the token."""
        return (self.batch.gold.alignments.type != NONE) & self.batch.gold.alignments.has_boxes

    @cached_property
    def overlap(self) -> Float[np.ndarray, "token"]:
        """The IoU of each token's predicted alignment with its gold one."""
        return self.batch.gold.alignments.overlap(self.batch.predicted.alignments)

    @cached_property
    def is_grounded(self) -> Mask:
        """Whether the token's alignment is right by Zero-AA."""
        return self.overlap >= IOU_THRESHOLD

    @cached_property
    def is_swapped(self) -> Mask:
        """Whether the alignment would be right with its boxes in the other order."""
        return self.batch.gold.alignments.agree(self.batch.predicted.alignments.swapped)

    @cached_property
    def is_leniently_grounded(self) -> Mask:
        """Whether any of five candidates is right, with boxes in any order, as in the paper's released scorer."""
        scored = np.flatnonzero(self.is_scored)
        candidates, counts = self.batch.predicted.candidates(scored)
        owners, rows = spans(starts_of(counts), np.minimum(counts, LENIENT_CANDIDATES))
        truth, offered = self.batch.gold.alignments.take(scored[owners]), candidates.take(rows)
        found = scored[owners[truth.agree(offered) | truth.agree(offered.swapped)]]
        return self.is_grounded | self.is_swapped | mask_of(found, len(self.batch.layout))

    @cached_property
    def pairs(self) -> NodeGroups:
        """The pairs that First-AA scores: an object, and then an attribute or a relationship of it."""
        arguments = np.stack([self._nodes.first, self._nodes.second], 1)
        nodes, places = np.nonzero(arguments != NONE)
        return self._scored(np.stack([arguments[nodes, places], nodes]))

    @cached_property
    def triples(self) -> NodeGroups:
        """The triples that Second-AA scores: subject, relationship and object."""
        nodes = np.flatnonzero(self._nodes.type == RELATIONSHIP)
        return self._scored(np.stack([self._nodes.first[nodes], nodes, self._nodes.second[nodes]]))

    @cached_property
    def _nodes(self) -> FlatNodes:
        """The gold's nodes. A preposition's node includes the verb that governs it."""
        gold, nodes = self.batch.gold, self.batch.gold.nodes
        is_governed = passing(gold.tags, ANY_PREPOSITION_TAGS.__contains__)
        is_governed &= at(passing(gold.tags, ANY_VERB_TAGS.__contains__), gold.parents, False)
        governed = np.flatnonzero((nodes.type == RELATIONSHIP) & at(is_governed, nodes.head, False))
        return nodes.with_members(governed, gold.parents[nodes.head[governed]])

    def _scored(self, groups: Int[np.ndarray, "member group"]) -> NodeGroups:
        """Those groups of nodes that the gold tree connects, and whose head words the gold aligns."""
        is_aligned = at(self.is_scored, self._nodes.head[groups], False).all(0)
        groups = groups[:, is_aligned & self._are_connected(groups, self.batch.gold.parents)]
        is_joined = self._are_connected(groups, self.batch.predicted.parents)
        return NodeGroups(self._nodes.head[groups], is_joined, self._is_contradicted[groups[1]])

    @cached_property
    def _is_contradicted(self) -> Mask:
        """Whether the prediction differs in negating each of the gold's nodes.

        Gold that negates nothing in a caption may not mark negation at all, and so says nothing of it there.
        """
        nodes, layout = self.batch.gold.nodes, self.batch.layout
        judged = np.flatnonzero(layout.any(nodes.is_denied)[nodes.sentence])
        contradicted = judged[nodes.contradicted_by(self.batch.predicted.nodes, judged)] if len(judged) else judged
        return mask_of(contradicted, len(nodes))

    def _are_connected(self, groups: Int[np.ndarray, "member group"], parents: Indices) -> Mask:
        """Whether arcs connect each group, in any direction and shape. `structure.alignment` has this for one parse."""
        links = [self._nodes.are_joined(a, b, parents) for a, b in combinations(groups, 2)]
        return np.sum(links, 0) >= len(groups) - 1
