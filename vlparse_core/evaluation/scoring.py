"""A system's outcome on every item that a metric scores, as tables that the scorecard and comparisons add up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vlparse_core.evaluation.batches import SENTENCES_A_BATCH, Pairing, non_empty
from vlparse_core.evaluation.columns import BatchRows, Table, coded_column, tables_from_batches
from vlparse_core.evaluation.metrics import (
    ALIGNMENT_KINDS,
    BRACKETS,
    METRICS,
    TUPLES,
    count_functions,
    count_rows,
    headline_rates,
    metric,
)
from vlparse_core.evaluation.phrases import phrase_columns
from vlparse_core.evaluation.prepositions import HOSTS
from vlparse_core.evaluation.ragged import NONE, Indices, filled
from vlparse_core.evaluation.rates import PhotoNumbers, Rate, Totals
from vlparse_core.evaluation.spans import BatchSpans
from vlparse_core.evaluation.support import instance_columns, support_columns
from vlparse_core.evaluation.tuples import graph_rows
from vlparse_core.evaluation.verdicts import BatchVerdicts
from vlparse_core.formats.parse_table import RANKED_COLUMNS, SCHEMA, ListedParses, ParseTable
from vlparse_core.structure import Failure, JointParse


@dataclass(frozen=True, eq=False)
class Scoring:
    """The tables of one system's outcomes, and the gold that it was scored on. Sentences count as in `Pairing`.

    With `is_agreement`, the reference trees stand in the gold's place, and every label must say so.
    `has_bracket_rival` is set by `side_by_side`. `unmatched` says of each prediction that its words found no gold.
    """

    tables: Mapping[str, Table]
    gold: ParseTable | None
    is_agreement: bool = False
    has_bracket_rival: bool = False
    unmatched: Sequence[str] = ()

    @classmethod
    def of(cls, pairing: Pairing, *, phrases: bool = False, lenient: bool = False) -> "Scoring":
        """Score every sentence, a batch at a time."""
        batches = pairing.batches(columns_to_read(RANKED_COLUMNS if phrases or lenient else ()))
        pieces = (scoring_rows(BatchVerdicts(batch), phrases, lenient) for batch in batches)
        return cls(tables_from_batches(pieces), pairing.gold)

    @property
    def scored_sentences(self) -> Table:
        return self.tables["scored_sentences"]

    @property
    def arcs(self) -> Table:
        return self.tables["scored_arcs"]

    @property
    def phrases(self) -> Table:
        return self.tables["scored_phrases"]

    @property
    def supports(self) -> Table:
        return self.tables["scored_supports"]

    @cached_property
    def with_gold(self) -> Indices:
        """The sentences that have gold, in the gold's order."""
        gold_rows = self.scored_sentences["gold_row"]
        return np.argsort(gold_rows, kind="stable")[np.count_nonzero(gold_rows == NONE) :]

    @property
    def gold_names(self) -> pa.Array:
        """What each of `with_gold` is called in the gold: its id or, unless each has its own, its number."""
        ids = self._gold_ids()
        return pa.array(np.arange(len(self.with_gold)) + 1).cast(pa.string()) if ids is None else ids

    def places_in(self, other: "Scoring") -> Indices:
        """Where each of `with_gold` stands among the other's, or NONE.

        Sentences meet by id or, where a gold has no ids, by their words. Those with the same words go in order.
        """
        is_named = self._gold_ids() is not None and other._gold_ids() is not None
        if is_named or self.gold is None or other.gold is None or self.gold == other.gold:
            return filled(pc.index_in(self.gold_names, other.gold_names), NONE)
        places = {words: place for place, words in enumerate(other._gold_words())}
        return np.array([places.get(words, NONE) for words in self._gold_words()], int)

    def _gold_ids(self) -> pa.Array | None:
        """The id of each of `with_gold`, if each has its own."""
        ids = pc.utf8_normalize(self.scored_sentences.take(self.with_gold).texts("gold_id"), "NFD")
        return ids if pc.count_distinct(ids).as_py() == len(ids) else None

    def _gold_words(self) -> Iterator[tuple[str, int]]:
        """The words of each of `with_gold`, with its turn among the sentences that have them."""
        assert self.gold is not None
        rows, turns = self.scored_sentences["gold_row"][self.with_gold].astype(int), Counter[str]()
        for first in range(0, len(rows), SENTENCES_A_BATCH):
            tokens = self.gold.take(rows[first : first + SENTENCES_A_BATCH], ["tokens"])["tokens"]
            for words in pc.binary_join(tokens, "\0").to_pylist():
                turns[words] += 1
                yield words, turns[words]

    @cached_property
    def photos(self) -> PhotoNumbers:
        """The photo of each sentence that has gold."""
        sentences = self.scored_sentences.take(self.with_gold)
        return PhotoNumbers.of(
            photo_names(sentences, sentences.texts("image")), self.with_gold, len(self.scored_sentences)
        )

    @cached_property
    def gives_brackets(self) -> bool:
        """Whether the gold or the predictions have brackets of their own."""
        return bool(self.scored_sentences["gives_brackets"].any() or self.scored_sentences["gold_gives_brackets"].any())

    @cached_property
    def families(self) -> tuple[str, ...]:
        """The families of metrics that both sides can be scored on: brackets, tuples, both or neither.

        Two dependency trees are not scored on the brackets that they imply, unless `side_by_side` asks for it.
        """

        def is_answered(table: str, has: str) -> bool:  # A system that failed on every sentence has earned its zeros.
            own = self.scored_sentences.take(self.tables[table]["sentence"])
            return bool(len(own) and (own[has].any() or not own["is_parsed"].any()))

        has_brackets = (self.gives_brackets or self.has_bracket_rival) and is_answered(
            "scored_brackets", "has_brackets"
        )
        return (BRACKETS,) * has_brackets + (TUPLES,) * is_answered("scored_graphs", "has_graph")

    def totals(self, photos: PhotoNumbers) -> Iterator[tuple[str, Totals]]:
        """Each registered metric's name and totals, even if it has nothing to score, but for other `families`."""
        listed = (name for name in METRICS if metric(name).family in ("", *self.families))
        return ((name, metric(name).totals(self.tables, photos)) for name in listed)

    def depth(self, photos: PhotoNumbers) -> int:
        """The most candidates that any gold phrase is given. Recall at a greater rank can look no further."""
        return int(self.phrases["depth"][photos.numbers[self.phrases["sentence"]] < photos.count].max(initial=0))


def side_by_side(systems: Sequence[Scoring]) -> list[Scoring]:
    """The systems as they are compared: if any of them has brackets, the others are scored on theirs too."""
    has_rival = any(one.gives_brackets for one in systems)
    return [replace(one, has_bracket_rival=True) if has_rival and not one.gives_brackets else one for one in systems]


def evaluate(gold: Sequence[JointParse | Failure], predicted: Sequence[JointParse | Failure]) -> dict[str, Rate]:
    """The headline metrics of two lists of parses, with no intervals. They are joined by id, or else by order."""
    scoring = Scoring.of(Pairing.of(ListedParses(gold), ListedParses(predicted)))
    return headline_rates({name: totals.rate() for name, totals in scoring.totals(scoring.photos)}, scoring.families)


def columns_to_read(needed: Sequence[str]) -> Sequence[str]:
    """The columns of the predictions to read: those needed or, since an outside metric may look at any, all."""
    return SCHEMA.names if count_functions() else needed


def photo_names(sentences: Table, predicted: pa.Array) -> pa.Array:
    """The name of each sentence's photo: its gold's image, or else the predicted one, or else its id before `#`."""
    ids = sentences.texts("gold_id")
    stems = pc.struct_field(pc.extract_regex(ids, r"(?s)^(?P<photo>.*)#"), "photo")
    return pc.coalesce(sentences.texts("gold_image"), predicted, non_empty(stems))


def scoring_rows(verdicts: BatchVerdicts, phrases: bool, lenient: bool = False) -> BatchRows:
    """One batch's rows for each of the tables of a `Scoring`."""
    batch = verdicts.batch
    gold, predicted, layout = batch.gold, batch.predicted, batch.layout
    sentence, has_head = batch.first + layout.sentence, gold.is_word & (gold.heads != NONE)
    is_right = verdicts.is_leniently_grounded if lenient else verdicts.is_grounded
    scored, is_top = verdicts.is_scored, has_head & (verdicts.prepositions.host != NONE)
    outcomes = [(sentence[scored], gold.alignments.type[scored], is_right[scored])]
    for kind, groups in enumerate((verdicts.pairs, verdicts.triples), ALIGNMENT_KINDS.index("first")):
        is_whole = groups.is_stated & is_right[groups.heads].all(0)
        outcomes.append((sentence[groups.heads[0]], np.full(len(is_whole), kind), is_whole))
    spans, (of_tuples, of_graphs) = BatchSpans(batch), graph_rows(batch)
    tables: BatchRows = {
        "scored_sentences": {
            "gold_row": batch.gold_rows,
            "gold_id": gold.column("id"),
            "gold_image": non_empty(gold.column("image")).dictionary_encode(),
            "image": non_empty(predicted.column("image")).dictionary_encode(),
            "words": layout.count(gold.is_word),
            "with_head": layout.count(has_head),
            "with_alignment": layout.count(gold.is_word & scored),
            "is_parsed": predicted.is_parsed,
            "has_tree": predicted.has_tree,
            "has_boxes": predicted.has_boxes,
            "has_proposals": predicted.proposals.counts > 0,
            **spans.sentence_columns(),
            **of_graphs,
        },
        "scored_arcs": {
            "sentence": sentence[has_head],
            "length": batch.arc_lengths(gold)[has_head],
            "directed": verdicts.is_directed[has_head],
            "undirected": verdicts.is_undirected[has_head],
        },
        "scored_prepositions": {
            "sentence": sentence[is_top],
            "host": coded_column(verdicts.prepositions.host[is_top], HOSTS),
            "follows_object": verdicts.prepositions.follows_object[is_top],
            "right": verdicts.is_directed[is_top],
        },
        "scored_alignments": dict(
            zip(("sentence", "kind", "right"), map(np.concatenate, zip(*outcomes, strict=True)), strict=True)
        ),
        "scored_supports": support_columns(batch),
        "scored_instances": instance_columns(batch),
        **spans.rows(),
        **of_tuples,
    }
    return tables | count_rows(batch) | ({"scored_phrases": phrase_columns(batch)} if phrases else {})
