"""Another model's log scores of arcs, decoded into a projective tree and its posteriors.

The scores are laid out as `head_posteriors`: a row a token, with the root in column 0 and token j in column j.
Punctuation is scored like any other token. torch is imported only when scores are decoded.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from jaxtyping import Float

from vlparse_core.errors import VlparseError
from vlparse_core.structure import ROOT
from vlparse_core.structure.sentence import MAX_TOKENS, Span, check_sentences
from vlparse_core.structure.tree import joined_posteriors

if TYPE_CHECKING:
    from vlparse_core.charts import DMVDistribution

ArcScores = Float[np.ndarray, "token head_or_root"]
_FLOOR = -1e7


class DecodedArcs(NamedTuple):
    """The best tree and every head's posterior, under the names of a parse's fields."""

    heads: tuple[int, ...]
    head_posteriors: tuple[tuple[float, ...], ...]


def decode_arc_scores(scores: Any, length: int, sentences: Sequence[Span] | None = None) -> DecodedArcs:
    """Viterbi's tree and the arcs' marginals for `length` tokens. Each of the `sentences` gets its own tree.

    Scores across sentences are passed over.
    """
    table, spans = checked_arc_scores(scores, length), sentences or ((1, length),)
    check_sentences(spans, length)
    heads: list[int] = []
    posteriors = []
    for first, last in spans:
        trees = scored_trees(table[first - 1 : last, [ROOT, *range(first, last + 1)]])
        heads += [head and head + first - 1 for head in trees.argmax[0].tolist()]
        posteriors.append(trees.marginals[0].numpy().clip(0, 1).round(8).tolist())
    return DecodedArcs(tuple(heads), joined_posteriors(posteriors))


def checked_arc_scores(scores: Any, length: int) -> ArcScores:
    """Lists or an array as a new table of floats. -inf or None forbids an arc, and no token is its own head."""
    layout = f"`arc_scores` must be {length} rows of {length + 1} numbers: a row a token, with the root in column 0."
    try:
        table = np.array(scores)
        if table.dtype == object:
            table = np.array(np.where(np.equal(table, np.array(None)), -np.inf, table).tolist())
    except (TypeError, ValueError) as error:
        raise VlparseError(layout) from error
    if table.dtype.kind not in "fiu":
        raise VlparseError(layout)
    if table.shape != (length, length + 1):
        raise VlparseError(f"{layout} Their shape is {list(table.shape)}.")
    table = table.astype(np.float64)
    np.fill_diagonal(table[:, 1:], -np.inf)
    if len(bad := np.argwhere(~(table < np.inf))):
        row, head = bad[0]
        raise VlparseError(
            f"`arc_scores` has {table[row, head]} for token {row + 1} and head {head}. Give a number, or -inf."
        )
    return table


def scored_trees(scores: ArcScores) -> "DMVDistribution":
    """The distribution over one sentence's projective trees with one root, as a batch of one, from checked scores."""
    import torch

    from vlparse_core.charts.dmv import arc_factored

    if len(scores) > MAX_TOKENS:
        raise VlparseError(f"`arc_scores` are decoded for {MAX_TOKENS} tokens a sentence at most. Give `sentences`.")
    if np.isfinite(scores).any(1).all() and np.isfinite(scores[:, ROOT]).any():
        # Every tree takes one score from each row and one from the root's column, so their best can be taken off.
        # A mask such as -1e30 would swallow the other scores in a sum, and counts for as little at the floor.
        scores = scores - scores.max(1, keepdims=True)
        scores[:, ROOT] -= scores[:, ROOT].max()
        scores[np.isfinite(scores) & (scores < _FLOOR)] = _FLOOR
        trees = arc_factored(torch.from_numpy(scores)[None], torch.tensor([len(scores)]))
        if trees.log_partition.isfinite().item():
            return trees
    raise VlparseError(
        "`arc_scores` allow no tree with one root, no cycle and no crossing arcs. "
        "Forbid fewer arcs, or give the tree as `heads`."
    )
