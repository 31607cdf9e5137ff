"""A run that is open for study. Each part is read when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from vlparse_core.evaluation.comparison import Comparison, compare
from vlparse_core.evaluation.join import join
from vlparse_core.evaluation.scorecard import Scorecard, scorecard
from vlparse_core.evaluation.slices.analysis import NOT_PREDICTED, Analysis, analyse
from vlparse_core.evaluation.slices.filters import Selection
from vlparse_core.evaluation.slices.reasons import Mistake, mistakes
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure, JointParse

COLUMNS = {
    "id": "Id",
    "caption": "Caption",
    "length": "Words",
    "dda": "DDA",
    "zero_aa": "Zero-AA",
    "confidence": "Confidence",
    "matches": "Matches",
    "error": "Not parsed",
}


class Sentence(NamedTuple):
    parse: JointParse | Failure
    gold: JointParse | None

    @property
    def image(self) -> str | None:
        return next((one.image for one in self if isinstance(one, JointParse) and one.image), None)

    @property
    def mistakes(self) -> list[Mistake]:
        return mistakes(self.gold, self.parse) if self.gold and isinstance(self.parse, JointParse) else []


@dataclass(eq=False)
class Study:
    """`judge` is the run whose gold counts, if any. Sentences are numbered as in `Analysis`."""

    run: Run
    judge: Run | None

    @classmethod
    def of(cls, run: Run, lender: Run | None = None) -> "Study":
        """A run with no gold of its own is scored on the lender's."""
        return cls(run, next((one for one in (run, lender) if one is not None and one.has_gold), None))

    @property
    def stamp(self) -> str:
        """A key for caches. It changes when either run is made again."""
        return repr([(run.folder.resolve(), run.written) for run in (self.run, self.judge) if run is not None])

    @cached_property
    def parses(self) -> list[JointParse | Failure]:
        return self.run.parses_to_analyse()

    @cached_property
    def gold(self) -> list[JointParse | Failure]:
        return [] if self.judge is None else self.judge.gold()

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.parses, self.gold)

    @cached_property
    def scores(self) -> Scorecard:
        return scorecard(self.gold, self.parses)

    @cached_property
    def phrase_scores(self) -> Scorecard:
        return scorecard(self.gold, self.run.parses_to_score(ranked=True), phrases=True)

    def against(self, other: "Study") -> Comparison:
        return compare(join(self.gold, self.parses), join(other.gold, other.parses))

    def tags_of(self, parse: JointParse) -> list[str] | None:
        """To parse it again with. Another system's tags may be of any set, and are left to the tagger."""
        return [tag for tag in parse.tags if tag] if self.run.checkpoint and parse.tags and all(parse.tags) else None

    def sentence(self, number: int, with_gold: bool = True, ranked: bool = True) -> Sentence:
        """A `ranked` parse has its candidates. Without its gold, it needs nothing else of the run."""
        row = self.analysis.sentences.gold_row[number] if with_gold and self.judge is not None else -1
        gold = self.gold[row] if row >= 0 else None
        assert not isinstance(gold, Failure)
        if number >= len(self.run):
            return Sentence(Failure(gold.id if gold else None, NOT_PREDICTED), gold)
        return Sentence(self.run.parse(number) if ranked else self.parses[number], gold)


def sentence_table(selection: Selection) -> pd.DataFrame:
    """As people read it: counted from 1, and without the columns that would be empty."""
    table = selection.sentences[[name for name in COLUMNS if name != "matches" or selection.filter.picks_items]]
    table = table.round({"dda": 1, "zero_aa": 1, "confidence": 3}).rename(columns=COLUMNS)
    table.insert(0, "Sentence", table.index + 1)
    return table.dropna(axis="columns", how="all") if len(table) else table
