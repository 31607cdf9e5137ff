"""What a set of figures rests on: how much the gold covers, and what the predictions lack."""

from dataclasses import dataclass

from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.metrics import METRICS, metric
from vlparse_core.progress import counted

_FEW_PHOTOS = 30


@dataclass(frozen=True)
class Coverage:
    """How much of the sentences the gold covers, and what the predictions lack.

    `words` are the gold's tokens without punctuation. `unscored` counts the predictions that have no gold.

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
        trees = {name: "no trees" for name in METRICS if not self.has_trees and metric(name).needs_trees}
        return trees | {name: "no boxes" for name in METRICS if not self.has_boxes and metric(name).needs_boxes}

    @property
    def of_gold(self) -> str:
        """A remark for the user on how much gold there is."""
        photos = f" of {counted(self.photos, 'photo')}" if self.photos < self.sentences else ""
        rough = " From so small a sample, the intervals are too narrow." if 1 < self.photos < _FEW_PHOTOS else ""
        return (
            f"Gold: {counted(self.sentences, 'sentence')}{photos}. Of {counted(self.words, 'word')}, it gives a head "
            f"to {self.with_head:,} and an alignment to {self.with_alignment:,}.{rough}"
        )

    @property
    def of_predictions(self) -> list[str]:
        """Remarks for the user on what the predictions lack."""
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


def coverage(sentences: Table, photos: int, unscored: int = 0) -> Coverage:
    """The coverage of some rows of `Scoring.scored_sentences`, all of which have gold."""
    found = int(sentences["is_parsed"].sum())
    return Coverage(
        sentences=len(sentences),
        photos=photos,
        words=int(sentences["words"].sum()),
        with_head=int(sentences["with_head"].sum()),
        with_alignment=int(sentences["with_alignment"].sum()),
        missing=len(sentences) - found,
        unscored=unscored,
        # A system that failed on every sentence has earned its zeros.
        has_trees=not found or bool(sentences["has_tree"].any()),
        has_boxes=not found or bool(sentences["has_boxes"].any()),
    )
