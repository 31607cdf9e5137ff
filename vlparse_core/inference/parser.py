"""The parser: from a photo and a caption to a joint parse."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import torch
from PIL import Image

from vlparse_core.device import pick_device, precision
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import PhotoSource, encoded_photo
from vlparse_core.inference.checks import checked_entry, checked_pair
from vlparse_core.inference.cosines import CosineProvider, ScoreWarning
from vlparse_core.inference.decoding import Decoded, Reading, SharedPhoto, decode
from vlparse_core.inference.detections import Embed
from vlparse_core.inference.encoded import Encoded, encode
from vlparse_core.inference.features import PHOTOS_AT_ONCE, FeatureProvider
from vlparse_core.inference.grounding import CANDIDATES
from vlparse_core.inference.many import parsed_in_batches
from vlparse_core.inference.outside.code import OutsideModel, names_code
from vlparse_core.inference.pair_score import with_score
from vlparse_core.models.batch import texts_to_embed
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.text_vectors import open_vectors
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike, weighed_chunks
from vlparse_core.render.drawn_parse import DrawnParse
from vlparse_core.store.checkpoint import checkpoint_record, find_checkpoint, needed_file
from vlparse_core.structure import Box, Constraints, Failure, JointParse, Pair
from vlparse_core.structure.sentence import Span
from vlparse_core.syntax.language import LanguageWarning, is_foreign, language_warning
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.extractors import reopen_extractor
from vlparse_core.vision.regions import Regions
from vlparse_core.vision.siglip import Siglip

if TYPE_CHECKING:  # It brings pandas and numba in, which a parse does not need.
    from vlparse_core.inference.posteriors import GrammarTables, Posteriors

_Parse = TypeVar("_Parse", bound=JointParse)
_UNCONSTRAINED = Constraints()
_WAITING_SENTENCES = 256  # A sentence holds its photo's tensors until the rest of its text is encoded.


class _Input(NamedTuple):
    """A checked pair, with its place among those that were given."""

    place: int
    pair: Pair
    sentences: Sequence[TypedCaption]
    regions: Regions | None


class Parser:
    """Make one with `Parser.load`. It remembers its latest photos, so a new caption does not run the detector again."""

    def __init__(
        self,
        model: VLGAE,
        features: FeatureProvider,
        device: torch.device,
        checkpoint: dict[str, Any],
        exact: bool = False,
    ) -> None:
        self._model = model.to(device).eval()
        self._device, self._exact = device, exact
        self.config, self.features, self.checkpoint = model.config, features, checkpoint
        self.analyser = model.analyser
        self.features.reads_patches = self.config.reads_patches
        self.cosines = CosineProvider(Siglip(device, exact))
        self._has_warned_of_score = False
        self.candidates = CANDIDATES  # How many alignments each word keeps.
        self.language: str | None = self.config.language  # That of an outside model is not known.
        self.note = ""  # What a reader of the parses so far must be told about them.

    @classmethod
    def load(cls, checkpoint: str | Path | object = "default", device: str = "auto", exact: bool = False) -> "Parser":
        """Load a shipped checkpoint by name, a folder, or an outside model. `exact` keeps our models in true float32.

        An outside model is a class with a method `parse(tokens, photo)`, an instance of one, or its name as
        "FILE.py:MyParser" or "package.module:MyParser". Such a name runs that code. A `Path` is always a folder.
        """
        if names_code(checkpoint) or not isinstance(checkpoint, str | os.PathLike):
            from vlparse_core.inference.outside.answers import GROUNDER
            from vlparse_core.inference.outside.parser import OutsideParser  # It is a subclass of this one.

            return OutsideParser(OutsideModel(checkpoint), Parser.load(GROUNDER, device, exact))
        folder, place = (
            find_checkpoint(checkpoint if isinstance(checkpoint, str) else Path(checkpoint)),
            pick_device(device),
        )
        model = load_checkpoint(folder)
        extractor = None
        if record := model.extractor:
            what = "Faster R-CNN weights" if record.sha256 else ".npz files"
            source = needed_file(folder, record.model, what) if record.is_from_files else None
            extractor = reopen_extractor(record, f"The checkpoint {checkpoint}", place, exact, source)
        features = FeatureProvider(extractor, open_vectors(model.config.vectors, extractor, folder))
        return cls(model, features, place, checkpoint_record(folder), exact)

    def share_with(self, other: "Parser") -> None:
        """From the first parse on, use another parser's pretrained models, and what they have seen."""
        if (self._device, self._exact) == (other._device, other._exact):
            self.features.share_with(other.features)
            self.cosines = other.cosines

    def parse(
        self,
        photo: PhotoSource | Image.Image | None,
        caption: str | Sequence[str],
        *,
        tags: Sequence[str] | None = None,
        heads: Sequence[int] | None = None,
        boxes: Sequence[Sequence[float]] | None = None,
        relationships: Sequence[Sequence[int]] | None = None,
        sentences: Sequence[Sequence[int]] | None = None,
        score: bool = True,
    ) -> DrawnParse:
        """Parse a caption, as text or tokens, with a photo, as a path, a file's bytes or an image, or with None.

        Given `tags` replace the tagger's, given `heads` are kept, and given `boxes` replace the detector's. Given
        `relationships`, each a subject's and an object's index among those boxes, are the only ones. A text is split
        into sentences. Tokens are one, unless `sentences` gives each one's first and last token.

        A caption in another language than the checkpoint's is parsed, with a `LanguageWarning`. The pair's `score`
        needs SigLIP. Where that cannot be had, the score is None, and the first such parse has a `ScoreWarning`.
        """
        photo = encoded_photo(photo) if isinstance(photo, Image.Image) else photo
        pair, typed = checked_pair(self.analyser, photo, caption, tags, heads, boxes, relationships, sentences)
        self._warn_of_language([pair])
        parse = replace(self._decoded(photo, pair, typed, _UNCONSTRAINED).parse, photo=photo)
        return self._with_any_score(parse, photo) if score else parse

    def scored(self, parse: DrawnParse) -> DrawnParse:
        """A parse that was made with `score=False`, with its score and its nodes' costs.

        One that can have no score, for want of a photo or of support, comes back as it is. A `SetupError` says why
        SigLIP cannot be had.
        """
        return self._scored(parse, parse.photo)

    def parse_many(
        self, pairs: Iterable[tuple[PhotoSource | Image.Image | None, str | Sequence[str]]], *, score: bool = True
    ) -> list[DrawnParse | Failure]:
        """Parse pairs of a photo and a caption, each as `parse` takes them, in batches. The results keep their order.

        A pair that cannot be parsed gives a `Failure`, whose `error` says why, and does not stop the others.
        """
        return parsed_in_batches(lambda batch: self.parse_all(batch, score), pairs)

    def parse_all(self, pairs: Sequence[Pair | Failure], score: bool = True) -> list[JointParse | Failure]:
        """Parse up to a few hundred pairs, in batches. One that fails does not stop the others."""
        tagged = self.analyser.with_tags(pairs)
        results: list[JointParse | Failure] = []
        for parses in map(self._parse_chunk, _of_few_photos(tagged)):
            results += self._with_scores(parses) if score else parses
        self._warn_of_language([one for one in results if isinstance(one, JointParse)])
        return results

    def needs_regions(self, pairs: Iterable[Pair | Failure]) -> bool:
        """Whether parsing these pairs will ask for their photos' regions, so that caching those first is worthwhile."""
        return self.config.sees

    def _parse_chunk(self, pairs: Sequence[Pair | Failure]) -> list[JointParse | Failure]:
        results: dict[int, JointParse | Failure] = {}

        def attempt(index: int) -> AbstractContextManager[None]:
            return noting_failure(results, index, pairs[index].id)

        self.features.prefetch(one.image for one in pairs if isinstance(one, Pair) and one.image and not one.boxes)
        regions_of = cache(self.features.regions)  # A photo's captions are mostly neighbours.
        usable: list[_Input] = []
        for index, given in enumerate(pairs):
            with attempt(index):
                pair, typed = checked_entry(self.analyser, given)
                usable.append(_Input(index, pair, typed, regions_of(pair.image, pair.boxes)))
        with precision(self._exact), torch.inference_mode():
            for chunk in weighed_chunks(usable, lambda one: len(one.sentences) - 1, _WAITING_SENTENCES):
                readings = {}
                for one, sentences in zip(chunk, self._encoded(chunk), strict=True):
                    with attempt(one.place):
                        readings[one.place] = Reading.of(sentences, one.pair, _UNCONSTRAINED)
                embed = self._embedding(readings.values())
                places = list(readings)
                for group in alike((id(readings[place].sentences[0].regions) for place in places), len(places)):
                    photo = self._shared(readings[places[group[0]]], embed)
                    for place in (places[index] for index in group):
                        with attempt(place):
                            results[place] = decode(readings[place], photo, self.candidates).parse
        return [results[index] for index in range(len(pairs))]

    def _with_scores(self, parses: Sequence[JointParse | Failure]) -> list[JointParse | Failure]:
        results = dict(enumerate(parses))
        seen = {n: one for n, one in results.items() if isinstance(one, JointParse) and one.image}
        if seen := {index: one for index, one in seen.items() if self._takes_score(one)}:
            with suppress(VlparseError):  # Embedding them together is faster. What fails does so again below.
                self.cosines.of([str(one.image) for one in seen.values()], list(seen.values()))
        for index, parse in seen.items():
            with noting_failure(results, index, parse.id):
                results[index] = self._with_any_score(parse, parse.image, stacklevel=4)
        return list(results.values())

    def what_if(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        constraints: Constraints,
        sentences: Sequence[Span] | None = None,
        score: bool = True,
    ) -> DrawnParse:
        """The parse that obeys the constraints. A box that the detector did not propose is described, and offered."""
        pair, typed = checked_pair(self.analyser, photo, caption, sentences=sentences)
        parse = replace(self._decoded(photo, pair, typed, constraints).parse, photo=photo)
        return self._with_any_score(parse, photo) if score else parse

    def posteriors(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        tags: Sequence[str] | None = None,
        boxes: Sequence[Box] | None = None,
        sentences: Sequence[Span] | None = None,
        sentence: int = 1,
    ) -> "Posteriors":
        """The distributions over trees and regions behind one `sentence` of a parse, with its tokens counted from 1.

        Without a photo, `boxes` are passed over.
        """
        from vlparse_core.inference.posteriors import Posteriors

        boxes = None if photo is None else boxes
        pair, typed = checked_pair(self.analyser, photo, caption, tags, boxes=boxes, sentences=sentences)
        return Posteriors(self._decoded(photo, pair, typed, _UNCONSTRAINED).sentence(sentence))

    def grammar(self, captions: Iterable[tuple[Sequence[str], Sequence[str] | None]]) -> "GrammarTables":
        """The grammar's mean rule probabilities over sentences, each given as its tokens and tags, with no photo."""
        from vlparse_core.inference.posteriors import grammar_tables

        inputs = [(one, None) for caption in captions for one in checked_pair(self.analyser, None, *caption)[1]]
        with precision(self._exact):
            encoded = dict(encode(self._model, self.features, self._device, inputs))
            return grammar_tables(encoded[index] for index in range(len(inputs)))

    def phrases(
        self, caption: str | Sequence[str], tags: Sequence[str] | None, sentences: Sequence[Span] | None = None
    ) -> set[str]:
        """The words and phrases whose vectors parsing this caption will need."""
        _, typed = checked_pair(self.analyser, None, caption, tags, sentences=sentences)
        return {text for one in typed for text in texts_to_embed(one, self.config).values()}

    def _decoded(
        self, photo: PhotoSource | None, pair: Pair, typed: Sequence[TypedCaption], constraints: Constraints
    ) -> Decoded:
        regions = self.features.regions(photo, pair.boxes)
        wanted = dict.fromkeys([*constraints.boxes, *(box for _, box in constraints.pins)])
        if wanted and regions is None:
            raise VlparseError("Boxes need a photo, and a checkpoint that sees photos.")
        new = [box for box in wanted if regions and box not in regions.proposals]
        if regions and new and (described := self.features.regions(photo, new)):
            as_offered = dict(zip(new, described.proposals, strict=True))
            pins = tuple((token, as_offered.get(box, box)) for token, box in constraints.pins)
            regions, constraints = regions.followed_by(described), replace(constraints, pins=pins)
        with precision(self._exact), torch.no_grad():
            reading = Reading.of(self._encoded([_Input(0, pair, typed, regions)])[0], pair, constraints)
            return decode(reading, self._shared(reading, self._embedding([reading])), self.candidates)

    def _shared(self, reading: Reading, embed: Embed) -> SharedPhoto | None:
        regions = reading.sentences[0].regions
        return SharedPhoto(self._model, regions, embed) if regions else None

    def _encoded(self, inputs: Sequence[_Input]) -> list[list[Encoded]]:
        """Each input's encoded sentences."""
        sentences = [(sentence, one.regions) for one in inputs for sentence in one.sentences]
        encoded = dict(encode(self._model, self.features, self._device, sentences))
        in_order = (encoded[index] for index in range(len(sentences)))
        return [list(islice(in_order, len(one.sentences))) for one in inputs]

    def _embedding(self, readings: Iterable[Reading]) -> Embed:
        """What gives the vector of a text. Those that these readings will ask for are embedded together."""
        known = self.features.phrase_vectors(text for one in readings for text in one.queries)
        return lambda text: known[text] if text in known else self.features.phrase_vectors([text])[text]

    def _takes_score(self, parse: JointParse) -> bool:
        return self.config.gives_support

    def _scored(self, parse: _Parse, photo: PhotoSource | None) -> _Parse:
        if photo is None or not self._takes_score(parse):
            return parse
        return with_score(parse, self.cosines.of([photo], [parse]).item())

    def _with_any_score(self, parse: _Parse, photo: PhotoSource | None, stacklevel: int = 3) -> _Parse:
        """The parse with its score or, where SigLIP cannot be had, as it is. Only the first such has a warning."""
        try:
            return self._scored(parse, photo)
        except SetupError as error:
            if not self._has_warned_of_score:
                self._has_warned_of_score = True
                warnings.warn(f"The score is left out. {error}", ScoreWarning, stacklevel)
            return parse

    def _warn_of_language(self, pairs: Sequence[Pair | JointParse]) -> None:
        if self.language and (foreign := sum(is_foreign(pair.tokens or (), self.language) for pair in pairs)):
            warnings.warn(language_warning(self.language, foreign, len(pairs)), LanguageWarning, stacklevel=3)


@contextmanager
def noting_failure(results: dict[int, JointParse | Failure], index: int, name: str | int | None) -> Iterator[None]:
    """End the block at a fault of one input, and make that its result."""
    try:
        yield
    except SetupError:
        raise
    except VlparseError as error:
        results[index] = Failure(name, str(error))


def _of_few_photos(pairs: Iterable[Pair | Failure]) -> Iterator[list[Pair | Failure]]:
    """The pairs in order, in chunks whose photos' regions and patches may all be in memory at once."""
    chunk: list[Pair | Failure] = []
    photos: set[object] = set()
    for pair in pairs:
        if isinstance(pair, Pair) and pair.image and (photo := (pair.image, pair.boxes)) not in photos:
            if len(photos) == PHOTOS_AT_ONCE:
                yield chunk
                chunk, photos = [], set()
            photos.add(photo)
        chunk.append(pair)
    yield chunk
