"""Scoring one system, as `vlparse evaluate` does."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import vlparse_core
from vlparse_core.analysis import reference
from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
from vlparse_core.api.failures import warn_of
from vlparse_core.api.runs import Parses, Source, gold_of, name_of, own_gold, path_of, predictions_of
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation import reports
from vlparse_core.evaluation.agreement import AGREEMENT_NOTE
from vlparse_core.evaluation.metrics import BRACKETS, TUPLES
from vlparse_core.evaluation.scorecard import Scorecard, check_measured, scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.formats.by_suffix import each_usable_parse
from vlparse_core.formats.parse_table import GOLD_COLUMNS, PackedParses
from vlparse_core.progress import console, counted
from vlparse_core.store.predictions import Gold, Predictions
from vlparse_core.structure import Failure, JointParse


def evaluate(
    run: Source,
    gold: Source | None = None,
    *,
    intervals: bool = False,
    by_length: bool = False,
    brackets: bool = False,
    tuples: bool = False,
    phrases: bool = False,
    lenient: bool = False,
    agreement: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> dict[str, Any]:
    """The metrics in percent, as the very dict that `vlparse evaluate --json` prints. The keywords are its options.

    `run` and `gold` are each a run, its name, a path or a list of parses. Without `gold`, the run's own is used.
    """
    scored = Evaluation.of(run, gold, phrases=phrases, lenient=lenient, agreement=agreement, seed=seed, device=device)
    warn_of(scored.inputs.problems)
    return json.loads(scored.json(intervals=intervals, by_length=by_length, brackets=brackets, tuples=tuples))


@dataclass(frozen=True)
class Evaluation:
    """One system's outcomes and figures, with what was wrong with its inputs and the notes on both sides."""

    scoring: Scoring
    card: Scorecard
    inputs: ScoringInputs
    notes: tuple[str, str]
    phrases: bool
    lenient: bool

    @classmethod
    def of(
        cls, run: Source, gold: Source | None, *, phrases: bool, lenient: bool, agreement: bool, seed: int, device: str
    ) -> "Evaluation":
        if agreement and (gold is not None or phrases or lenient):
            raise VlparseError("--agreement scores trees, with no gold. Leave out --gold, --phrases and --lenient.")
        inputs = ScoringInputs()
        given = None if gold is None else gold_of(gold, inputs)
        system = predictions_of(run, inputs, ranked=phrases or lenient)
        if not (truth := reference_gold(run, system, device) if agreement else given or own_gold(run, system)):
            name = path_of(run) or name_of(run)
            raise VlparseError(f"{name} has no gold of its own. Give --gold FILE, or score it with --agreement.")
        with inputs.joining(truth, system):
            scoring = scoring_of(system, truth, phrases=phrases, lenient=lenient)
            card = scorecard_of(replace(scoring, is_agreement=agreement), phrases=phrases, seed=seed)
            check_measured(scoring, card)
        return cls(scoring, card, inputs, (system.note, truth.note), phrases, lenient)

    def json(self, *, intervals: bool, by_length: bool, brackets: bool, tuples: bool) -> str:
        """What `evaluate --json` prints."""
        asked = {"intervals": intervals, "by_length": by_length, "phrases": self.phrases, "lenient": self.lenient}
        record = reports.scorecard_record(self.card, **asked)
        if brackets and BRACKETS in self.scoring.families:
            record[BRACKETS] = reports.brackets_record(self.card)
        if tuples and TUPLES in self.scoring.families:
            record[TUPLES] = reports.tuples_record(self.card, self.scoring.tables["tuples"])
        return json.dumps(record)


def reference_gold(source: Source, system: Predictions, device: str) -> Gold:
    """The reference trees of these predictions. A run keeps them, so the model is loaded only the first time."""

    def parser() -> "vlparse_core.Parser":
        console.print(f"Parsing {counted(len(system.parses), 'caption')} for the reference trees…")
        return vlparse_core.Parser.load(reference.reference_checkpoint(), device)

    if (run := system.run) is not None:
        reference.check_run(run)
        return Gold(reference.kept_reference(run) or reference.make_reference(run, parser()), AGREEMENT_NOTE)

    def parses() -> Iterator[JointParse | Failure]:
        path = path_of(source)
        return each_usable_parse(path, [], []) if path else iter(Parses(system.parses))

    reference.check_parses(parses())
    trees = reference.reference_trees(parser(), parses(), system.parses.ids())
    return Gold(PackedParses.of(trees, GOLD_COLUMNS), AGREEMENT_NOTE)
