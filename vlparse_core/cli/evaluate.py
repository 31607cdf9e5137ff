"""`vlparse evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from vlparse_core.cli import figures
from vlparse_core.cli.report import list_problems
from vlparse_core.errors import VlparseError

_LENIENT = "Lenient: any of five candidates counts, with its boxes in either order. These are not the headline metrics."


def evaluate(
    pred: Annotated[Path, Option(help=figures.SYSTEM)],
    gold: figures.GoldFile = None,
    as_json: Annotated[bool, Option("--json", help="Print one object of percentages.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add counts and intervals to the JSON.")] = False,
    by_length: Annotated[bool, Option("--by-length", help="Add the recall of gold arcs by their length.")] = False,
    phrases: figures.Phrases = False,
    lenient: Annotated[bool, Option("--lenient", help="Accept any of five candidates, in either order.")] = False,
    seed: figures.Seed = 0,
) -> None:
    """Score predictions against gold."""
    from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
    from vlparse_core.evaluation import reports
    from vlparse_core.evaluation.phrases import PROTOCOLS, depth_remarks
    from vlparse_core.evaluation.reports import scorecard_record
    from vlparse_core.evaluation.scorecard import scorecard_of

    inputs = ScoringInputs()
    given = inputs.gold(gold) if gold else None
    system = inputs.predictions(pred, ranked=phrases or lenient)
    if not (truth := given or system.own_gold()):
        raise VlparseError(f"{pred} has no gold of its own. Give --gold FILE.")
    with inputs.joining(truth, system):
        scoring = scoring_of(system, truth, phrases=phrases, lenient=lenient)
    card = scorecard_of(scoring, phrases=phrases, seed=seed)
    if as_json:
        record = scorecard_record(card, intervals=intervals, by_length=by_length, phrases=phrases, lenient=lenient)
        echo(json.dumps(record))
    else:
        figures.print_table(reports.headline_rows(card, lenient))
        figures.print_table(reports.length_rows(card) if by_length else [], "Recall of gold arcs: % (95% interval)")
        for protocol, title in PROTOCOLS.items():
            figures.print_table(reports.phrase_rows(card, protocol, "\n"), f"{title}: % (95% interval)")
    remarks = [card.coverage.of_gold, *card.coverage.of_predictions, *(depth_remarks(card.depth) if phrases else ())]
    figures.print_remarks([*remarks, *inputs.remarks, _LENIENT if lenient else "", system.note, truth.note], as_json)
    list_problems(inputs.problems)
