"""Why an alignment failed. Of the causes that apply, the first in `Cause` is given."""

from enum import StrEnum

import numpy as np

from vlparse_core.evaluation.flat.boxes import RELATIONSHIP
from vlparse_core.evaluation.flat.ragged import NONE, Indices, Mask, at, mask_of
from vlparse_core.evaluation.flat.verdicts import BatchVerdicts, NodeGroups


class Cause(StrEnum):
    """The causes of a wrong alignment, in the order in which they are tried."""

    NO_PREDICTION = "no prediction"
    NO_PROPOSAL = "no proposal"
    WRONG_TYPE = "wrong type"
    SWAPPED = "swapped arguments"
    WRONG_TREE = "wrong tree"
    WRONG_BOX = "wrong box"


CAUSES = tuple(cause.value for cause in Cause)


def word_causes(verdicts: BatchVerdicts) -> Indices:
    """The index in `CAUSES` of each token's cause of failure, or NONE if it is right or is not scored."""
    batch, is_wrong = verdicts.batch, verdicts.is_scored & ~verdicts.is_grounded
    applies = {
        Cause.NO_PREDICTION: ~batch.has_prediction,
        Cause.NO_PROPOSAL: _lacks_proposal(verdicts, is_wrong),
        Cause.WRONG_TYPE: batch.gold.alignments.type != batch.predicted.alignments.type,
        Cause.SWAPPED: verdicts.is_swapped,
        Cause.WRONG_TREE: _is_misattached(verdicts),
        Cause.WRONG_BOX: True,
    }
    return np.select([is_wrong & applies[cause] for cause in Cause], range(len(CAUSES)), NONE)


def group_causes(groups: NodeGroups, of_words: Indices) -> Indices:
    """The cause of each pair's or triple's failure: the first among its words or, if those are right, its tree."""
    first = np.where(of_words == NONE, len(CAUSES), of_words)[groups.heads].min(0)
    return np.where(first < len(CAUSES), first, np.where(groups.is_joined, NONE, CAUSES.index(Cause.WRONG_TREE)))


def _lacks_proposal(verdicts: BatchVerdicts, among: Mask) -> Mask:
    """Whether the sentence has proposals, and they miss one of the token's gold boxes."""
    truth, proposals = verdicts.batch.gold.alignments, verdicts.batch.predicted.proposals
    sentence, lacks = verdicts.batch.layout.sentence, np.zeros(len(among), bool)
    among = among & (proposals.counts > 0)[sentence]
    for boxes, asked in ((truth.first, among), (truth.second, among & (truth.type == RELATIONSHIP))):
        lacks[asked] |= ~proposals.cover(sentence[asked], boxes.compress(asked, 1))
    return lacks


def _is_misattached(verdicts: BatchVerdicts) -> Mask:
    """Whether the word is tied to other objects than the gold's, and the tree lacks an arc that leads to those."""
    gold, predicted, nodes = verdicts.batch.gold, verdicts.batch.predicted, verdicts.batch.gold.nodes
    is_lost, has_lost_arc = (gold.heads != NONE) & ~verdicts.is_undirected, np.zeros(len(nodes), bool)
    for arguments in (nodes.first, nodes.second):
        speakers = np.flatnonzero(arguments != NONE)
        pairs, children = nodes.joining_arcs(speakers, arguments[speakers], gold.parents)
        has_lost_arc |= mask_of(speakers[pairs[is_lost[children]]], len(nodes))
    wanted = nodes.argument_heads
    differs = (wanted[0] != NONE) & (wanted != predicted.nodes.argument_heads).any(0)
    return differs & predicted.has_tree[gold.layout.sentence] & (is_lost | at(has_lost_arc, nodes.of_token, False))
