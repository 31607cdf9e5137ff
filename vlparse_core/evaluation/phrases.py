"""Phrase grounding, as reported on Flickr30k Entities (Plummer et al., 2015). Node types play no part."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Outcome
from vlparse_core.structure import Alignment, Box, BoxedPhrase, JointParse, NodeType
from vlparse_core.structure.box import union

RECALL_RANKS = {"recall@1": 1, "recall@5": 5, "recall@10": 10}
PHRASE_METRICS = {name: name.capitalize() for name in RECALL_RANKS} | {
    "pointing": "Pointing",
    "upper_bound": "Upper bound",
}
PROTOCOLS = {"merged": "Merged box", "any": "Any box"}


class PhraseMetric(NamedTuple):
    """`category` is None for all phrases together."""

    protocol: str
    category: str | None
    name: str


def phrase_outcomes(joined: Sequence[Joined]) -> Iterator[Outcome[PhraseMetric]]:
    """There is no upper bound unless the predictions have proposals."""
    has_proposals = any(predicted and predicted.proposals for _, predicted in joined)
    for sentence, (gold, predicted) in enumerate(joined):
        for phrase in gold_phrases(gold):
            ranked = _regions(_ranking(predicted, phrase.head))
            on_offer = (predicted.proposals if predicted else None) or ranked
            for protocol, targets in (("merged", (union(phrase.boxes),)), ("any", phrase.boxes)):
                rights = {name: _finds(ranked[:rank], targets) for name, rank in RECALL_RANKS.items()}
                rights["pointing"] = any(_points_at(box, target) for box in ranked[:1] for target in targets)
                if has_proposals:
                    rights["upper_bound"] = _finds(on_offer, targets)
                for category in (None, *dict.fromkeys(phrase.categories)):
                    for name, right in rights.items():
                        yield sentence, PhraseMetric(protocol, category, name), right


def gold_phrases(gold: JointParse) -> Sequence[BoxedPhrase]:
    """The boxed phrases or, where the gold has none, the words that it aligns to objects."""
    return gold.boxed_phrases or [
        BoxedPhrase((token,), token, alignment.boxes)
        for token, alignment in enumerate(gold.alignments or (), 1)
        if alignment and alignment.type == NodeType.OBJECT and alignment.boxes
    ]


def ranking_depth(joined: Sequence[Joined]) -> int:
    """The most candidates that any gold phrase is given. Recall at a greater rank can look no further."""
    depths = (len(_ranking(predicted, phrase.head)) for gold, predicted in joined for phrase in gold_phrases(gold))
    return max(depths, default=0)


def depth_remarks(depth: int) -> list[str]:
    """Says so where a recall has fewer candidates to look at than its name promises."""
    if not depth:
        return ["No phrase is scored, since the gold has no boxed objects or the predictions give them no boxes."]
    short = " and ".join(PHRASE_METRICS[name] for name, rank in RECALL_RANKS.items() if rank > depth)
    mend = "For its own models, `vlparse predict --candidates 10` keeps ten."
    return [f"Candidates stop at rank {depth}, so {short} can look no further. {mend}"] if short else []


def _ranking(predicted: JointParse | None, token: int) -> list[Alignment]:
    if predicted is None:
        return []
    return [choice for choice in predicted.candidates_of(token) or [predicted.alignment(token)] if choice.boxes]


def _regions(ranking: Sequence[Alignment]) -> list[Box]:
    """A relationship stands for its subject's box. A region that comes again, as another type, takes no second rank."""
    boxes = (choice.boxes[0] if choice.type == NodeType.RELATIONSHIP else union(choice.boxes) for choice in ranking)
    return list(dict.fromkeys(boxes))


def _finds(boxes: Sequence[Box], targets: Sequence[Box]) -> bool:
    return any(box.iou(target) >= IOU_THRESHOLD for box in boxes for target in targets)


def _points_at(box: Box, target: Box) -> bool:
    return target.x1 <= (box.x1 + box.x2) / 2 <= target.x2 and target.y1 <= (box.y1 + box.y2) / 2 <= target.y2
