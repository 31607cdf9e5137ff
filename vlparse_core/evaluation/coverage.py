"""What a set of figures rests on: how much the gold covers, and what the predictions lack."""

from collections.abc import Sequence
from dataclasses import dataclass

from vlparse_core.evaluation.bootstrap import photo_numbers
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.metrics import ALIGNMENT_METRICS, TREE_METRICS
from vlparse_core.progress import counted
from vlparse_core.structure import Failure, JointParse

_FEW_PHOTOS = 30


@dataclass(frozen=True)
class Coverage:
    """`words` are the gold's tokens without punctuation. `unscored` counts the predictions that have no gold.

    Among the `photos`, a sentence that names none counts as one of its own.
    """

    sentences: int
    photos: int
    words: int
    with_head: int
    with_alignment: int
    missing: int
    unscored: int
    has_trees: bool
    has_boxes: bool

    @property
    def unmeasured(self) -> dict[str, str]:
        """The metrics that are 0 only because nothing of the kind was predicted, each with what it lacks."""
        trees = {} if self.has_trees else dict.fromkeys([*TREE_METRICS, "first", "second"], "no trees")
        return trees | ({} if self.has_boxes else dict.fromkeys(ALIGNMENT_METRICS, "no boxes"))

    @property
    def of_gold(self) -> str:
        photos = f" of {counted(self.photos, 'photo')}" if self.photos < self.sentences else ""
        rough = " From so small a sample, the intervals are too narrow." if 1 < self.photos < _FEW_PHOTOS else ""
        return (
            f"Gold: {counted(self.sentences, 'sentence')}{photos}. Of {counted(self.words, 'word')}, it gives a head "
            f"to {self.with_head:,} and an alignment to {self.with_alignment:,}.{rough}"
        )

    @property
    def of_predictions(self) -> list[str]:
        remarks = {
            f"{self.missing:,} of {self.sentences:,} sentences have no prediction, and count as wrong.": self.missing,
            f"Not scored, for want of gold: {counted(self.unscored, 'predicted sentence')}.": self.unscored,
            "The predictions have no trees, so DDA, UDA, First-AA and Second-AA measure nothing.": (
                self.with_head and not self.has_trees
            ),
            "The predictions have no boxes, so the alignment metrics measure nothing.": (
                self.with_alignment and not self.has_boxes
            ),
        }
        return [remark for remark, applies in remarks.items() if applies]


def coverage(joined: Sequence[Joined], predictions: Sequence[JointParse | Failure] = ()) -> Coverage:
    """`predictions` are all of the system's, with gold or without, and are needed only to count the latter."""
    found = [predicted for _, predicted in joined if predicted]
    words = [
        (head, gold.alignment(token))
        for gold, _ in joined
        for token, head in enumerate(gold.heads, 1)
        if not gold.is_punctuation(token)
    ]
    return Coverage(
        sentences=len(joined),
        photos=max(photo_numbers(joined)) + 1,
        words=len(words),
        with_head=sum(head is not None for head, _ in words),
        with_alignment=sum(bool(alignment.type and alignment.boxes) for _, alignment in words),
        missing=len(joined) - len(found),
        unscored=max(sum(isinstance(parse, JointParse) for parse in predictions) - len(found), 0),
        # A system that failed on every sentence has earned its zeros.
        has_trees=not found or any(parse.has_tree for parse in found),
        has_boxes=not found or any(parse.has_boxes for parse in found),
    )
