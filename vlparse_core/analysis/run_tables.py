"""A whole run as tables, of its sentences and of their items. Every filter and dashboard reads these."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from vlparse_core.analysis.items import MEMBERS, Unit, item_rows
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.columns import BatchRows, Table, tables_from_batches
from vlparse_core.evaluation.disagreements import choice_rows
from vlparse_core.evaluation.flat.ragged import Indices, starts_of
from vlparse_core.evaluation.scoring import Scoring, columns_to_read, scoring_rows
from vlparse_core.evaluation.verdicts import BatchVerdicts

_COLUMNS = ("tags", "relations", "head_posteriors", "scene_graph", "proposals")


class Analysis(Scoring):
    """A `Scoring` with further tables: of the run's sentences, and of their words, pairs and triples.

    Items are in the order of their sentences. `sentences["gold_row"]` is NONE where there is no gold.
    """

    @classmethod
    def in_memory(cls, pairing: Pairing) -> "Analysis":
        """Analyse the whole run at once, and write nothing."""
        return cls(tables_from_batches(analysis_rows(pairing)), pairing.gold)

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
        """The table of all words, pairs or triples."""
        return self.tables[unit.value]

    def counts(self, unit: Unit) -> Indices:
        """The number of items of this unit in each sentence."""
        return self.sentences["length" if unit == Unit.WORDS else unit.value]

    def in_sentence(self, unit: Unit, sentence: int) -> Table:
        return self.items(unit).take(self.starts[unit][sentence] + np.arange(self.counts(unit)[sentence]))

    def figure(self, name: str) -> np.ndarray:
        """One figure of each sentence, such as its length or its DDA.

        Its `confidence` is that of its least sure arc or, in a run with no posteriors at all, alignment.
        """
        return self.sentences[self._confidence if name == "confidence" else name]

    @cached_property
    def _confidence(self) -> str:
        return "posterior" if self.sentences.known("posterior").any() else "score"


def tokens_of(items: Table, unit: Unit) -> list[tuple[int, ...]]:
    """The tokens of each item: a word's own, or the head words of a pair or a triple."""
    return list(zip(*(items[name].tolist() for name in MEMBERS[unit]), strict=True))


def analysis_rows(pairing: Pairing) -> Iterator[BatchRows]:
    """Each batch's rows for all tables of an `Analysis`. A run with no trees, or no boxes, is not judged on those."""
    is_offered = pairing.has_trees_and_boxes()
    for batch in pairing.batches(_COLUMNS if pairing.gold is None else columns_to_read((*_COLUMNS, "candidates"))):
        verdicts = BatchVerdicts(batch)
        yield item_rows(verdicts, *is_offered) | scoring_rows(verdicts, phrases=True) | choice_rows(batch)
