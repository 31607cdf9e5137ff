"""Predictions' boxes, from the way they were written to alignments in their photos' pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from vlparse_core.annotation.predictions.prediction import Prediction
from vlparse_core.annotation.predictions.proposals import ProposalFile, picked
from vlparse_core.annotation.predictions.spans import with_candidates, with_spans
from vlparse_core.annotation.predictions.spelling import photo_of
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.box_conventions import Convention, Frame, Numbers, Size
from vlparse_core.formats.grounder import Proposals
from vlparse_core.formats.photo_size import photo_size
from vlparse_core.structure import JointParse

_FIXED = "Boxes in parses.jsonl and CoNLL-U are [x1, y1, x2, y2] in the photo's pixels"


@dataclass(frozen=True)
class _OnPhoto:
    prediction: Prediction
    photo: Size | None
    offer: Proposals | None

    @property
    def span_frame(self) -> Frame:
        return Frame(self.photo, self.prediction.size)

    @property
    def offer_frame(self) -> Frame:
        return Frame(self.photo, self.offer.size if self.offer else None)

    def written(self) -> list[tuple[Numbers, Frame]]:
        """The boxes that follow the stated convention."""
        ranked = [(numbers, self.span_frame) for span in self.prediction.spans for numbers, _ in span.ranking]
        return ranked + [(numbers, self.offer_frame) for numbers in (self.offer.boxes if self.offer else ())]

    def fixed(self) -> list[tuple[Numbers, Frame]]:
        """The boxes whose format allows one convention only."""
        alignments = filter(None, self.prediction.parse.alignments or ())
        return [(box, Frame(self.photo)) for alignment in alignments for box in alignment.boxes]


def with_boxes(
    predictions: Sequence[Prediction],
    convention: Convention,
    proposals: ProposalFile | None,
    problems: list[str],
    warnings: list[str],
) -> list[JointParse]:
    """A parse for each prediction, whose `image` is its photo. One whose boxes cannot be had keeps its tree."""
    size = cache(_size)
    placed = [
        _OnPhoto(
            one,
            size(one.parse.image) if one.parse.image and (one.has_boxes or proposals) else None,
            proposals.of(photo_of(one.parse.image, one.parse.id)) if proposals else None,
        )
        for one in predictions
    ]
    if proposals and not any(one.offer for one in placed):
        raise VlparseError(f"{proposals.path} names none of the captions' photos. Give each photo's name in `image`.")
    _check_indices(placed)
    warnings += _check_boxes(placed, convention)
    if not proposals and any(any(one.picks) for one in predictions):
        warnings.append("ALIGN holds indices into the proposals, so without --proposals only the trees were taken.")
    parses, unsized = [], list[str]()
    for one in placed:
        parse = one.prediction.parse
        if spans := one.prediction.spans:
            with noted(unsized), located(one.prediction.place):
                parse = with_spans(parse, spans, convention, one.span_frame)
        if proposals:
            with noted(problems), located(one.prediction.place):
                parse = _with_proposals(parse, one, convention)
        parses.append(parse)
    if unsized and not any(parse.has_boxes for parse in parses):
        raise VlparseError(unsized[0])
    problems += unsized
    return parses


def _size(image: str) -> Size | None:
    try:
        return photo_size(image)
    except VlparseError:  # Boxes in pixels need no photo.
        return None


def _with_proposals(parse: JointParse, one: _OnPhoto, convention: Convention) -> JointParse:
    if not one.offer:
        raise VlparseError(f"There are no proposals for its photo, {photo_of(parse.image, parse.id) or 'unnamed'}.")
    boxes = tuple(convention.box(numbers, one.offer_frame) for numbers in one.offer.boxes)
    if any(one.prediction.picks):
        parse = with_candidates(parse, tuple(picked(picks, boxes) for picks in one.prediction.picks))
    return replace(parse, proposals=boxes)


def _check_boxes(placed: Sequence[_OnPhoto], convention: Convention) -> list[str]:
    written = list(dict.fromkeys(box for one in placed for box in one.written()))
    fixed = [box for one in placed for box in one.fixed()]
    if fixed and not written and convention != Convention():
        raise VlparseError(f"{_FIXED}. --boxes and --units are for a grounder's spans and for --proposals.")
    doubts = [] if Convention().suits(fixed) else [f"{_FIXED}, and these do not seem to be."]
    return doubts + convention.check(written)


def _check_indices(placed: Sequence[_OnPhoto]) -> None:
    """Indices from 1 would mostly pass, each naming its neighbour's box."""
    indices = [
        (index, len(one.offer.boxes), one.prediction.place)
        for one in placed
        if one.offer
        for picks in one.prediction.picks
        for pick in picks
        for index in pick.proposals
    ]
    last = next((place for index, count, place in indices if index == count), None)
    if last and all(0 < index <= count for index, count, _ in indices):
        raise VlparseError(f"{last}: the indices in ALIGN seem to count from 1. Count the proposals from 0.")
