"""Another system's file as the parses of a run: one for each caption, over that caption's own tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.annotation.predictions.boxes import with_boxes
from vlparse_core.annotation.predictions.join import join
from vlparse_core.annotation.predictions.prediction import Prediction
from vlparse_core.annotation.predictions.projection import project
from vlparse_core.annotation.predictions.proposals import ProposalFile
from vlparse_core.annotation.predictions.reading import Reading, read_predictions
from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import Convention
from vlparse_core.formats.photo import anchored
from vlparse_core.structure import Failure, JointParse, Pair


@dataclass(frozen=True)
class Imported:
    """`problems` are the entries that were not taken whole, and `warnings` what was taken but may be misread."""

    parses: list[JointParse | Failure]
    problems: list[str]
    warnings: list[str]


def import_parses(
    path: Path, captions: Sequence[Pair] | None, convention: Convention, proposals: Path | None = None
) -> Imported:
    """Without `captions`, the file's entries stand as they are. A caption with no prediction becomes a failure."""
    reading = read_predictions(path)
    entries = reading.in_order if captions is None else _by_caption(reading, captions)
    wanted = [Pair()] * len(entries) if captions is None else captions
    found = [
        _on_photo(entry, caption, path.parent)
        for entry, caption in zip(entries, wanted, strict=True)
        if isinstance(entry, Prediction)
    ]
    offers = ProposalFile(proposals, reading.problems) if proposals else None
    boxed = iter(with_boxes(found, convention, offers, reading.problems, reading.warnings))
    parses: list[JointParse | Failure] = []
    retokenised = 0
    for entry, caption in zip(entries, wanted, strict=True):
        if isinstance(entry, Failure):
            parses.append(entry)
        elif captions is None:
            parses.append(next(boxed))
        else:
            parses.append(replace(project(next(boxed), tokens := caption.tokens or ()), id=caption.id))
            retokenised += len(tokens) != len(entry.parse.tokens) and any(entry.parse.heads)
    if retokenised:
        reading.warnings.append(f"Trees that were carried over to their captions' own tokens: {retokenised:,}.")
    return Imported(parses, list(dict.fromkeys(reading.problems)), reading.warnings + reading.cycles)


def captions_of(gold: Sequence[JointParse | Failure], path: Path) -> list[Pair]:
    """The captions of the gold in the file at `path`."""
    return [
        Pair(parse.id, tokens=parse.tokens, image=anchored(parse.image, path.parent) if parse.image else None)
        if isinstance(parse, JointParse)
        else Pair(parse.id)
        for parse in gold
    ]


def _by_caption(reading: Reading, captions: Sequence[Pair]) -> list[Prediction | Failure]:
    joined = join(captions, reading.predictions)
    if not any(joined.matches):
        raise VlparseError(f"No prediction fits a caption. {joined.unmatched[0]} Check --split or --gold.")
    reading.problems.extend(joined.unmatched)
    reading.warnings.extend(joined.warnings)
    causes = {str(one.id): one.error for one in reading.in_order if isinstance(one, Failure) and one.id is not None}
    pairs = list(zip(captions, joined.matches, strict=True))
    lacking = [place for place, (caption, match) in enumerate(pairs) if not match and str(caption.id) not in causes]
    unread = [one.error for one in reading.in_order if isinstance(one, Failure) and one.id is None]
    # Unread entries that have no id are taken for the captions that lack one, where there are as many of each.
    by_place = dict(zip(lacking, unread, strict=True)) if len(lacking) == len(unread) else {}
    missing = f"{reading.path.name} has no prediction for it."
    return [
        match or Failure(caption.id, causes.get(str(caption.id)) or by_place.get(place, missing))
        for place, (caption, match) in enumerate(pairs)
    ]


def _on_photo(prediction: Prediction, caption: Pair, folder: Path) -> Prediction:
    """With the caption's photo and id or, where it has none, the prediction's own."""
    parse = prediction.parse
    image = caption.image or (anchored(parse.image, folder) if parse.image else None)
    return replace(prediction, parse=replace(parse, image=image, id=parse.id if caption.id is None else caption.id))
