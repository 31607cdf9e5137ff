"""The gold's verdict on a parse, as the pictures draw it."""

from collections import defaultdict
from dataclasses import dataclass, field

from vlparse_core.evaluation.alignments import is_grounded, is_scored, targets
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.structure import Box, JointParse, NodeType


@dataclass(frozen=True)
class Overlay:
    """The gold's verdicts on one parse. The default has no verdict on anything.

    `missed_arcs` are gold heads by their children, and `missed_boxes` gold boxes with their words. `grounded` tells of
    each scored word whether its alignment is right.

    `BatchVerdicts` gives the dashboards the same verdicts, but takes milliseconds for one sentence, and a gallery has
    twelve. A test holds the two equal.
    """

    missed_arcs: dict[int, int] = field(default_factory=dict)
    missed_boxes: dict[Box, list[int]] = field(default_factory=dict)
    grounded: dict[int, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, parse: JointParse, gold: JointParse | None) -> "Overlay":
        """Judge a parse. What it lacks altogether, its tree or its boxes, is shown as missed."""
        if gold is None:
            return cls()
        heads = {token: gold.heads[token - 1] for token in word_tokens(gold)}
        arcs = {token: head for token, head in heads.items() if head is not None and head != parse.heads[token - 1]}
        scored = [token for token in range(1, len(gold.tokens) + 1) if is_scored(gold.alignment(token))]
        grounded = {token: is_grounded(gold.alignment(token), parse.alignment(token)) for token in scored}
        # An object's box is its own word's to miss. Other words answer only for boxes that no object has.
        objects = [token for token in scored if gold.alignment(token).type == NodeType.OBJECT]
        of_objects = {box for token in objects for box in targets(gold.alignment(token))}
        boxes = defaultdict(list)
        for token in (token for token in scored if not grounded[token]):
            for box in targets(gold.alignment(token)):
                if token in objects or box not in of_objects:
                    boxes[box].append(token)
        return cls(arcs, dict(boxes), grounded)

    def is_wrong(self, token: int) -> bool:
        """Whether the gold scores the word's alignment and finds it wrong."""
        return self.grounded.get(token) is False
