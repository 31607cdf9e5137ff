"""Why an alignment failed. Of the causes that apply, the first in `Cause` is given."""

from dataclasses import replace
from enum import StrEnum

from vlparse_core.evaluation.alignments import IOU_THRESHOLD, is_grounded, targets
from vlparse_core.evaluation.arcs import is_reversed
from vlparse_core.structure import JointParse, NodeType
from vlparse_core.structure.alignment import connecting_arcs


class Cause(StrEnum):
    NO_PREDICTION = "no prediction"
    NO_PROPOSAL = "no proposal"
    WRONG_TYPE = "wrong type"
    SWAPPED = "swapped arguments"
    WRONG_TREE = "wrong tree"
    WRONG_BOX = "wrong box"


def cause_of(gold: JointParse, predicted: JointParse | None, token: int) -> Cause | None:
    """Of a scored word. None if it is right."""
    if predicted is None:
        return Cause.NO_PREDICTION
    truth, guess = gold.alignment(token), predicted.alignment(token)
    if is_grounded(truth, guess):
        return None
    if predicted.proposals and best_offer(gold, predicted, token) < IOU_THRESHOLD:
        return Cause.NO_PROPOSAL
    if truth.type != guess.type:
        return Cause.WRONG_TYPE
    if truth.type == NodeType.RELATIONSHIP and is_grounded(truth, replace(guess, boxes=guess.boxes[::-1])):
        return Cause.SWAPPED
    return Cause.WRONG_TREE if _is_misattached(gold, predicted, token) else Cause.WRONG_BOX


def best_offer(gold: JointParse, predicted: JointParse, token: int) -> float:
    """The IoU that the best choice among the proposals would reach."""
    offers = predicted.proposals or ()
    return min(max((target.iou(offer) for offer in offers), default=0) for target in targets(gold.alignment(token)))


def argument_tokens(parse: JointParse, token: int) -> tuple[int, ...]:
    """The head words of the objects that the token's attribute or relationship speaks of."""
    heads = {node.id: node.head for node in parse.scene_graph}
    nodes = sorted((node for node in parse.scene_graph if token in node.tokens), key=lambda node: node.head != token)
    return tuple(heads[argument] for argument in nodes[0].arguments if argument is not None) if nodes else ()


def _is_misattached(gold: JointParse, predicted: JointParse, token: int) -> bool:
    """Whether the word is tied to other objects than the gold's, and the tree lacks an arc that leads to those."""
    wanted = argument_tokens(gold, token)
    if not wanted or wanted == argument_tokens(predicted, token) or not predicted.has_tree:
        return False
    node = next(node for node in gold.scene_graph if token in node.tokens)
    arguments = [other for other in gold.scene_graph if other.id in node.arguments]
    children = {token, *(arc for other in arguments for arc in connecting_arcs(gold.heads, (node, other)))}
    return any(
        head is not None and predicted.heads[child - 1] != head and not is_reversed(predicted.heads, head, child)
        for child, head in ((child, gold.heads[child - 1]) for child in children)
    )
