"""The spans that a picture shows of a parse's brackets, with the gold's verdict on each and its boxes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from vlparse_core.evaluation.alignments import targets
from vlparse_core.evaluation.batches import Pairing, ParseBatch
from vlparse_core.evaluation.spans import BatchSpans
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.render.view import View
from vlparse_core.structure import Box, Bracket, JointParse
from vlparse_core.structure.box import union
from vlparse_core.structure.constituent import UNLABELLED
from vlparse_core.structure.sentence import Span


class Verdict(StrEnum):
    """What the gold says of a span. With no gold, it says nothing."""

    NONE = ""
    RIGHT = "right"
    WRONG = "wrong"
    MISSED = "missed"
    UNSCORED = "not scored"


@dataclass(frozen=True)
class ShownSpan:
    """The brackets over one run of words. A unary chain is one span, with a `label` such as "S+VP"."""

    first: int
    last: int
    label: str = ""
    verdict: Verdict = Verdict.NONE
    gold_label: str = ""
    is_marked: bool = False

    @property
    def tokens(self) -> range:
        return range(self.first, self.last + 1)

    def crosses(self, other: "ShownSpan") -> bool:
        """Whether the two share a token, and neither holds the other."""
        return self.first < other.first <= self.last < other.last or other.first < self.first <= other.last < self.last


def shows_spans(parse: JointParse, view: View) -> bool:
    """Whether a picture has spans. A tree shows those it implies on request, or if the gold has only brackets."""
    if parse.brackets is not None or view.marked_spans:
        return True
    is_only_gold = view.gold is not None and view.gold.brackets is not None and not view.gold.has_tree
    return parse.has_tree and (view.implies_spans or is_only_gold)


def shown_spans(parse: JointParse, view: View) -> list[ShownSpan]:
    """The parse's spans, and then the gold's that it missed. Brackets that the metric counts as one are one span."""
    if not shows_spans(parse, view):
        return []
    asked = [Bracket(first, last) for first, last in view.marked_spans]
    gold, given = view.gold, (parse.constituents or (), (view.gold and view.gold.constituents) or (), asked)
    keys, is_judged = _metric_keys(gold or parse, {(one.first, one.last) for side in given for one in side})
    own, wanted, marked = (_merged(side, keys) for side in given)
    is_judged, scored, spans = is_judged and gold is not None, set(keys.values()), []
    for key, span in own.items():
        if is_judged and key in wanted and key in scored:
            label = span.label or wanted[key].label * (key in marked)  # A filter may have asked for the gold's.
            span = replace(span, label=label, verdict=Verdict.RIGHT, gold_label=wanted[key].label)
        elif is_judged:
            span = replace(span, verdict=Verdict.WRONG if key in scored else Verdict.UNSCORED)
        spans.append(replace(span, is_marked=key in marked))
    for key, span in (wanted if is_judged else marked).items():
        if key in scored and key not in own:
            spans.append(replace(span, verdict=Verdict.MISSED, is_marked=key in marked))
    return spans


def batch_of(gold: JointParse, parse: JointParse) -> ParseBatch:
    """One parse with its gold, as the metrics take them."""
    only = np.zeros(1, int)
    return next(Pairing(ListedParses([gold]), ListedParses([parse]), only, only).batches(()))


def _metric_keys(gold: JointParse, spans: Collection[Span]) -> tuple[dict[Span, int], bool]:
    """The metric's key for each of these spans that it scores, and whether this gold can judge any."""
    ends = {str(span): span for span in spans}  # Each goes through the metric with its own label.
    brackets = tuple(Bracket(*span, label) for label, span in ends.items())
    judged = BatchSpans(batch_of(gold, JointParse(tokens=gold.tokens, heads=gold.heads, brackets=brackets)))
    labels, keys = judged.predicted.labels.to_pylist(), judged.predicted.keys.tolist()
    return {ends[label]: key for label, key in zip(labels, keys, strict=True)}, bool(judged.gold.has_brackets[0])


def _merged(brackets: Iterable[Bracket], keys: Mapping[Span, int]) -> dict[int | Span, ShownSpan]:
    """A span for the brackets of each key, as wide as the widest, with their labels from the outermost.

    Brackets that have no key go by their first and last token.
    """
    alike: dict[int | Span, list[Bracket]] = defaultdict(list)
    for bracket in sorted(brackets, key=lambda one: one.first - one.last):
        alike[keys.get(bracket[:2], bracket[:2])].append(bracket)
    labels = {key: [one.label for one in own if one.label and one.label != UNLABELLED] for key, own in alike.items()}
    return {key: ShownSpan(*own[0][:2], "+".join(dict.fromkeys(labels[key]))) for key, own in alike.items()}


def span_boxes(parse: JointParse, span: ShownSpan) -> tuple[tuple[Box, ...], bool]:
    """A span's boxes, and whether they are its own: those of the boxed phrase with the same words.

    Any other span takes the boxes of its head or, failing that, of its last aligned word.
    """

    def words(tokens: Iterable[int]) -> set[int]:
        return {token for token in tokens if not parse.is_punctuation(token)}

    inside = words(span.tokens)
    for phrase in parse.boxed_phrases or ():
        if words(phrase.tokens) == inside:
            whole = union(phrase.boxes)  # An object that has it draws the members itself.
            return (whole,) if any(node.box == whole for node in parse.scene_graph) else phrase.boxes, True
    heads = [token for token in sorted(inside) if (head := parse.heads[token - 1]) is not None and head not in inside]
    for token in (*heads, *reversed(span.tokens)):
        if boxes := (
            *targets(parse.alignment(token)),
            *(n.box for n in parse.scene_graph if n.head == token and n.box),
        ):
            return boxes, False
    return (), False
