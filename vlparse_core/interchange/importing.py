"""Another system's file as the parses of a run: one for each caption, over that caption's own tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from vlparse_core.errors import VlparseError, located
from vlparse_core.evaluation.join import check_tokens, matching_rows
from vlparse_core.evaluation.ragged import NONE
from vlparse_core.formats.box_conventions import BoxConvention, BoxUnits
from vlparse_core.formats.model_outputs import Model
from vlparse_core.formats.parse_table import id_table
from vlparse_core.interchange.boxes import BoxReader, ProposalFile, qwen_units
from vlparse_core.interchange.entries import Prediction, Spool
from vlparse_core.interchange.matching import CaptionMatches, match_captions
from vlparse_core.interchange.onto_gold import match_gold
from vlparse_core.interchange.projection import project
from vlparse_core.interchange.reading import read_predictions
from vlparse_core.interchange.spelling import id_key, resolved_photo
from vlparse_core.store.dataset import links_of
from vlparse_core.store.index import release_memory
from vlparse_core.structure import Failure, JointParse, Pair


class SpooledGold:
    """Gold that is read once, and kept on disk. `captions` has each one's id, tokens, sentences and photo."""

    def __init__(self, gold: Iterable[JointParse | Failure]) -> None:
        self.parses, self.captions = Spool[JointParse | Failure](), Spool[Pair | Failure]()
        for one in gold:
            self.parses.append(one)
            self.captions.append(one if isinstance(one, Failure) else one.as_pair())

    def as_captions(self, folder: Path) -> Spool[Pair]:
        """The captions to import onto, where the gold's file lies in `folder`. A bad sentence keeps only its id."""
        return Spool(
            replace(one, image=one.image and resolved_photo(one.image, folder))
            if isinstance(one, Pair)
            else Pair(one.id)
            for one in self.captions
        )

    def check_fits(self, captions: Iterable[Pair | Failure]) -> None:
        """Refuse gold that is not that of a run's captions. A failure stands for one that has no prediction."""
        predicted = Spool(captions)
        rows = matching_rows(id_table(self.captions), id_table(predicted))
        release_memory()
        for number, (truth, row) in enumerate(zip(self.captions, rows, strict=True), 1):
            if isinstance(truth, Pair) and row != NONE and isinstance(own := predicted[row], Pair):
                check_tokens(number, truth, own)

    def has_caption(self, captions: Iterable[Pair | Failure], is_kept: Sequence[bool]) -> list[bool]:
        """Whether each gold sentence is that of a caption which is kept."""
        return [row != NONE and is_kept[row] for row in matching_rows(id_table(self.captions), id_table(captions))]


class ImportedPredictions:
    """A file that has been read, and joined to `captions`. Without those, its entries stand as they are.

    `problems` are the entries that were not taken whole, and `warnings` what was taken but may be misread. Both are
    complete once `parses` has been gone through. Unless the convention `has_units` that the user stated, a grounding
    model's own output is read in that model's. With the `gold` of each caption, a prediction may leave out a word that
    is tagged as punctuation there.
    """

    def __init__(
        self,
        path: Path,
        captions: Iterable[Pair] | None,
        convention: BoxConvention,
        proposals: Path | None = None,
        has_units: bool = True,
        gold: Iterable[JointParse | Failure] | None = None,
    ) -> None:
        self._captions, self._links = Spool(captions or ()), links_of(path)
        self._file = reading = read_predictions(path, convention, self._captions)
        self.problems, self.warnings = reading.problems, reading.warnings
        self._as_matched = self._captions
        self._matched = None if captions is None else self._match(gold)
        if reading.models and not has_units:
            convention = replace(convention, units=self._models_units(convention))
        is_resized = Model.QWEN in reading.models and convention.units == BoxUnits.PIXELS
        if is_resized and not all(one.size for one in reading.predictions):
            self.warnings.append(
                "Qwen2.5-VL counts in the pixels of its resized input. Where a line lacks that `width` and `height`, "
                "they were taken for the photo's."
            )
        self.convention = convention
        self._boxes = BoxReader(convention, ProposalFile(proposals, self.problems) if proposals else None)

    @property
    def is_complete(self) -> bool:
        """Whether every caption that was given has a prediction."""
        return self._matched is None or bool(self._matched.is_found.all())

    def attempts(self) -> Iterator[tuple[Pair, bool]]:
        """Each caption that was given, and whether the file has an entry for it, be that one that failed."""
        for given, outcome in zip(self._captions, self.captions(), strict=True):
            yield given, isinstance(outcome, Pair) or outcome.error != self._missing

    @property
    def _missing(self) -> str:
        return f"{self._file.path.name} has no prediction for it."

    def captions(self) -> Iterator[Pair | Failure]:
        """Each caption that was given or, where it has no prediction, a failure that says why."""
        if self._matched is None:
            return
        failures = [one for one in self._file.entries.outlines if isinstance(one, Failure)]
        causes = {id_key(one.id): one.error for one in failures if one.id is not None}
        unread = [one.error for one in failures if one.id is None]
        is_found = self._matched.is_found
        lacking = sum(id_key(self._captions[row].id) not in causes for row in (~is_found).nonzero()[0].tolist())
        # Unread entries that have no id are taken for the captions that lack one, where there are as many of each.
        in_turn = iter(unread if lacking == len(unread) else ())
        missing = self._missing
        for caption, has_match in zip(self._captions, is_found, strict=True):
            if has_match:
                yield caption
            elif id_key(caption.id) in causes:
                yield Failure(caption.id, causes[id_key(caption.id)] or missing)
            else:
                yield Failure(caption.id, next(in_turn, missing))

    def parses(self) -> Iterator[JointParse | Failure]:
        """The run's rows, once. A file whose boxes were misread is refused only after the last."""
        retokenised = 0
        if self._matched is None:
            for entry in self._file.entries:
                yield entry if isinstance(entry, Failure) else self._boxed(entry, Pair())
        else:
            for caption, own, match in zip(self.captions(), self._as_matched, self._matched.matches(), strict=True):
                if isinstance(caption, Failure):
                    yield caption
                elif match:
                    tokens = caption.tokens or ()
                    parse = project(self._boxed(match, caption), own.tokens or (), caption.sentences)
                    parse = parse if parse.tokens == tokens else replace(parse, tokens=tokens)
                    yield parse if parse.id == caption.id else replace(parse, id=caption.id)
                    retokenised += len(tokens) != len(match.parse.tokens) and any(match.parse.heads)
        self._boxes.finish(self.problems, self.warnings)
        if retokenised:
            self.warnings.append(f"Trees that were carried over to their captions' own tokens: {retokenised:,}.")
        self.problems[:] = dict.fromkeys(self.problems)
        self.warnings += self._file.cycles

    def _match(self, gold: Iterable[JointParse | Failure] | None) -> CaptionMatches:
        if gold is None:
            matched = match_captions(self._captions, self._file.entries)
        else:
            self._as_matched, matched = match_gold(self._captions, self._file.entries, gold)
        if not matched.is_found.any():
            raise VlparseError(f"No prediction fits a caption. {matched.unmatched[0]} Check --split or --gold.")
        self.problems += matched.unmatched
        self.warnings += matched.warnings
        return matched

    def _models_units(self, convention: BoxConvention) -> BoxUnits:
        """The units of the model whose output the file holds."""
        if len(told := set(self._file.models.values())) > 1:
            names = " and ".join(self._file.models)
            raise VlparseError(f"{self._file.path} mixes the output of {names}. Import each model's by itself.")
        if units := told.pop():
            return units
        pairs = (
            zip(self._matched.matches(), self._captions, strict=True)
            if self._matched
            else zip(self._file.predictions, repeat(Pair()))
        )
        with located(self._file.path):
            units = qwen_units(((one, self._photo(one, caption)) for one, caption in pairs if one), convention)
        self.warnings.append(f"Qwen's boxes were read with --units {units}, which alone fits their numbers.")
        return units

    def _photo(self, prediction: Prediction, caption: Pair) -> str | None:
        own = prediction.parse.image
        return caption.image or (resolved_photo(self._links.path(own), self._file.path.parent) if own else None)

    def _boxed(self, prediction: Prediction, caption: Pair) -> JointParse:
        """The prediction's parse with its boxes.

        Its photo and id are the caption's or, where that has none, its own.
        """
        parse, image = prediction.parse, self._photo(prediction, caption)
        name = parse.id if caption.id is None else caption.id
        if (image, name) != (parse.image, parse.id):
            prediction = replace(prediction, parse=replace(parse, image=image, id=name))
        return self._boxes.parse(prediction)
