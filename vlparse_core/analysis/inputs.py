"""Reading and scoring the inputs of `evaluate` and `compare`, so that a bad sentence of a file costs no other."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from vlparse_core.analysis.indexing import stored_analysis
from vlparse_core.errors import SetupError, VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.join import is_by_order
from vlparse_core.evaluation.metrics import count_functions
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.formats.by_suffix import each_usable_parse
from vlparse_core.formats.parse_table import SCHEMA, PackedParses
from vlparse_core.interchange.onto_gold import onto_gold
from vlparse_core.store.predictions import Gold, Predictions


@dataclass(frozen=True)
class ScoringInputs:
    """Reads gold and predictions, and keeps what was wrong with their sentences.

    `problems` are gold that is not scored and predictions that count as wrong. `cycles` are scored arc by arc.
    """

    problems: list[str] = field(default_factory=list)
    cycles: list[str] = field(default_factory=list)

    def gold(self, path: Path) -> Gold:
        return Gold.read(path, self.problems)

    def predictions(self, path: Path, ranked: bool) -> Predictions:
        if count_functions() and path.exists() and not path.is_dir():  # An outside metric may look at any column.
            return Predictions(PackedParses.of(each_usable_parse(path, self.problems, self.cycles), SCHEMA.names), None)
        return Predictions.read(path, ranked, self.problems, self.cycles)

    @property
    def remarks(self) -> list[str]:
        """Remarks on the bad sentences, which stay with the figures wherever those are saved."""
        remarks = {
            f"Bad sentences, which are not scored if gold and count as wrong if predicted: {len(self.problems):,}.": (
                self.problems
            ),
            f"Predictions that are no trees, and are scored arc by arc: {len(self.cycles):,}. "
            f"The first: {''.join(self.cycles[:1])}": self.cycles,
        }
        return [remark for remark, applies in remarks.items() if applies]

    @contextmanager
    def joining(self, gold: Gold, system: Predictions) -> Iterator[None]:
        """Add the first bad sentence to any error in joining the two sides.

        It is the likeliest cause, since it may be half of one sentence, or two.
        """
        if not self.problems:
            yield
            return
        ids = gold.parses.ids(), system.parses.ids()
        try:
            is_short = ids[0]["error"].null_count < len(ids[0]) > len(ids[1]) and is_by_order(*ids)
            if is_short and onto_gold(gold.parses, system.parses, []) is system.parses:
                raise VlparseError("The gold has more entries than the predictions, so their order cannot join them.")
            yield
        except SetupError:
            raise
        except VlparseError as error:
            raise VlparseError(f"{error} Mend this first: {self.problems[0]}") from error


def scoring_of(system: Predictions, gold: Gold, *, phrases: bool = False, lenient: bool = False) -> Scoring:
    """Score a system, or read its outcomes from its run's index if that is current. Nothing is written.

    Brackets and triples find their gold by their words, unless it is their run's own.
    """
    if not lenient and (analysis := stored_analysis(system.parses, gold.parses)):
        return analysis
    own, unmatched = system.own_gold(), list[str]()
    predicted = system.parses if own and own.parses == gold.parses else onto_gold(gold.parses, system.parses, unmatched)
    scoring = Scoring.of(Pairing.of(gold.parses, predicted), phrases=phrases, lenient=lenient)
    return replace(scoring, unmatched=unmatched)
