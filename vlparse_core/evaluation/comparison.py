"""The comparison of systems on the same gold, by the paired bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.errors import VlparseError, located
from vlparse_core.evaluation.batches import SENTENCES_A_BATCH
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.metrics import METRICS
from vlparse_core.evaluation.phrases import PhraseMetric, depth_remarks, phrase_totals
from vlparse_core.evaluation.ragged import NONE, Indices
from vlparse_core.evaluation.rates import TOO_FEW_PHOTOS, Difference, PhotoNumbers, paired_differences
from vlparse_core.evaluation.scorecard import coverage
from vlparse_core.evaluation.scoring import Scoring, photo_names, side_by_side

_MEND = "`vlparse compare A B --gold FILE` scores both on one."
# Gold is the same though its photos have moved, or it has lost what no metric reads.
_SCORED = ("tokens", "tags", "heads", "relations", "alignments", "scene_graph", "boxed_phrases", "brackets")


@dataclass(frozen=True)
class Comparison:
    """The differences in those metrics that measure something of both systems. `remarks` say what they rest on."""

    differences: dict[str, Difference]
    phrases: dict[PhraseMetric, Difference]
    remarks: list[str]
    is_agreement: bool = False


def compare(a: Scoring, b: Scoring, *, phrases: bool = False, seed: int = 0) -> Comparison:
    """Compare B with A. Where their golds hold different sentences, only those in both count."""
    a, b = side_by_side([a, b])
    (of_a, photos_a), (of_b, photos_b) = _with_photos([a, b], _shared(a, b))
    remarks, unmeasured = [coverage(of_a, photos_a.count, a.is_agreement).of_gold], set[str]()
    if len(of_a) < max(len(a.with_gold), len(b.with_gold)):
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
    if any(one.p is None for one in (*differences.values(), *of_phrases.values())):
        remarks.append(TOO_FEW_PHOTOS)
    lack = [] if differences or of_phrases else ["No metric measures both systems, so there is nothing to compare."]
    return Comparison(differences, of_phrases, lack + remarks, a.is_agreement)


def on_shared_sentences(runs: Sequence[tuple[str, Scoring]]) -> list[tuple[Table, PhotoNumbers]]:
    """Of each named run, the sentences for which all have gold, in one order, and those sentences' photos."""
    (title, first), *others = runs
    kept, places = first.with_gold, [np.arange(len(first.scored_sentences))]
    for name, other in others:
        with located(f"{title} and {name}"):
            own, theirs = _shared(first, other)
        places.append(np.full(len(first.scored_sentences), NONE))
        places[-1][own] = theirs
        kept = kept[places[-1][kept] != NONE]
    if not len(kept):
        raise VlparseError(f"No sentence has gold in all of these runs. {_MEND}")
    return _with_photos([scoring for _, scoring in runs], [own[kept] for own in places])


def _with_photos(runs: Sequence[Scoring], shared: Sequence[Indices]) -> list[tuple[Table, PhotoNumbers]]:
    """Each run's shared sentences and their photos. Where the gold names none, the first run that parsed it does."""
    tables = [run.scored_sentences.take(own) for run, own in zip(runs, shared, strict=True)]
    images = tables[-1].texts("image")
    for table in reversed(tables[:-1]):
        images = pc.if_else(table["is_parsed"], table.texts("image"), images)
    names = photo_names(tables[0], images)
    return [
        (table, PhotoNumbers.of(names, own, len(run.scored_sentences)))
        for run, table, own in zip(runs, tables, shared, strict=True)
    ]


def _shared(a: Scoring, b: Scoring) -> tuple[Indices, Indices]:
    """The sentences of each that the other's gold has too, in the order of A's gold."""
    if a.gold == b.gold:
        return a.with_gold, b.with_gold
    places = a.places_in(b)
    if not len(both := np.flatnonzero(places != NONE)):
        raise VlparseError(f"The two runs' golds have no sentence in common. {_MEND}")
    shared_a, shared_b = a.with_gold[both], b.with_gold[places[both]]
    for first in range(0, len(both), SENTENCES_A_BATCH):
        part = slice(first, first + SENTENCES_A_BATCH)
        gold_a, gold_b = _gold(a, shared_a[part]), _gold(b, shared_b[part])
        if not gold_a.equals(gold_b):
            row = next(row for row in range(len(gold_a)) if not gold_a.slice(row, 1).equals(gold_b.slice(row, 1)))
            name = a.gold_names[both[first + row]]
            raise VlparseError(f"The two runs have different gold for sentence {name}. {_MEND}")
    return shared_a, shared_b


def _gold(scoring: Scoring, sentences: Indices) -> pa.Table:
    assert scoring.gold is not None
    return scoring.gold.take(scoring.scored_sentences["gold_row"][sentences].astype(int), _SCORED).select(_SCORED)
