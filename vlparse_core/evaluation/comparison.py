"""The comparison of two systems on the same gold, by the paired bootstrap."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import SENTENCES_A_BATCH
from vlparse_core.evaluation.metrics import METRICS
from vlparse_core.evaluation.phrases import PhraseMetric, depth_remarks, phrase_totals
from vlparse_core.evaluation.ragged import NONE, Indices, filled
from vlparse_core.evaluation.rates import Difference, PhotoNumbers, paired_differences
from vlparse_core.evaluation.scorecard import coverage
from vlparse_core.evaluation.scoring import Scoring, photo_names

_MEND = "`vlparse compare A B --gold FILE` scores both on one."
# Gold is the same though its photos have moved, or it has lost what no metric reads.
_SCORED = ("tokens", "tags", "heads", "relations", "alignments", "scene_graph", "boxed_phrases")


@dataclass(frozen=True)
class Comparison:
    """The differences in those metrics that measure something of both systems. `remarks` say what they rest on."""

    differences: dict[str, Difference]
    phrases: dict[PhraseMetric, Difference]
    remarks: list[str]
    is_agreement: bool = False


def compare(a: Scoring, b: Scoring, *, phrases: bool = False, seed: int = 0) -> Comparison:
    """Compare B with A. Where their golds hold different sentences, only those in both count."""
    shared_a, shared_b = _shared(a, b)
    of_a, of_b = a.scored_sentences.take(shared_a), b.scored_sentences.take(shared_b)
    names = photo_names(of_a, pc.if_else(of_a["is_parsed"], of_a.texts("image"), of_b.texts("image")))
    photos_a, photos_b = (
        PhotoNumbers.of(names, shared_a, len(a.scored_sentences)),
        PhotoNumbers.of(names, shared_b, len(b.scored_sentences)),
    )
    remarks, unmeasured = [coverage(of_a, photos_a.count, a.is_agreement).of_gold], set[str]()
    if len(shared_a) < max(len(a.with_gold), len(b.with_gold)):
        remarks.append(
            f"A has gold for {len(a.with_gold):,} sentences and B for {len(b.with_gold):,}. "
            "Only those in both are compared."
        )
    by_phrase = []
    for name, scoring, sentences, photos in (("A", a, of_a, photos_a), ("B", b, of_b, photos_b)):
        covered = coverage(sentences, photos.count, scoring.is_agreement)
        depth = scoring.depth(photos) if phrases else 0
        unmeasured |= covered.unmeasured.keys()
        remarks += [f"{name}: {one}" for one in covered.of_predictions + (depth_remarks(depth) if phrases else [])]
        has_proposals = bool(sentences["has_proposals"].any())
        by_phrase.append(
            dict(phrase_totals(scoring.phrases, photos, has_proposals, by_category=False)) if depth else {}
        )

    found = paired_differences(dict(a.totals(photos_a)), dict(b.totals(photos_b)), seed)
    differences = {name: found[name] for name in METRICS if name in found.keys() - unmeasured}
    of_phrases = paired_differences(by_phrase[0], by_phrase[1], seed)
    lack = [] if differences or of_phrases else ["No metric measures both systems, so there is nothing to compare."]
    return Comparison(differences, of_phrases, lack + remarks, a.is_agreement)


def _shared(a: Scoring, b: Scoring) -> tuple[Indices, Indices]:
    """The sentences of each that the other's gold has too, in the order of A's gold."""
    if a.gold == b.gold:
        return a.with_gold, b.with_gold
    places = filled(pc.index_in(names := _names(a), _names(b)), NONE)
    if not len(both := np.flatnonzero(places != NONE)):
        raise VlparseError(f"The two runs' golds have no sentence in common. {_MEND}")
    shared_a, shared_b = a.with_gold[both], b.with_gold[places[both]]
    for first in range(0, len(both), SENTENCES_A_BATCH):
        part = slice(first, first + SENTENCES_A_BATCH)
        gold_a, gold_b = _gold(a, shared_a[part]), _gold(b, shared_b[part])
        if not gold_a.equals(gold_b):
            row = next(row for row in range(len(gold_a)) if not gold_a.slice(row, 1).equals(gold_b.slice(row, 1)))
            raise VlparseError(f"The two runs have different gold for sentence {names[both[first + row]]}. {_MEND}")
    return shared_a, shared_b


def _names(scoring: Scoring) -> pa.Array:
    """The names by which two golds' sentences are matched: their ids or, unless each has its own, their numbers."""
    ids = pc.utf8_normalize(scoring.scored_sentences.take(scoring.with_gold).texts("gold_id"), "NFD")
    return ids if pc.count_distinct(ids).as_py() == len(ids) else pa.array(np.arange(len(ids)) + 1).cast(pa.string())


def _gold(scoring: Scoring, sentences: Indices) -> pa.Table:
    assert scoring.gold is not None
    return scoring.gold.take(scoring.scored_sentences["gold_row"][sentences].astype(int), _SCORED).select(_SCORED)
