"""The parser: from a photo and a caption to a joint parse."""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.grounding import CANDIDATES, Ranking, ground
from vlparse_core.inference.punctuation import chart_columns, token_heads, token_posteriors
from vlparse_core.inference.scene_graph import read_scene_graph
from vlparse_core.inference.sight import Sight
from vlparse_core.models.batch import batch_captions, batch_photos, batch_phrases, phrases
from vlparse_core.models.device import pick_device
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.store.weights import weights_hash
from vlparse_core.structure import Alignment, Box
from vlparse_core.structure.sentence import PENN_TAGS, check_caption, check_one_a_token, word_positions
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.node_types import TypedCaption, type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.training.checkpoint import find_checkpoint, load_checkpoint
from vlparse_core.vision.owlvit import OwlVit


class Parser:
    """Make one with `Parser.load`. It remembers its latest photos, so a new caption does not run the detector again."""

    def __init__(self, model: VLGAE, sight: Sight, device: torch.device, checkpoint: dict[str, str]) -> None:
        self._model = model.to(device).eval()
        self._tagger = Tagger.load()
        self._device = device
        self.sight = sight
        self.checkpoint = checkpoint
        self.candidates = CANDIDATES  # How many alignments each word keeps.

    @classmethod
    def load(cls, checkpoint: str | Path = "default", device: str = "auto", exact: bool = False) -> "Parser":
        """Load a shipped checkpoint by name, or a folder. `exact` keeps the detector in float32."""
        folder, place = find_checkpoint(checkpoint), pick_device(device)
        model, extractor = load_checkpoint(folder), OwlVit(place, exact)
        model.extractor.check_same(
            extractor.record, f"The checkpoint {checkpoint}", "this release's", "Train it again, or choose another."
        )
        return cls(model, Sight(extractor), place, {"name": folder.resolve().name, "sha256": weights_hash(folder)})

    @torch.no_grad()
    def parse(
        self,
        photo: PhotoSource | None,
        caption: str | Sequence[str],
        *,
        tags: Sequence[str] | None = None,
        heads: Sequence[int] | None = None,
        boxes: Sequence[Sequence[float]] | None = None,
    ) -> DrawnParse:
        """Parse a caption, as text or tokens, with a photo, as a path or a file's bytes, or with None.

        Given Penn `tags` replace the tagger's, given `heads` are kept, and given `boxes` replace the detector's.
        """
        heads = None if heads is None else _whole_numbers(heads)
        typed = self._typed(caption, tags, heads)
        if photo is None and boxes is not None and len(boxes):
            raise VlparseError("There are boxes but no photo. Add the photo, or leave the boxes out.")
        regions = None if photo is None else self.sight.regions(photo, boxes)
        positions, length = word_positions(typed.tags), len(typed.tokens)

        words = batch_captions([typed], self._model.vocabulary, self._device)
        photos = batch_photos([regions], self._device) if regions else None
        nodes = self._model.matcher.nodes(photos) if photos else None
        if heads is None:
            trees = self._model.trees(words, photos, nodes)
            heads = token_heads(trees.argmax[0].tolist(), positions, length)
            posteriors = token_posteriors(trees.marginals[0].cpu().numpy(), positions, length)
        else:
            posteriors = np.eye(length + 1)[list(heads)]

        parse = DrawnParse(
            tokens=typed.tokens,
            tags=typed.tags,
            heads=tuple(heads),
            head_posteriors=tuple(map(tuple, posteriors.round(8).tolist())),
            alignments=(Alignment(score=0.0),) * length,
            scene_graph=read_scene_graph(typed, heads),
            image=None if photo is None or isinstance(photo, bytes) else str(photo),
            photo=photo,
        )
        if not (regions and photos) or nodes is None:
            return parse

        vectors = self.sight.phrase_vectors(phrases(typed).values())
        marginals = posteriors[np.ix_(positions, chart_columns(positions))]
        chances = self._model.matcher.region_posteriors(
            words.types,
            batch_phrases([typed], vectors, self._model.extractor.dimension, self._device),
            torch.tensor(marginals[None], dtype=torch.float32, device=self._device),
            photos,
            nodes,
        )
        proposals = regions.proposals
        rankings = {
            position + 1: _ranking(row, proposals, self.candidates)
            for position, row in zip(positions, chances, strict=True)
        }
        grounding = ground(parse.scene_graph, rankings, length, self.candidates)
        return replace(
            parse,
            alignments=grounding.alignments,
            scene_graph=grounding.scene_graph,
            proposals=proposals,
            candidates=grounding.candidates,
        )

    def _typed(
        self, caption: str | Sequence[str], tags: Sequence[str] | None, heads: Sequence[int] | None
    ) -> TypedCaption:
        tokens = tokenise(caption) if isinstance(caption, str) else _strings(caption, "the caption as a text or")
        tags = None if tags is None else _strings(tags, "the tags")
        check_caption(tokens)
        check_one_a_token(tokens, tags=tags, heads=heads)
        check_tree(heads or ())
        if tags is None:
            return type_caption(tokens, self._tagger.tag(tokens))
        if strangers := [tag for tag in tags if tag.upper() not in PENN_TAGS]:
            raise VlparseError(f"{strangers[0]!r} is not a Penn tag. Give tags such as NN and VBZ, or leave them out.")
        return type_caption(tokens, [tag.upper() for tag in tags])


def _strings(items: Collection[str], what: str) -> tuple[str, ...]:
    if isinstance(items, Collection) and all(isinstance(item, str) for item in items):
        return tuple(map(str, items))
    raise VlparseError(f"Give {what} as a list of strings.")


def _whole_numbers(heads: Iterable[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, heads))
    except TypeError as error:
        raise VlparseError("Give the heads as a list of whole numbers, one for each token.") from error


def _ranking(chances: Tensor, proposals: Sequence[Box], kept: int) -> Ranking:
    best = chances.topk(min(kept, len(proposals)))
    return [
        (proposals[index], chance) for index, chance in zip(best.indices.tolist(), best.values.tolist(), strict=True)
    ]
