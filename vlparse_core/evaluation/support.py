"""The nodes' support against gold that says which nodes the photo shows, and a plural's instances against its boxes."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from vlparse_core.evaluation.alignments import OBJECT, BoxLists
from vlparse_core.evaluation.batches import FlatParses, ParseBatch
from vlparse_core.evaluation.calibration import Calibration, calibration_of
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.ragged import NONE, Indices, at, filled, lengths, mask_of, owners_of, take_or_null


def stated_support(gold: FlatParses) -> Float[np.ndarray, "node"]:
    """The support that the gold states for each of its nodes: 1, 0 or NaN.

    A caption with any other value has a model's estimates, and states none.
    """
    support, sentences = gold.nodes.support, gold.nodes.sentence
    is_estimated = mask_of(sentences[(support > 0) & (support < 1)], len(gold.table))
    return np.where(is_estimated[sentences], np.nan, support)


def support_columns(batch: ParseBatch) -> dict[str, Any]:
    """A row for each gold node that states its support, with the predicted one, or NaN if there is none."""
    gold, predicted, truth = batch.gold.nodes, batch.predicted.nodes, stated_support(batch.gold)
    stated = np.flatnonzero(~np.isnan(truth))
    return {
        "sentence": batch.first + gold.sentence[stated],
        "support": at(predicted.support, gold.counterparts_in(predicted, stated), np.nan),
        "is_shown": truth[stated] == 1,
    }


def support_calibration(scored: Table) -> Calibration | None:
    """The calibration of those rows of `support_columns` that have a predicted support."""
    own = scored.where(scored.known("support"))
    return calibration_of(own["support"], own["is_shown"])


def instance_columns(batch: ParseBatch) -> dict[str, Any]:
    """A row for each gold phrase with several boxes: how many it has, how many are offered, and how many match."""
    lists = batch.gold.column("boxed_phrases")
    boxes, sentences = pc.struct_field(lists.flatten(), "boxes"), owners_of(lengths(lists))
    plurals = np.flatnonzero(lengths(boxes) > 1)
    heads = batch.layout.starts[sentences] + filled(pc.struct_field(lists.flatten(), "head"), 0) - 1
    wanted, offered = BoxLists.of(boxes.take(plurals)), _offered(batch.predicted, heads[plurals])
    return {
        "sentence": batch.first + sentences[plurals],
        "wanted": wanted.counts,
        "offered": offered.counts,
        "matched": _matched(wanted, offered),
    }


def _offered(predicted: FlatParses, heads: Indices) -> BoxLists:
    """The `instances` of the object that holds each word, or else its box, or else an object word's own boxes."""
    nodes = take_or_null(predicted.nodes.fields, predicted.nodes.objects_at(heads))
    instances, box = pc.struct_field(nodes, "instances"), pc.struct_field(nodes, "box")
    alone = pa.ListArray.from_arrays(np.arange(len(box) + 1), box, mask=box.is_null())
    aligned = pc.struct_field(predicted.by_token("alignments", heads), "boxes")
    aligned = take_or_null(aligned, np.where(predicted.alignments.type[heads] == OBJECT, np.arange(len(heads)), NONE))
    return BoxLists.of(pc.coalesce(instances, alone.cast(instances.type), aligned.cast(instances.type)))


def _matched(wanted: BoxLists, offered: BoxLists) -> Indices:
    """The size of the largest one-to-one matching at the IoU threshold, for each pair of lists."""
    phrases = owners_of(wanted.counts)
    rows, columns = offered.hits(phrases, wanted.boxes)
    if len(np.unique(rows)) < len(rows) or len(np.unique(columns)) < len(columns):
        from scipy.sparse import csgraph, csr_array  # Slow to import.

        graph = csr_array((np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))))
        rows = np.flatnonzero(csgraph.maximum_bipartite_matching(graph, "column") != NONE)
    return np.bincount(phrases[rows], minlength=len(wanted.counts))
