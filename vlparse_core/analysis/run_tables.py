"""A whole run as tables of its sentences, words, pairs and triples, which every filter and plot reads.

Each row has what was predicted, the gold's verdict on it, and why it failed.
"""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.analysis.hallucinations import Claims
from vlparse_core.evaluation.alignments import RELATIONSHIP, TYPES
from vlparse_core.evaluation.batches import FlatParses, Pairing, ParseBatch, non_empty
from vlparse_core.evaluation.columns import BatchRows, Table, coded_column, tables_from_batches
from vlparse_core.evaluation.disagreements import choice_rows
from vlparse_core.evaluation.metrics import BRACKETS, TUPLES
from vlparse_core.evaluation.overlaps import sentence_scores
from vlparse_core.evaluation.prepositions import HOSTS
from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, mask_of, starts_of, take_or_null
from vlparse_core.evaluation.scoring import Scoring, columns_to_read, scoring_rows
from vlparse_core.evaluation.support import stated_support
from vlparse_core.evaluation.verdicts import BatchVerdicts, NodeGroups
from vlparse_core.structure import ROOT
from vlparse_core.structure.box import area


class Cause(StrEnum):
    """The causes of a wrong alignment, in the order in which they are tried."""

    NO_PREDICTION = "no prediction"
    NO_PROPOSAL = "no proposal"
    WRONG_TYPE = "wrong type"
    SWAPPED = "swapped arguments"
    WRONG_TREE = "wrong tree"
    WRONG_BOX = "wrong box"
    WRONG_NEGATION = "wrong negation"


CAUSES = tuple(cause.value for cause in Cause)


def word_causes(verdicts: BatchVerdicts) -> Indices:
    """The index in `CAUSES` of each token's cause of failure, or NONE if it is right or is not scored."""
    batch, is_wrong = verdicts.batch, verdicts.is_scored & ~verdicts.is_grounded
    applies = {
        Cause.NO_PREDICTION: ~batch.predicted.is_parsed[batch.layout.sentence],
        Cause.NO_PROPOSAL: _lacks_proposal(verdicts, is_wrong),
        Cause.WRONG_TYPE: batch.gold.alignments.type != batch.predicted.alignments.type,
        Cause.SWAPPED: verdicts.is_swapped,
        Cause.WRONG_TREE: _is_misattached(verdicts),
        Cause.WRONG_BOX: True,
        Cause.WRONG_NEGATION: False,  # Only a pair or a triple fails for this.
    }
    return np.select([is_wrong & applies[cause] for cause in Cause], range(len(CAUSES)), NONE)


def group_causes(groups: NodeGroups, of_words: Indices) -> Indices:
    """The cause of each pair's or triple's failure: the first among its words, or else its tree or its negation."""
    first = np.where(of_words == NONE, len(CAUSES), of_words)[groups.heads].min(0)
    own = [CAUSES.index(Cause.WRONG_TREE), CAUSES.index(Cause.WRONG_NEGATION)]
    return np.select([first < len(CAUSES), ~groups.is_joined, groups.is_contradicted], [first, *own], NONE)


def _lacks_proposal(verdicts: BatchVerdicts, among: Mask) -> Mask:
    """Whether the sentence has proposals, and they miss one of the token's gold boxes."""
    truth, proposals = verdicts.batch.gold.alignments, verdicts.batch.predicted.proposals
    sentence, lacks = verdicts.batch.layout.sentence, np.zeros(len(among), bool)
    among = among & (proposals.counts > 0)[sentence]
    for boxes, asked in ((truth.first, among), (truth.second, among & (truth.type == RELATIONSHIP))):
        lacks[asked] |= ~proposals.cover(sentence[asked], boxes.compress(asked, 1))
    return lacks


def _is_misattached(verdicts: BatchVerdicts) -> Mask:
    """Whether the word is tied to other objects than the gold's, and the tree lacks an arc that leads to those."""
    gold, predicted, nodes = verdicts.batch.gold, verdicts.batch.predicted, verdicts.batch.gold.nodes
    is_lost, has_lost_arc = (gold.heads != NONE) & ~verdicts.is_undirected, np.zeros(len(nodes), bool)
    for arguments in (nodes.first, nodes.second):
        speakers = np.flatnonzero(arguments != NONE)
        pairs, children = nodes.joining_arcs(speakers, arguments[speakers], gold.parents)
        has_lost_arc |= mask_of(speakers[pairs[is_lost[children]]], len(nodes))
    wanted = nodes.argument_heads
    differs = (wanted[0] != NONE) & (wanted != predicted.nodes.argument_heads).any(0)
    return differs & predicted.has_tree[gold.layout.sentence] & (is_lost | at(has_lost_arc, nodes.of_token, False))


ROOT_TAG, NO_TAG = "ROOT", "?"
RIGHT, REVERSED, WRONG = ARC_VERDICTS = ("right", "reversed", "wrong")
DIRECTIONS = ("left", "right", "root")
ANSWERS = ("no", "yes")
NOT_PREDICTED = "The run has no prediction for it."
# A pair or a triple has the fields of its attribute's or relationship's head word, but for the last three.
# A verdict is missing where the gold is silent. `iou` is the highest threshold at which the item would be right.
FIELDS = (
    *("token", "word", "tag", "predicted_tag", "head", "head_tag", "length", "direction", "posterior"),
    *("gold_head", "gold_head_tag", "gold_length", "gold_direction", "gold_attachment", "gold_after_object"),
    *("arc", "type", "negated", "gold_negated", "score", "box_size"),
    *("support", "gold_support", "reattached"),
    *("alignment", "iou", "cause"),
)
NUMBERS = frozenset(
    {"token", "head", "length", "posterior", "gold_head", "gold_length", "score", "box_size", "iou"}
    | {"support", "gold_support", "span_length"}
)


class Unit(StrEnum):
    """What the alignments of the three orders are made of, and what brackets and scene graphs are scored by."""

    WORDS = "words"
    PAIRS = "pairs"
    TRIPLES = "triples"
    SPANS = "spans"
    TUPLES = "tuples"


MEMBERS = {Unit.WORDS: ("token",), Unit.PAIRS: ("first", "token"), Unit.TRIPLES: ("first", "token", "last")}
# Spans and tuples have fields of their own. They are those of the gold, and then the others that were predicted.
LISTED_FIELDS = {Unit.SPANS: ("label", "span_length", "match"), Unit.TUPLES: ("tuple", "type", "match")}
_FAMILIES = {Unit.SPANS: BRACKETS, Unit.TUPLES: TUPLES}
_F1S = {"sentence_f1": (Unit.SPANS, "scored_brackets"), "tuple_f1": (Unit.TUPLES, "scored_graphs")}


def item_rows(verdicts: BatchVerdicts, scores_arcs: bool, scores_boxes: bool) -> BatchRows:
    """One batch's rows for the tables of sentences, words, pairs and triples.

    Tags, types and punctuation are the gold's where it has them. A punctuation mark is an item if it is aligned.
    """
    batch, layout = verdicts.batch, verdicts.batch.layout
    is_scored = verdicts.is_scored & scores_boxes
    is_item, causes = batch.is_word | is_scored, word_causes(verdicts)
    claims, rows = Claims(batch.predicted), np.flatnonzero(is_item)
    words = _token_columns(verdicts, scores_arcs, is_scored, is_item) | {
        "support": batch.predicted.nodes.least_by_token(claims.support),
        "gold_support": np.nan_to_num(batch.gold.nodes.least_by_token(stated_support(batch.gold)), nan=NONE).astype(
            int
        ),
        "reattached": coded_column(claims.is_reattached.astype(int), ANSWERS),
    }
    tables = {
        Unit.WORDS.value: _rows(words, rows) | _judged(causes[rows], verdicts.overlap[rows], is_scored[rows]),
        "sentences": _sentence_columns(verdicts, words, is_scored, is_item) | {"length": layout.count(is_item)},
    }
    tables["sentences"] |= claims.sentence_columns()
    places = np.cumsum(is_item) - 1 - starts_of(layout.count(is_item))[layout.sentence]  # Among the sentence's words.
    for unit, groups in ((Unit.PAIRS, verdicts.pairs), (Unit.TRIPLES, verdicts.triples)):
        kept = slice(None if scores_arcs and scores_boxes else 0)
        heads, overlap = groups.heads[:, kept], verdicts.overlap[groups.heads].min(0) * groups.is_stated
        tables[unit.value] = (
            _rows({name: own for name, own in words.items() if name in ("sentence", *FIELDS)}, heads[1])
            | dict(zip(MEMBERS[unit], layout.token[heads], strict=True))
            | _judged(group_causes(groups, causes)[kept], overlap[kept], is_scored[heads[1]])
            | {"place": places[heads[1]]}
        )
        tables["sentences"][unit.value] = np.bincount(layout.sentence[heads[1]], minlength=len(batch))
    return tables


def _token_columns(verdicts: BatchVerdicts, scores_arcs: bool, is_scored: Mask, is_item: Mask) -> dict[str, Any]:
    batch = verdicts.batch
    gold, predicted, truth = batch.gold, batch.predicted, batch.gold.alignments
    tags = pc.coalesce(gold.tags, predicted.tags, NO_TAG)
    is_judged = batch.is_word & (gold.heads != NONE) & scores_arcs
    arcs = np.select([~is_judged, verdicts.is_directed, verdicts.is_undirected], [NONE, 0, 1], 2)
    hosts = np.where(batch.is_word, verdicts.prepositions.host, NONE)
    types = [own for side in (gold, predicted) for own in (side.alignments.type, _node_types(side))]
    smaller_area = np.minimum(area(truth.first, np.maximum), area(truth.second, np.maximum))
    return {
        "sentence": batch.first + batch.layout.sentence,
        "token": batch.layout.token,
        "word": pc.coalesce(gold.tokens, predicted.tokens).dictionary_encode(),
        "tag": tags.dictionary_encode(),
        "predicted_tag": predicted.by_token("tags").dictionary_encode(),
        **_arc_columns(batch, predicted, tags, is_item),
        "posterior": predicted.posteriors,
        **{f"gold_{name}": own for name, own in _arc_columns(batch, gold, tags, is_item).items()},
        "gold_attachment": coded_column(hosts, HOSTS),
        "gold_after_object": coded_column(np.where(hosts == NONE, NONE, verdicts.prepositions.follows_object), ANSWERS),
        "arc": coded_column(arcs, ARC_VERDICTS),
        "type": coded_column(np.select([own != NONE for own in types], types, NONE), TYPES),
        "negated": _negation(predicted),
        "gold_negated": _negation(gold),
        "score": predicted.scores,
        "box_size": np.where(is_scored, np.sqrt(smaller_area), np.nan),
    }


def _arc_columns(batch: ParseBatch, side: FlatParses, tags: pa.Array, is_item: Mask) -> dict[str, Any]:
    """The fields of each token's arc. `step` leads from a word's row to its head's, and is 0 if that has no row."""
    heads, rows = np.where(batch.is_word, side.heads, NONE), np.cumsum(is_item)
    parents = np.where(batch.is_word, side.parents, NONE)
    directions = np.select([heads == NONE, heads == ROOT, batch.layout.token < heads], [NONE, 2, 0], 1)
    return {
        "head": heads,
        "head_tag": pc.if_else(heads == ROOT, ROOT_TAG, take_or_null(tags, parents)).dictionary_encode(),
        "length": batch.arc_lengths(side),
        "direction": coded_column(directions, DIRECTIONS),
        "step": np.where(at(is_item, parents, False), rows[parents] - rows, 0),
    }


def _node_types(side: FlatParses) -> Indices:
    return at(side.nodes.type, side.nodes.of_token, NONE)


def _negation(side: FlatParses) -> pa.Array:
    """Whether a negated node holds each token. A token that is in no node has no answer."""
    return coded_column(np.where(side.nodes.of_token == NONE, NONE, side.nodes.is_denied), ANSWERS)


def _judged(causes: Indices, overlap: np.ndarray, is_scored: Mask) -> dict[str, Any]:
    return {
        "alignment": coded_column(np.where(is_scored, causes != NONE, NONE), (RIGHT, WRONG)),
        "iou": np.where(is_scored, overlap, np.nan),
        "cause": coded_column(np.where(is_scored, causes, NONE), CAUSES),
    }


def _rows(columns: dict[str, Any], rows: Indices) -> dict[str, Any]:
    return {name: own.take(rows) for name, own in columns.items()}


def _sentence_columns(verdicts: BatchVerdicts, words: dict[str, Any], is_scored: Mask, is_item: Mask) -> dict[str, Any]:
    batch, layout = verdicts.batch, verdicts.batch.layout

    def either(name: str) -> pa.Array:
        return pc.coalesce(batch.predicted.column(name), batch.gold.column(name))

    def percent(is_right: Mask, is_judged: Mask) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return 100 * (layout.count(is_right & is_judged) / layout.count(is_judged))

    def least(name: str) -> np.ndarray:
        found = np.full(len(batch), np.nan)
        np.fmin.at(found, layout.sentence[is_item], words[name][is_item])
        return found

    images = pc.coalesce(*(non_empty(side.column("image")) for side in (batch.predicted, batch.gold)))
    return {
        "id": either("id").fill_null(""),
        "caption": pc.binary_join(either("tokens"), " ").fill_null(""),
        "image": images.dictionary_encode(),
        "error": pc.if_else(batch.rows == NONE, NOT_PREDICTED, batch.predicted.column("error")),
        "gold_row": batch.gold_rows,
        "dda": percent(verdicts.is_directed, np.asarray(words["arc"].is_valid())),
        "zero_aa": percent(verdicts.is_grounded, is_scored),
        "posterior": least("posterior"),
        "alignment_score": least("score"),
    }


_COLUMNS = (
    *("tags", "relations", "head_posteriors", "sentences", "sentence_posteriors"),
    *("proposals", "score", "reattachments"),
)


class Analysis(Scoring):
    """A `Scoring` with further tables: of the run's sentences, and of their words, pairs and triples.

    Items are in the order of their sentences. `sentences["gold_row"]` is NONE where there is no gold.
    """

    @classmethod
    def in_memory(cls, pairing: Pairing, is_agreement: bool = False) -> "Analysis":
        """Analyse the whole run at once, and write nothing."""
        return cls(tables_from_batches(analysis_rows(pairing)), pairing.gold, is_agreement)

    @property
    def sentences(self) -> Table:
        return self.tables["sentences"]

    @property
    def words(self) -> Table:
        return self.items(Unit.WORDS)

    @cached_property
    def starts(self) -> dict[Unit, Indices]:
        """Each sentence's first row among the items of each unit."""
        return {unit: starts_of(self.counts(unit)) for unit in Unit}

    def items(self, unit: Unit) -> Table:
        """The table of all the items of a unit."""
        return self.tables[unit.value]

    def judges(self, unit: Unit) -> bool:
        """Whether the run is scored on its spans, or on its tuples."""
        return _FAMILIES[unit] in self.families

    def judged(self, unit: Unit) -> Table:
        """The table of spans or of tuples, with no rows unless the run is scored on them."""
        return self.items(unit) if self.judges(unit) else self.items(unit).take([])

    def counts(self, unit: Unit) -> Indices:
        """The number of items of this unit in each sentence."""
        return self.sentences["length" if unit == Unit.WORDS else unit.value]

    def in_sentence(self, unit: Unit, sentence: int) -> Table:
        return self.items(unit).take(self.starts[unit][sentence] + np.arange(self.counts(unit)[sentence]))

    def figure(self, name: str) -> np.ndarray:
        """One figure of each sentence, such as its length or its DDA.

        Its `confidence` is that of its least sure arc or, in a run with no posteriors at all, alignment.
        """
        if name in _F1S and not self.judges(_F1S[name][0]):
            return np.full(len(self.sentences), np.nan)
        return self.sentences[self._confidence if name == "confidence" else name]

    @cached_property
    def _confidence(self) -> str:
        return "posterior" if self.sentences.known("posterior").any() else "alignment_score"


def tokens_of(items: Table, unit: Unit) -> list[tuple[int, ...]]:
    """The tokens of each item: a word's or a span's own, or the head words of a pair or a triple. A tuple has none."""
    if unit == Unit.SPANS:
        return [tuple(range(a, b + 1)) for a, b in zip(items["first"].tolist(), items["last"].tolist(), strict=True)]
    if unit == Unit.TUPLES:
        return [()] * len(items)
    return list(zip(*(items[name].tolist() for name in MEMBERS[unit]), strict=True))


def names_of(items: Table, unit: Unit) -> list[str]:
    """What tells each span or tuple from the others of its sentence. Other items have only their tokens."""
    if unit == Unit.SPANS:
        return [f"span {tokens[0]} to {tokens[-1]}" for tokens in tokens_of(items, unit)]
    return [f"tuple {text}" for text in items.texts("tuple").to_pylist()] if unit == Unit.TUPLES else [""] * len(items)


def _listed_columns(batch: ParseBatch, rows: BatchRows) -> dict[str, Any]:
    """Each sentence's number of spans and of tuples, and its F1 on them."""
    columns = {}
    for name, (unit, counts) in _F1S.items():
        scored = Table({column: pa.array(own) for column, own in rows[counts].items()})
        columns[unit.value] = np.bincount(rows[unit.value]["sentence"] - batch.first, minlength=len(batch))
        columns[name] = np.full(len(batch), np.nan)
        columns[name][scored["sentence"] - batch.first] = 100 * sentence_scores(scored)
    return columns


def analysis_rows(pairing: Pairing) -> Iterator[BatchRows]:
    """Each batch's rows for all tables of an `Analysis`. A run with no trees, or no boxes, is not judged on those."""
    is_offered = pairing.has_trees_and_boxes()
    for batch in pairing.batches(_COLUMNS if pairing.gold is None else columns_to_read((*_COLUMNS, "candidates"))):
        verdicts = BatchVerdicts(batch)
        rows = item_rows(verdicts, *is_offered) | scoring_rows(verdicts, phrases=True) | choice_rows(batch)
        yield rows | {"sentences": rows["sentences"] | _listed_columns(batch, rows)}
