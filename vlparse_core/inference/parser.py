"""The parser: from a photo and a caption to a joint parse."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import torch

from vlparse_core.charts.forest import Forest
from vlparse_core.device import pick_device, precision
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.checks import Request, checked_request, typed_caption
from vlparse_core.inference.decoding import Decoded, Given, decode
from vlparse_core.inference.encoded import encode
from vlparse_core.inference.features import Sight
from vlparse_core.inference.grounding import CANDIDATES
from vlparse_core.inference.posteriors import GrammarTables, Posteriors, grammar_tables
from vlparse_core.models.batch import texts
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.text_vectors import open_vectors
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.store.checkpoint import checkpoint_record, find_checkpoint, needed_file
from vlparse_core.structure import Box, Failure, JointParse, Pair, WhatIf
from vlparse_core.structure.sentence import word_positions
from vlparse_core.syntax.analyser import with_tags
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.vision.extractors import reopen_extractor
from vlparse_core.vision.regions import Regions


class Parser:
    """Make one with `Parser.load`. It remembers its latest photos, so a new caption does not run the detector again."""

    def __init__(
        self, model: VLGAE, sight: Sight, device: torch.device, checkpoint: dict[str, Any], exact: bool = False
    ) -> None:
        self._model = model.to(device).eval()
        self._device, self._exact = device, exact
        self.config = model.config
        self.sight = sight
        self.checkpoint = checkpoint
        self.candidates = CANDIDATES  # How many alignments each word keeps.

    @classmethod
    def load(cls, checkpoint: str | Path = "default", device: str = "auto", exact: bool = False) -> "Parser":
        """Load a shipped checkpoint by name, or a folder. `exact` keeps the detector and the model in true float32."""
        folder, place = find_checkpoint(checkpoint), pick_device(device)
        model = load_checkpoint(folder)
        extractor = None
        if record := model.extractor:
            what = "Faster R-CNN weights" if record.sha256 else ".npz files"
            source = needed_file(folder, record.model, what) if record.is_from_files else None
            extractor = reopen_extractor(record, f"The checkpoint {checkpoint}", place, exact, source)
        sight = Sight(extractor, open_vectors(model.config.vectors, extractor, folder))
        return cls(model, sight, place, checkpoint_record(folder), exact)

    def parse(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        *,
        tags: Sequence[str] | None = None,
        heads: Sequence[int] | None = None,
        boxes: Sequence[Sequence[float]] | None = None,
        relationships: Sequence[Sequence[int]] | None = None,
    ) -> DrawnParse:
        """Parse a caption, as text or tokens, with a photo, as a path or a file's bytes, or with None.

        Given `tags` replace the tagger's, given `heads` are kept, and given `boxes` replace the detector's. Given
        `relationships`, each a subject's and an object's index among those boxes, are the only ones.
        """
        request = checked_request(self.config.language, photo, caption, tags, heads, boxes, relationships)
        regions = None if photo is None else self.sight.regions(photo, boxes)
        return request.answered(self._decode(request.caption, regions, request.given, WhatIf()).parse)

    def parse_all(self, pairs: Sequence[Pair | Failure]) -> list[JointParse | Failure]:
        """Of a few hundred pairs, in batches. One that fails does not stop the others."""
        results: dict[int, JointParse | Failure] = {}

        @contextmanager
        def attempt(place: int) -> Iterator[None]:
            try:
                yield
            except SetupError:
                raise
            except VlparseError as error:
                results[place] = Failure(pairs[place].id, str(error))

        self.sight.look_at(pair.image for pair in pairs if isinstance(pair, Pair) and pair.image and not pair.boxes)
        regions_of = cache(self.sight.regions)  # A photo's captions are mostly neighbours.
        asked: list[tuple[int, Request, Regions | None]] = []
        for place, pair in enumerate(with_tags(pairs, self.config.language)):
            with attempt(place):
                if isinstance(pair, Failure):
                    raise VlparseError(pair.error)
                if pair.tokens is None and pair.text is None:
                    raise VlparseError("There is no caption. Give `text` or `tokens`.")
                caption = pair.tokens or pair.text or ""
                request = checked_request(
                    self.config.language, pair.image, caption, pair.tags, pair.heads, pair.boxes, pair.relationships
                )
                asked.append((place, request, None if pair.image is None else regions_of(pair.image, pair.boxes)))
        inputs = [(request.caption, regions) for _, request, regions in asked]
        with precision(self._exact):
            for number, encoded in encode(self._model, self.sight, self._device, inputs):
                place, request, regions = asked[number]
                with attempt(place), torch.inference_mode():
                    proposals = regions.proposals if regions else ()
                    decoded = decode(encoded, proposals, request.given, WhatIf(), self.candidates)
                    results[place] = request.answered(decoded.parse, pairs[place].id)
        return [results[place] for place in range(len(pairs))]

    def what_if(self, photo: PhotoSource | None, caption: str | Sequence[str], what_if: WhatIf) -> DrawnParse:
        """The parse that obeys `what_if`. A box that the detector did not propose is described by it, and offered."""
        regions = None if photo is None else self.sight.regions(photo)
        wanted = dict.fromkeys([*what_if.boxes, *(box for _, box in what_if.pins)])
        if wanted and (photo is None or regions is None):
            raise VlparseError("Boxes need a photo, and a checkpoint that sees photos.")
        if photo is not None and regions and (own := [box for box in wanted if box not in regions.proposals]):
            described = self.sight.regions(photo, own)
            assert described is not None
            as_offered = dict(zip(own, described.proposals, strict=True))
            what_if = replace(what_if, pins=tuple((token, as_offered.get(box, box)) for token, box in what_if.pins))
            regions = regions.followed_by(described)
        request = checked_request(self.config.language, photo, caption, None, None, None, None)
        return request.answered(self._decode(request.caption, regions, request.given, what_if).parse)

    def posteriors(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        tags: Sequence[str] | None = None,
        boxes: Sequence[Box] | None = None,
    ) -> Posteriors:
        """The distributions behind the parse of these."""
        typed = typed_caption(self.config.language, caption, tags)
        regions = None if photo is None else self.sight.regions(photo, boxes)
        decoded = self._decode(typed, regions, Given(has_boxes=bool(boxes)), WhatIf())
        assert decoded.scores is not None
        return Posteriors(decoded, Forest(decoded.scores), word_positions(typed.tags))

    def grammar(self, captions: Iterable[tuple[Sequence[str], Sequence[str] | None]]) -> GrammarTables:
        """From the words alone, over captions that are given as tokens and tags."""
        inputs = [(typed_caption(self.config.language, tokens, tags), None) for tokens, tags in captions]
        with precision(self._exact):
            encoded = dict(encode(self._model, self.sight, self._device, inputs))
            return grammar_tables(encoded[place] for place in range(len(inputs)))

    def phrases(self, caption: str | Sequence[str], tags: Sequence[str] | None) -> set[str]:
        """Those that parsing the caption will embed."""
        return set(texts(typed_caption(self.config.language, caption, tags), self.config).values())

    @torch.no_grad()
    def _decode(self, typed: TypedCaption, regions: Regions | None, given: Given, what_if: WhatIf) -> Decoded:
        proposals = regions.proposals if regions else ()
        with precision(self._exact):
            _, encoded = next(encode(self._model, self.sight, self._device, [(typed, regions)]))
            return decode(encoded, proposals, given, what_if, self.candidates)
