"""Scores and analyses of parses that are in no file."""

from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.scorecard import scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.formats.parse_table import ListedParses


def scorecard(gold, predicted, *, phrases=False, lenient=False, seed=0):
    scoring = Scoring.of(Pairing.of(ListedParses(gold), ListedParses(predicted)), phrases=phrases, lenient=lenient)
    return scorecard_of(scoring, phrases=phrases, seed=seed)


def analyse(parses, gold=None):
    return Analysis.in_memory(Pairing.of(ListedParses(gold) if gold else None, ListedParses(parses)))


def picked(analysis, wanted):
    """The table of the items that a filter picks."""
    selection = select(analysis, wanted)
    return selection.table.where(selection.picked)
