"""Scoring a run or a file for the commands, from the run's index where that holds the answer."""

from vlparse_core.analysis.indexing import stored_analysis
from vlparse_core.evaluation.flat.batch import Pairing
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.store.predictions import Gold, Predictions


def scoring_of(system: Predictions, gold: Gold, *, phrases: bool = False, lenient: bool = False) -> Scoring:
    """Score a system, or read its outcomes from its run's index if that is current. Nothing is written."""
    if not lenient and (analysis := stored_analysis(system.parses, gold.parses)):
        return analysis
    return Scoring.of(Pairing.of(gold.parses, system.parses), phrases=phrases, lenient=lenient)
