"""A run that is open for browsing. Each part is read when it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import TypeAdapter, ValidationError

from vlparse_core.analysis.indexing import current_index, is_small, read_analysis
from vlparse_core.analysis.plots.dashboard import Dashboard
from vlparse_core.analysis.reasons import Mistake, mistakes
from vlparse_core.analysis.run_tables import NOT_PREDICTED, Analysis
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.ragged import NONE
from vlparse_core.formats.parse_table import SCHEMA
from vlparse_core.store.index import Index, ReferenceTrees
from vlparse_core.store.run import Run, StoredParses
from vlparse_core.structure import Failure, JointParse

_SENTENCES_A_READ = 128


@dataclass(frozen=True)
class RunSentence:
    """One sentence of a run. It has `mistakes` only if it has both a parse and gold."""

    number: int
    parse: JointParse | Failure
    gold: JointParse | None
    mistakes: Sequence[Mistake]
    is_agreement: bool = False  # Whether `gold` is a reference tree.

    @property
    def image(self) -> str | None:
        return next((one.image for one in (self.parse, self.gold) if isinstance(one, JointParse) and one.image), None)


@dataclass(eq=False)
class OpenRun:
    """A stored run with its gold, its tables and its dashboard. Sentences are numbered as in `Analysis`.

    `gold_run` is the run whose gold it is scored on, if any. With `reference`, those trees stand in the gold's place.
    `indexed` is the share of the index that is done, while that is being made.
    """

    stored: Run
    gold_run: Run | None
    reference: ReferenceTrees | None = None
    indexed: float = 0.0
    _index: Index | None = None
    _analysis: Analysis | None = None
    _dashboard: Dashboard | None = None

    @classmethod
    def of(cls, run: Run, lender: Run | None = None) -> "OpenRun":
        """Open a run with its own gold or, if it has none, with that of `lender`."""
        return cls(run, next((one for one in (run, lender) if one is not None and one.has_gold), None))

    @property
    def gold_table(self) -> StoredParses | None:
        """The parses that the run is scored on, if any."""
        return self.reference if self.gold_run is None else self.gold_run.gold_table

    @property
    def is_agreement(self) -> bool:
        """Whether the run is scored on the reference trees."""
        return isinstance(self.gold_table, ReferenceTrees)

    def worded(self, label: str) -> str:
        """One of our own labels, as it reads for what this run is scored on."""
        return worded(label, self.is_agreement)

    @cached_property
    def stamp(self) -> str:
        """A key for caches, which changes when the run or its gold does."""
        return self._present_stamp()

    @property
    def is_current(self) -> bool:
        """Whether its files are as they were when its stamp was taken."""
        try:
            return self.stamp == self._present_stamp() and self.is_intact
        except (VlparseError, OSError):
            return False

    def _present_stamp(self) -> str:
        files = [self.stored.parse_table, *([] if self.gold_table is None else [self.gold_table])]
        return repr([self.stored.written, self.stored.links, *((one.path, one.signature) for one in files)])

    @property
    def is_intact(self) -> bool:
        """Whether the index that it has opened, if any, is still there."""
        return self._index is None or self._index.folder.exists()

    @property
    def analysis(self) -> Analysis:
        """The run's tables: from its index, which is made if need be, or for a small run from its parses."""
        if self._analysis is None:  # In Python 3.11, a cached_property would hold up every other run meanwhile.
            parses, gold = self.stored.parse_table, self.gold_table
            if is_small(parses, gold):
                self._analysis = Analysis.in_memory(Pairing.of(gold, parses), self.is_agreement)
            else:
                self._index = current_index(self.stored, gold, lambda share: setattr(self, "indexed", share))
                self._analysis = read_analysis(self._index, gold)
        return self._analysis

    @property
    def dashboard(self) -> Dashboard:
        """The scorecard and the plots of a run with gold, read from its index if that has them."""
        analysis = self.analysis
        if self._dashboard is None and self._index is not None:
            with suppress(OSError, ValidationError):
                self._dashboard = TypeAdapter(Dashboard).validate_json(self._index.figures.read_bytes())
        self._dashboard = self._dashboard or Dashboard.of(analysis)
        return self._dashboard

    def tags_of(self, parse: JointParse) -> list[str] | None:
        """The tags with which to parse a sentence again, or None to leave that to the tagger.

        Another system's tags may be of any set, and are never used.
        """
        return [tag for tag in parse.tags if tag] if self.stored.checkpoint and parse.tags and all(parse.tags) else None

    def captions(self, most: int) -> list[JointParse]:
        """The first sentences that were parsed, with their tokens and tags alone."""
        rows = np.flatnonzero((table := self.stored.parse_table).ids()["error"].is_null())[:most]
        return [one for one in table.read(rows, ("tokens", "tags")) if isinstance(one, JointParse)]

    def sentence(self, number: int, with_gold: bool = True, ranked: bool = True) -> RunSentence:
        """Read one sentence. A `ranked` parse has its candidates. Without gold, nothing else of the run is read."""
        return next(self.sentences([number], with_gold, ranked))

    def sentences(
        self, numbers: Sequence[int], with_gold: bool = True, ranked: bool = True, explained: bool = True
    ) -> Iterator[RunSentence]:
        """Read these sentences as `sentence` does, a few at a time. Only `explained` ones have their mistakes."""
        columns = [name for name in SCHEMA.names if ranked or name != "candidates"]
        for first in range(0, len(numbers), _SENTENCES_A_READ):
            own = [int(number) for number in numbers[first : first + _SENTENCES_A_READ]]
            rows, golds = [number for number in own if number < len(self.stored)], self._gold(own) if with_gold else {}
            parses = dict(zip(rows, self.stored.parse_table.read(rows, columns), strict=True))
            for number in own:
                gold = golds.get(number)
                parse = parses.get(number) or Failure(gold.id if gold else None, NOT_PREDICTED)
                found = []
                if explained and gold and isinstance(parse, JointParse):
                    found = mistakes(self.analysis, number, gold, parse)
                yield RunSentence(number, parse, gold, found, self.is_agreement)

    def _gold(self, numbers: list[int]) -> dict[int, JointParse]:
        if self.gold_table is None:
            return {}
        rows = self.analysis.sentences["gold_row"]
        numbers = [number for number in numbers if rows[number] != NONE]
        read = zip(numbers, self.gold_table.read(rows[numbers]), strict=True)
        return {number: gold for number, gold in read if isinstance(gold, JointParse)}
