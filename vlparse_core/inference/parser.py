"""The parser: from a photo and a caption to a joint parse."""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from vlparse_core.charts.forest import Forest
from vlparse_core.device import pick_device
from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.decoding import Decoded, Given, decode
from vlparse_core.inference.encoded import Encoded
from vlparse_core.inference.grammar_tables import GrammarTables, grammar_tables
from vlparse_core.inference.grounding import CANDIDATES
from vlparse_core.inference.posteriors import Posteriors
from vlparse_core.inference.sight import Sight
from vlparse_core.models.batch import batch_captions, batch_photos, batch_vectors, texts
from vlparse_core.models.text_vectors import open_vectors
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.store.checkpoint import checkpoint_record, find_checkpoint
from vlparse_core.structure import Box, WhatIf
from vlparse_core.structure.sentence import check_caption, check_one_a_token, word_positions
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.analyser import analyse
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.training.checkpoint import load_checkpoint
from vlparse_core.vision.extractors import reopen_extractor
from vlparse_core.vision.regions import Regions


class Parser:
    """Make one with `Parser.load`. It remembers its latest photos, so a new caption does not run the detector again."""

    def __init__(self, model: VLGAE, sight: Sight, device: torch.device, checkpoint: dict[str, Any]) -> None:
        self._model = model.to(device).eval()
        self._device = device
        self.config = model.config
        self.sight = sight
        self.checkpoint = checkpoint
        self.candidates = CANDIDATES  # How many alignments each word keeps.

    @classmethod
    def load(cls, checkpoint: str | Path = "default", device: str = "auto", exact: bool = False) -> "Parser":
        """Load a shipped checkpoint by name, or a folder. `exact` keeps the detector in float32."""
        folder, place = find_checkpoint(checkpoint), pick_device(device)
        model = load_checkpoint(folder)
        subject = f"The checkpoint {checkpoint}"
        extractor = reopen_extractor(model.extractor, subject, place, exact) if model.extractor else None
        sight = Sight(extractor, open_vectors(model.config.vectors, extractor))
        return cls(model, sight, place, checkpoint_record(folder))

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
        heads = None if heads is None else _whole_numbers(heads)
        typed = self._typed(caption, tags, heads)
        has_boxes = boxes is not None and len(boxes) > 0
        if photo is None and has_boxes:
            raise VlparseError("There are boxes but no photo. Add the photo, or leave the boxes out.")
        stated = None if relationships is None else _pairs_of(relationships, 0 if boxes is None else len(boxes))
        regions = None if photo is None else self.sight.regions(photo, boxes)
        parse = self._decode(typed, regions, Given(heads, has_boxes, stated), WhatIf()).parse
        own_tags = typed.tags if tags is None else tuple(str(tag).upper() for tag in tags)
        return _with_photo(replace(parse, tags=own_tags), photo)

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
        return _with_photo(self._decode(self._typed(caption, None, None), regions, Given(), what_if).parse, photo)

    def posteriors(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        tags: Sequence[str] | None = None,
        boxes: Sequence[Box] | None = None,
    ) -> Posteriors:
        """The distributions behind the parse of these."""
        typed = self._typed(caption, tags, None)
        regions = None if photo is None else self.sight.regions(photo, boxes)
        decoded = self._decode(typed, regions, Given(has_boxes=bool(boxes)), WhatIf())
        assert decoded.scores is not None
        return Posteriors(decoded, Forest(decoded.scores), word_positions(typed.tags))

    def grammar(self, captions: Iterable[tuple[Sequence[str], Sequence[str] | None]]) -> GrammarTables:
        """From the words alone, over captions that are given as tokens and tags."""
        return grammar_tables(self._encode(self._typed(tokens, tags, None), None) for tokens, tags in captions)

    def phrases(self, caption: str | Sequence[str], tags: Sequence[str] | None) -> set[str]:
        """Those that parsing the caption will embed."""
        return set(texts(self._typed(caption, tags, None), self.config).values())

    @torch.no_grad()
    def _decode(self, typed: TypedCaption, regions: Regions | None, given: Given, what_if: WhatIf) -> Decoded:
        proposals = regions.proposals if regions else ()
        return decode(self._encode(typed, regions), proposals, given, what_if, self.candidates)

    def _encode(self, typed: TypedCaption, regions: Regions | None) -> Encoded:
        model, config, device = self._model, self.config, self._device
        vectors = None
        if regions or config.reads_words:
            known = self.sight.phrase_vectors(texts(typed, config).values())
            vectors = batch_vectors([typed], config, known, model.text_size, device)
        photos = batch_photos([regions], device) if regions else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        return Encoded(model, typed, batch_captions([typed], model.vocabulary, device), vectors, photos, nodes)

    def _typed(
        self, caption: str | Sequence[str], tags: Sequence[str] | None, heads: Sequence[int] | None
    ) -> TypedCaption:
        tokens = tokenise(caption) if isinstance(caption, str) else _strings(caption, "the caption as a text or")
        tags = None if tags is None else _strings(tags, "the tags")
        check_caption(tokens)
        check_one_a_token(tokens, tags=tags, heads=heads)
        check_tree(heads or ())
        return analyse(tokens, tags, self.config.language)


def _with_photo(parse: DrawnParse, photo: PhotoSource | None) -> DrawnParse:
    return replace(parse, image=None if photo is None or isinstance(photo, bytes) else str(photo), photo=photo)


def _strings(items: Collection[str], what: str) -> tuple[str, ...]:
    if isinstance(items, Collection) and all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    raise VlparseError(f"Give {what} as a list of strings.")


def _whole_numbers(heads: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, heads))
    except TypeError as error:
        raise VlparseError("Give the heads as a list of whole numbers, one for each token.") from error


def _pairs_of(relationships: Iterable[Iterable[int]], boxes: int) -> list[tuple[int, int]]:
    mend = f"Give each relationship as two indices, from 0, among the {boxes} given boxes."
    try:
        pairs = [(operator.index(subject), operator.index(target)) for subject, target in relationships]
    except (TypeError, ValueError) as error:
        raise VlparseError(mend) from error
    if not boxes or not all(0 <= index < boxes for pair in pairs for index in pair):
        raise VlparseError(mend)
    return pairs
