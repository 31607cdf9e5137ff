"""Predictions' boxes and proposals, from the way they were written to alignments in their photos' pixels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.box_conventions import BoxConvention, BoxFrame, BoxUnits, ConventionFit, WidthHeight
from vlparse_core.formats.grounder import Proposals, each_proposals
from vlparse_core.formats.model_outputs import QWEN_UNITS
from vlparse_core.formats.paper_tsv import IndexedCandidate
from vlparse_core.formats.photo import photo_size
from vlparse_core.interchange.entries import DistinctBoxes, Prediction, Spool
from vlparse_core.interchange.spans import with_candidates, with_spans
from vlparse_core.interchange.spelling import other_photo_keys, photo_keys, photo_of, uploaded_name
from vlparse_core.structure import Alignment, Box, JointParse


class ProposalFile:
    """A file of proposals, looked up by photo.

    A photo is found by its name or, where two have that name, with its folder's. The boxes stay on disk.
    """

    def __init__(self, path: Path, problems: list[str]) -> None:
        self.path = path
        self._rows = Spool[Proposals]()
        # Row numbers, by a photo's name and then by its path: as they were written, and as they may be read otherwise.
        self._as_written: dict[str, dict[str, int]] = defaultdict(dict)
        self._as_read: dict[str, dict[str, int]] = defaultdict(dict)
        faults: list[str] = []
        for place, proposals in each_proposals(path, faults):
            self._add(place, proposals)
        if faults and not self._rows:
            raise VlparseError(faults[0])
        problems += faults

    def of(self, photo: str) -> Proposals | None:
        """The photo's proposals, or None if the file has none that are surely its own."""
        with_folder, name = photo_keys(photo)
        found = self._as_written.get(name) or self._as_read.get(name) or self._as_read.get(uploaded_name(photo), {})
        row = next(iter(found.values())) if len(found) == 1 else found.get(with_folder)
        return None if row is None else self._rows[row]

    def _add(self, place: str, proposals: Proposals) -> None:
        with_folder, name = photo_keys(image := str(proposals.image))
        row = self._as_written[name].setdefault(with_folder, len(self._rows))
        if row == len(self._rows):
            self._rows.append(proposals)
        elif self._rows[row].boxes != proposals.boxes:
            raise VlparseError(f"{place}: The photo {image} has other boxes above. Give it one line.")
        for other_path, other in other_photo_keys(image):
            if other != name:  # Two uploads of one name have one path, and then neither is taken for it.
                paths = self._as_read[other]
                paths[other_path if paths.get(other_path, row) == row else with_folder] = row


def boxed_candidates(picks: Sequence[IndexedCandidate], proposals: Sequence[Box]) -> tuple[Alignment, ...]:
    """One token's candidates, with boxes in place of indices."""
    if beyond := [index for pick in picks for index in pick.proposals if index >= len(proposals)]:
        raise VlparseError(f"It names proposal {beyond[0]}, but its photo has {len(proposals)}, counted from 0.")
    return tuple(Alignment(pick.type, tuple(proposals[index] for index in pick.proposals)) for pick in picks)


_PIXELS_ONLY = "Boxes in parses.jsonl and CoNLL-U are [x1, y1, x2, y2] in the photo's pixels"
_SIZES_KEPT = 2**14


class BoxReader:
    """Converts a file's boxes one prediction at a time. What only the whole file can tell waits for `finish`."""

    def __init__(self, convention: BoxConvention, proposals: ProposalFile | None) -> None:
        self._convention, self._proposals = convention, proposals
        self._size = lru_cache(_SIZES_KEPT)(_size)
        self._proposal_boxes = lru_cache(1)(self._converted_proposals)  # A photo's captions mostly follow one another.
        self._written = DistinctBoxes()  # Those that follow the stated convention.
        self._pixel_fit = ConventionFit(BoxConvention())  # Of those whose format allows one convention only.
        self._problems, self._unsized = list[str](), list[str]()
        self._has_proposals = self._has_picks = self._has_boxes = False
        self._may_count_from_1, self._one_past_the_last = True, ""

    def parse(self, prediction: Prediction) -> JointParse:
        """The parse with its boxes, whose `image` is its photo. One whose boxes cannot be had keeps its tree."""
        parse, proposals = prediction.parse, self._proposals
        photo = self._size(parse.image) if parse.image and (prediction.has_boxes or proposals) else None
        frame = BoxFrame(photo)
        self._pixel_fit.of((box, frame) for alignment in parse.alignments or () if alignment for box in alignment.boxes)
        if spans := prediction.spans:
            frame = BoxFrame(photo, prediction.size)
            self._written.add((numbers, frame) for span in spans for numbers, _ in span.ranking)
            with noted(self._unsized), located(prediction.place):
                parse = with_spans(parse, spans, self._convention, frame)
        if proposals:
            parse = self._with_proposals(parse, prediction, proposals.of(photo_of(parse.image, parse.id)), photo)
        self._has_picks |= any(prediction.picks)
        self._has_boxes = self._has_boxes or parse.has_boxes
        return parse

    def finish(self, problems: list[str], warnings: list[str]) -> None:
        """Refuse a file whose boxes were misread as a whole, or else list what was wrong with single ones."""
        if self._proposals and not self._has_proposals:
            path = self._proposals.path
            raise VlparseError(f"{path} names none of the captions' photos. Give each photo's name in `image`.")
        if self._one_past_the_last and self._may_count_from_1:
            place = self._one_past_the_last
            raise VlparseError(f"{place}: the indices in ALIGN seem to count from 1. Count the proposals from 0.")
        if self._pixel_fit.count and not self._written and self._convention != BoxConvention():
            raise VlparseError(f"{_PIXELS_ONLY}. --boxes and --units are for a grounder's spans and for --proposals.")
        warnings += [] if self._pixel_fit.is_good else [f"{_PIXELS_ONLY}, and these do not seem to be."]
        warnings += self._convention.check(self._written)
        if self._has_picks and not self._proposals:
            warnings.append("ALIGN holds indices into the proposals, so without --proposals only the trees were taken.")
        if self._unsized and not self._has_boxes:
            raise VlparseError(self._unsized[0])
        problems += self._problems + self._unsized

    def _with_proposals(
        self, parse: JointParse, prediction: Prediction, proposed: Proposals | None, photo: WidthHeight | None
    ) -> JointParse:
        with noted(self._problems), located(prediction.place):
            if not proposed:
                name = photo_of(parse.image, parse.id) or "unnamed"
                raise VlparseError(f"There are no proposals for its photo, {name}.")
            self._has_proposals = True
            self._note_indices(prediction, len(proposed.boxes))
            boxes = self._proposal_boxes(proposed, photo)
            if any(prediction.picks):
                parse = with_candidates(parse, tuple(boxed_candidates(picks, boxes) for picks in prediction.picks))
            parse = replace(parse, proposals=boxes)
        return parse

    def _converted_proposals(self, proposed: Proposals, photo: WidthHeight | None) -> tuple[Box, ...]:
        frame = BoxFrame(photo, proposed.size)
        self._written.add((numbers, frame) for numbers in proposed.boxes)
        return tuple(self._convention.box(numbers, frame) for numbers in proposed.boxes)

    def _note_indices(self, prediction: Prediction, count: int) -> None:
        """Keep track of whether the indices may count from 1.

        Those would mostly pass, each naming its neighbour's box.
        """
        indices = {index for picks in prediction.picks for pick in picks for index in pick.proposals}
        self._may_count_from_1 &= all(0 < index <= count for index in indices)
        if count in indices:
            self._one_past_the_last = self._one_past_the_last or prediction.place


def qwen_units(predictions: Iterable[tuple[Prediction, str | None]], convention: BoxConvention) -> BoxUnits:
    """The units that Qwen's boxes bear out, where each prediction comes with its photo. Doubt is an error."""
    pixels, thousandths = (
        ConventionFit(replace(convention, units=one)) for one in (BoxUnits.PIXELS, BoxUnits.THOUSANDTHS)
    )
    size = lru_cache(_SIZES_KEPT)(_size)
    for prediction, image in predictions:
        frame = BoxFrame(size(image) if image else None, prediction.size)
        for fit in (pixels, thousandths):
            fit.of((numbers, frame) for span in prediction.spans for numbers, _ in span.ranking)
    if (
        thousandths.largest > 1000
        or not pixels.count
        or (thousandths.avoids_far_edges and pixels.measured and pixels.is_good)
    ):
        return BoxUnits.PIXELS
    if pixels.is_misread and not thousandths.is_misread:
        return BoxUnits.THOUSANDTHS
    raise VlparseError(
        f"{QWEN_UNITS} These boxes could be either. Give --units 0-1000 for Qwen3-VL, or --units pixels for "
        "Qwen2.5-VL, with the input's `width` and `height` on each line if it was resized."
    )


def _size(image: str) -> WidthHeight | None:
    try:
        return photo_size(image)
    except VlparseError:  # Boxes in pixels need no photo.
        return None
