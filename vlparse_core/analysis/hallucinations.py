"""What the photo says of a batch's words and sentences: their support, the score, and the arcs that it changed."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from vlparse_core.evaluation.batches import FlatParses
from vlparse_core.evaluation.ragged import Mask, filled, lengths, mask_of, passing
from vlparse_core.formats.parse_table import from_table
from vlparse_core.graphs.denials import is_denial, stated
from vlparse_core.render.partners import Marks
from vlparse_core.structure import JointParse, Node, NodeType
from vlparse_core.structure.scene_graph import SUPPORTED

NO_SUPPORT = (
    "No node of this run has a support. That needs photos and a checkpoint that gives it, as `default` does. "
    "A run of an earlier release has none until it is predicted again."
)
NO_SCORE = "No sentence of this run has a score. That needs the nodes' support, and `predict` without `--no-score`."
_GRAPH_COLUMNS = ("tokens", "tags", "heads", "scene_graph")


def claimed_support(parse: JointParse) -> list[float]:
    """The support of what each node claims of the photo.

    It is NaN for a node that is unsupported and yet no mistake, as both words of "red cars" are in "with no red cars".
    The object of "there is no cat" claims its own absence.
    """
    marks, claimed = Marks(parse), []  # So that a list and a picture agree.
    for node in parse.scene_graph:
        if node.support is None or (node.is_unsupported and not marks.is_struck(node)):
            claimed.append(np.nan)
        else:
            is_wrongly_denied = marks.is_struck(node) and not node.is_unsupported
            claimed.append(1 - node.support if is_wrongly_denied else node.support)
    return claimed


@dataclass(frozen=True)
class Claims:
    """The predicted nodes of a batch, as claims about their photos."""

    predicted: FlatParses

    @cached_property
    def support(self) -> Float[np.ndarray, "node"]:
        """Each node's `claimed_support`."""
        side, support = self.predicted, self.predicted.nodes.support.copy()
        is_judged = mask_of(self._sentences[~np.isnan(support)], len(side.table))
        if is_judged.any():  # Few captions deny anything, and only those are made into parses.
            may_deny = passing(side.tokens, lambda word: is_denial(word) or word.lower() == "nobody")
            rows = np.flatnonzero(is_judged & side.layout.any(may_deny | side.nodes.is_denied))
            parses = from_table(side.table.select(_GRAPH_COLUMNS).take(rows))
            for first, parse in zip(self._sentences.searchsorted(rows), parses, strict=True):
                assert isinstance(parse, JointParse)
                support[first : first + len(parse.scene_graph)] = claimed_support(parse)
        return support

    @cached_property
    def is_reattached(self) -> Mask:
        """Whether the photo changed each token's head."""
        moves, layout = self.predicted.column("reattachments"), self.predicted.layout
        tokens = filled(pc.struct_field(moves.flatten(), "token"), 0)
        return mask_of(layout.starts.repeat(lengths(moves)) + tokens - 1, len(layout))

    def sentence_columns(self) -> dict[str, Any]:
        """Each sentence's `score`, the `support` of its least supported node, and its `unsupported` nodes as a text."""
        least, said = np.full(len(self.predicted.table), np.nan), defaultdict(list)
        np.fmin.at(least, self._sentences, self.support)
        unsupported = np.flatnonzero(self.support < SUPPORTED)
        labels = pc.struct_field(self.predicted.nodes.fields, "label").to_pylist() if len(unsupported) else []
        for node, sentence in zip(unsupported.tolist(), self._sentences[unsupported].tolist(), strict=True):
            said[sentence].append(self._in_words(node, labels))
        return {
            "score": filled(self.predicted.column("score"), np.nan),
            "support": least,
            "unsupported": pa.array(["; ".join(said[row]) or None for row in range(len(least))], pa.string()),
        }

    @cached_property
    def _sentences(self) -> np.ndarray:
        return self.predicted.nodes.sentence

    def _in_words(self, node: int, labels: list[str]) -> str:
        """A node with its objects, such as "bus", "red bus" or "dog near bus"."""
        nodes, label = self.predicted.nodes, labels[node]
        if nodes.negated[node]:
            label = stated(Node(node, NodeType.RELATIONSHIP, label, (), 0, negated=True))
        match [labels[end] for end in (nodes.first[node], nodes.second[node]) if end >= 0]:
            case [subject, target]:
                return f"{subject} {label} {target}"
            case [owner]:
                return f"{owner} {label}" if nodes.negated[node] else f"{label} {owner}"
        return f"no {label}" if nodes.support[node] >= SUPPORTED and label != "nobody" else label
