"""Scene graphs as sets of tuples, as SPICE and FACTUAL score them: objects, attributes and relationships by name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.evaluation.alignments import OBJECT, TYPES
from vlparse_core.evaluation.batches import FlatParses, ParseBatch
from vlparse_core.evaluation.columns import BatchRows, Table, coded_column
from vlparse_core.evaluation.overlaps import INVENTED, MATCHES, MISSED, RIGHT, match_codes
from vlparse_core.evaluation.ragged import Mask, filled, lengths, mask_of
from vlparse_core.evaluation.rates import PhotoNumbers, Totals
from vlparse_core.formats.parse_table import each_in_table
from vlparse_core.graphs.facts import facts
from vlparse_core.structure import JointParse

Tuples = set[tuple[str, ...]]
_STATING = ("tokens", "tags", "heads", "scene_graph")  # The columns that a parse's facts rest on.


def tuples(stated: Iterable[Sequence[str]]) -> Tuples:
    """The tuples that facts are scored by, in lower case.

    `(x, is, a)` gives `(x)` and `(x, a)`. Any other `(s, r, o)` gives `(s)`, `(o)` and itself.
    """
    found: Tuples = set()
    for fact in stated:
        parts = tuple(part.strip().lower() for part in fact)
        found.add(parts[:1])
        if len(parts) == 3:
            found |= {parts[::2]} if parts[1] == "is" else {parts[2:], parts}
    return found


def has_graph(side: FlatParses) -> Mask:
    """Whether each sentence has a node."""
    return mask_of(side.nodes.sentence, len(side.table))


def has_whole_graph(gold: FlatParses) -> Mask:
    """Whether each sentence's gold graph says all that the caption does.

    Gold for grounding, which boxes its phrases and all its objects, leaves out whatever has no box.
    """
    is_unboxed = (gold.nodes.type == OBJECT) & filled(pc.struct_field(gold.nodes.fields, "box").is_null(), True)
    has_unboxed = mask_of(gold.nodes.sentence[is_unboxed], len(gold.table))
    return has_graph(gold) & (has_unboxed | (lengths(gold.column("boxed_phrases")) == 0))


def graph_rows(batch: ParseBatch) -> tuple[BatchRows, dict[str, Any]]:
    """The tables of each scored sentence's counts and of its tuples, and the columns that say what each sentence has.

    A graph with no gold has its tuples listed too, unless it was read from a tree.
    """
    gold, predicted = batch.gold, batch.predicted
    is_scored, is_offered = has_whole_graph(gold), has_graph(predicted)
    is_listed = is_scored | (is_offered & ~predicted.has_tree)
    wanted, offered = _tuples_of(gold, is_scored), _tuples_of(predicted, is_listed & is_offered)
    texts, rows = [], []
    for place in np.flatnonzero(is_listed).tolist():
        theirs, own = wanted.get(place, set()), offered.get(place, set())
        for parts in sorted(theirs | own, key=lambda parts: (len(parts), parts)):
            texts.append(", ".join(parts))
            rows.append((place, len(parts) - 1, parts in theirs, parts in own))
    sentences, types, *flags = np.array(rows, int).reshape(-1, 4).T
    in_gold, in_own = (flag.astype(bool) for flag in flags)
    scored = np.flatnonzero(is_scored)
    counts = {
        name: np.bincount(sentences[holds], minlength=len(batch))[scored]
        for name, holds in (("wanted", in_gold), ("offered", in_own), ("matched", in_gold & in_own))
    }
    tables: BatchRows = {
        "scored_graphs": {"sentence": batch.first + scored, **counts, "is_answered": predicted.is_parsed[scored]},
        "tuples": {
            "sentence": batch.first + sentences,
            "tuple": pa.array(texts, pa.string()).dictionary_encode(),
            "type": coded_column(types, TYPES),
            "match": coded_column(match_codes(in_gold, in_own, is_scored[sentences]), MATCHES),
        },
    }
    return tables, {
        "gold_has_graph": is_scored,
        "has_graph": is_offered,
        "lists_tuples": is_listed & predicted.is_parsed,
    }


def _tuples_of(side: FlatParses, among: Mask) -> dict[int, Tuples]:
    places = np.flatnonzero(among)
    parses = each_in_table(pa.table({name: side.column(name).take(places) for name in _STATING}))
    return {
        place: tuples(facts(parse))
        for place, parse in zip(places.tolist(), parses, strict=True)
        if isinstance(parse, JointParse)
    }


def totals_by_type(listed: Table, photos: PhotoNumbers) -> Iterator[tuple[tuple[str, str], Totals]]:
    """The F1, precision and recall of each node type's tuples, pooled over all sentences."""
    for kind in TYPES:
        own = listed.where(listed.among("type", [kind]))
        right, missed, invented = (
            photos.counts(own["sentence"][own.among("match", [match])]) for match in (RIGHT, MISSED, INVENTED)
        )
        yield (kind, "f1"), Totals(2 * right, 2 * right + missed + invented)
        yield (kind, "precision"), Totals(right, right + invented)
        yield (kind, "recall"), Totals(right, right + missed)


def commonest_tuples(listed: Table, match: str, most: int | None = None) -> list[tuple[str, str, int]]:
    """The tuples that were most often missed, or invented: each one's text, its type and its number of sentences."""
    found = listed.where(listed.among("match", [match])).commonest(["tuple", "type"], most)
    return [(text, kind, count) for (text, kind), count in found]
