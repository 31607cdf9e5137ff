"""The parser: from a photo and a caption to a joint parse."""

import operator
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float

from vlparse_core.charts import DMVDistribution
from vlparse_core.charts.scores import Scores
from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.evidence import Evidence
from vlparse_core.inference.feedback import attachment_bonus
from vlparse_core.inference.grounding import CANDIDATES, ground_alone, ground_jointly
from vlparse_core.inference.punctuation import chart_columns, token_heads, token_posteriors
from vlparse_core.inference.scene_graph import read_scene_graph
from vlparse_core.inference.sight import Sight
from vlparse_core.models.batch import batch_captions, batch_photos, batch_vectors, texts
from vlparse_core.models.device import pick_device
from vlparse_core.models.matcher import Both
from vlparse_core.models.text_vectors import open_vectors
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.render.notebook import DrawnParse
from vlparse_core.store.weights import weights_hash
from vlparse_core.structure import Alignment
from vlparse_core.structure.sentence import check_caption, check_one_a_token, word_positions
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.analyser import analyse
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.training.checkpoint import find_checkpoint, load_checkpoint
from vlparse_core.vision.extractors import reopen_extractor

_Tree = tuple[tuple[int, ...], Float[np.ndarray, "token head_or_root"]]  # Heads, and their posteriors.


class Parser:
    """Make one with `Parser.load`. It remembers its latest photos, so a new caption does not run the detector again."""

    def __init__(self, model: VLGAE, sight: Sight, device: torch.device, checkpoint: dict[str, str]) -> None:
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
        return cls(model, sight, place, {"name": folder.resolve().name, "sha256": weights_hash(folder)})

    @torch.no_grad()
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
        model, config, device, positions = self._model, self.config, self._device, word_positions(typed.tags)

        words = batch_captions([typed], model.vocabulary, device)
        vectors = None
        if regions or config.reads_words:
            known = self.sight.phrase_vectors(texts(typed, config).values())
            vectors = batch_vectors([typed], config, known, model.text_size, device)
        photos = batch_photos([regions], device) if regions else None
        nodes = model.matcher.nodes(photos) if model.matcher and photos else None
        if heads is None:
            scores = model.scores(words, vectors, photos, nodes)
            tree = self._tree(scores, typed)
        else:
            tree = heads, np.eye(len(heads) + 1)[list(heads)]
        if not (regions and photos and model.matcher) or nodes is None or vectors is None:
            return _ungrounded(typed, tags, tree, photo)

        marginals = torch.tensor(tree[1][np.ix_(positions, chart_columns(positions))][None]).float().to(device)
        evidence = Evidence(model.matcher, Both(words, vectors, marginals, photos, nodes), positions, stated)
        if heads is None and config.feedback and config.joint_decoding:
            bonus = attachment_bonus(read_scene_graph(typed, tree[0]), typed.tags, evidence)
            if bonus.any():
                extra = config.feedback * torch.from_numpy(bonus[np.ix_(positions, positions)]).to(device)
                tree = self._tree(scores._replace(attach=scores.attach + extra[..., None]), typed)
        parse, proposals = _ungrounded(typed, tags, tree, photo), regions.proposals
        if config.joint_decoding:
            settings = replace(config, group_share=0) if has_boxes else config  # Given boxes are the only ones.
            grounding = ground_jointly(parse.scene_graph, typed, evidence, proposals, settings, self.candidates)
        else:
            grounding = ground_alone(parse.scene_graph, typed, evidence, proposals, self.candidates)
        groups = dict.fromkeys(node.box for node in grounding.scene_graph if node.box and node.box not in proposals)
        return replace(
            parse,
            alignments=grounding.alignments,
            scene_graph=grounding.scene_graph,
            proposals=(*proposals, *groups),
            candidates=grounding.candidates,
        )

    def phrases(self, caption: str | Sequence[str], tags: Sequence[str] | None) -> set[str]:
        """Those that parsing the caption will embed."""
        return set(texts(self._typed(caption, tags, None), self.config).values())

    def _tree(self, scores: Scores, typed: TypedCaption) -> _Tree:
        """Viterbi's tree (equation 7) or, for minimum risk, the one with the most expected right arcs."""
        positions, length = word_positions(typed.tags), len(typed.tokens)
        lengths = torch.tensor([len(positions)])
        trees = DMVDistribution(*scores, lengths)
        marginals = trees.marginals
        if self.config.minimum_risk:
            attach = marginals[..., 1:].mT[..., None].expand(-1, -1, -1, 2)
            trees = DMVDistribution(marginals[..., 0], attach, torch.zeros_like(scores.decision), lengths)
        heads = token_heads(trees.argmax[0].tolist(), positions, length)
        return heads, token_posteriors(marginals[0].cpu().numpy(), positions, length)

    def _typed(
        self, caption: str | Sequence[str], tags: Sequence[str] | None, heads: Sequence[int] | None
    ) -> TypedCaption:
        tokens = tokenise(caption) if isinstance(caption, str) else _strings(caption, "the caption as a text or")
        tags = None if tags is None else _strings(tags, "the tags")
        check_caption(tokens)
        check_one_a_token(tokens, tags=tags, heads=heads)
        check_tree(heads or ())
        return analyse(tokens, tags, self.config.language)


def _ungrounded(typed: TypedCaption, tags: Sequence[str] | None, tree: _Tree, photo: PhotoSource | None) -> DrawnParse:
    heads, posteriors = tree
    return DrawnParse(
        tokens=typed.tokens,
        tags=typed.tags if tags is None else tuple(str(tag).upper() for tag in tags),
        heads=heads,
        head_posteriors=tuple(map(tuple, posteriors.round(8).tolist())),
        alignments=(Alignment(score=0.0),) * len(heads),
        scene_graph=read_scene_graph(typed, heads),
        image=None if photo is None or isinstance(photo, bytes) else str(photo),
        photo=photo,
    )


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
