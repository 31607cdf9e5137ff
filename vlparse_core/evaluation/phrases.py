"""Phrase grounding, as reported on Flickr30k Entities (Plummer et al., 2015). Node types play no part."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.evaluation.alignments import OBJECT, Boxes, BoxLists
from vlparse_core.evaluation.batches import FlatParses, ParseBatch
from vlparse_core.evaluation.columns import NO_NAME, Table
from vlparse_core.evaluation.ragged import NONE, Indices, codes_of, filled, lengths, mask_of, owners_of, starts_of
from vlparse_core.evaluation.rates import PhotoNumbers, Totals

RECALL_RANKS = {"recall@1": 1, "recall@5": 5, "recall@10": 10}
PHRASE_METRICS = {name: name.capitalize() for name in RECALL_RANKS} | {
    "pointing": "Pointing",
    "upper_bound": "Upper bound",
}
PROTOCOLS = {"merged": "Merged box", "any": "Any box"}
_UNRANKED = max(RECALL_RANKS.values()) + 1


class PhraseMetric(NamedTuple):
    """Names one figure of phrase grounding. `category` is None for all phrases together."""

    protocol: str
    category: str | None
    name: str


def phrase_columns(batch: ParseBatch) -> dict[str, Any]:
    """The outcomes of a batch's gold phrases: a row for each with no category, and one for each of its categories."""
    heads, boxes, categories = _gold_phrases(batch.gold)
    sentences = batch.layout.sentence[heads]
    ranked, depths = _ranking(batch.predicted, heads)
    columns = {"sentence": batch.first + sentences, "depth": depths}
    targets = {"merged": (np.arange(len(heads)), boxes.unions()), "any": (owners_of(boxes.counts), boxes.boxes)}
    for protocol, (phrases, own) in targets.items():
        found, places = ranked.hits(phrases, own)
        ranks = np.full(len(heads), _UNRANKED)
        np.minimum.at(ranks, phrases[found], places - starts_of(ranked.counts)[phrases[found]] + 1)
        points = mask_of(phrases[_points_at(ranked.nth(0).take(phrases, 1), own)], len(heads)) & (ranked.counts > 0)
        proposals = batch.predicted.proposals
        offered = phrases[proposals.cover(sentences[phrases], own)]
        bound = np.where(
            proposals.counts[sentences] > 0, *(mask_of(one, len(heads)) for one in (offered, phrases[found]))
        )
        columns |= {f"{protocol}_rank": ranks, f"{protocol}_pointing": points, f"{protocol}_upper_bound": bound}

    names = categories.flatten().dictionary_encode()
    phrases, codes = np.unique(np.stack([owners_of(lengths(categories)), codes_of(names)]), axis=1)
    rows, codes = np.append(np.arange(len(heads)), phrases), np.append(np.full(len(heads), NONE), codes)
    category = pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32(), mask=codes == NONE), names.dictionary)
    return {name: own[rows] for name, own in columns.items()} | {"category": category}


def phrase_totals(
    phrases: Table, photos: PhotoNumbers, has_proposals: bool, by_category: bool = True
) -> Iterator[tuple[PhraseMetric, Totals]]:
    """The totals of each phrase metric. There is no upper bound unless the predictions have proposals."""
    for code, category in enumerate(phrases.names("category") if by_category else [None], NO_NAME):
        own = phrases.where(phrases["category"] == code)
        for protocol in PROTOCOLS:
            rights = {name: own[f"{protocol}_rank"] <= rank for name, rank in RECALL_RANKS.items()}
            rights |= {name: own[f"{protocol}_{name}"] for name in ("pointing", "upper_bound")[: 1 + has_proposals]}
            for name, holds in rights.items():
                yield PhraseMetric(protocol, category, name), photos.totals(own["sentence"], holds)


def depth_remarks(depth: int) -> list[str]:
    """A remark for the user, if a recall has fewer candidates to look at than its name promises."""
    if not depth:
        return ["No phrase is scored, since the gold has no boxed objects or the predictions give them no boxes."]
    short = " and ".join(PHRASE_METRICS[name] for name, rank in RECALL_RANKS.items() if rank > depth)
    mend = "For its own models, `vlparse predict --candidates 10` keeps ten."
    return [f"Candidates stop at rank {depth}, so {short} can look no further. {mend}"] if short else []


def _gold_phrases(gold: FlatParses) -> tuple[Indices, BoxLists, pa.Array]:
    """The heads, boxes and categories of the boxed phrases or, in a sentence with none, of the aligned objects."""
    lists, layout = gold.column("boxed_phrases"), gold.layout
    phrases, counts = lists.flatten(), lengths(lists)
    objects = np.flatnonzero(
        (gold.alignments.type == OBJECT) & gold.alignments.has_boxes & (counts == 0)[layout.sentence]
    )
    heads = layout.starts.repeat(counts) + filled(pc.struct_field(phrases, "head"), 0) - 1
    boxes = [pc.struct_field(own, "boxes") for own in (phrases, gold.by_token("alignments", objects))]
    categories = pc.struct_field(phrases, "categories")
    return (
        np.append(heads, objects),
        BoxLists.of(pa.concat_arrays(boxes)),
        pa.concat_arrays([categories, pa.nulls(len(objects), categories.type)]),
    )


def _ranking(predicted: FlatParses, heads: Indices) -> tuple[BoxLists, Indices]:
    """Each phrase's regions, best first, and how many candidates it has. With none, its alignment stands in.

    A relationship stands for its subject's box. A region that comes again, as another type, takes no second rank.
    """
    candidates, counts = predicted.candidates(heads)
    bare = np.flatnonzero(counts == 0)
    best = predicted.alignments.take(heads[bare])
    owners = np.append(owners_of(counts), bare)
    order = np.argsort(owners, kind="stable")
    order = order[np.append(candidates.has_boxes, best.has_boxes)[order]]
    owners, boxes = owners[order], np.append(candidates.first, best.first, 1).take(order, 1)
    depths, is_new = np.bincount(owners, minlength=len(heads)), np.ones(len(owners), bool)
    for back in range(1, depths.max(initial=0)):
        is_new[back:] &= (owners[back:] != owners[:-back]) | (boxes[:, back:] != boxes[:, :-back]).any(0)
    return BoxLists(boxes.compress(is_new, 1), np.bincount(owners[is_new], minlength=len(heads))), depths


def _points_at(boxes: Boxes, targets: Boxes) -> np.ndarray:
    centres = (boxes[:2] + boxes[2:]) / 2
    return ((targets[:2] <= centres) & (centres <= targets[2:])).all(0)
