"""`vlparse compare`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import figures
from vlparse_core.cli.report import list_problems
from vlparse_core.errors import VlparseError, located


def compare(
    a: Annotated[Path, Argument(help=figures.SYSTEM)],
    b: Annotated[Path, Argument(help="Another. Differences are B less A.")],
    gold: figures.GoldFile = None,
    as_json: Annotated[bool, Option("--json", help="Print one object, with a key for each metric.")] = False,
    phrases: figures.Phrases = False,
    seed: figures.Seed = 0,
) -> None:
    """Compare two systems on the same gold, by the paired bootstrap over photos."""
    from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
    from vlparse_core.evaluation import comparison
    from vlparse_core.evaluation.reports import comparison_record, comparison_rows

    inputs = ScoringInputs()
    golds = [inputs.gold(gold)] if gold else []
    first, second = (inputs.predictions(path, ranked=phrases) for path in (a, b))
    # A system with no gold of its own is scored on the other's.
    if not (golds := golds or list(filter(None, (first.own_gold(), second.own_gold())))):
        raise VlparseError(f"Neither {a} nor {b} has gold of its own. Give --gold FILE.")
    with located(a), inputs.joining(golds[0], first):
        of_a = scoring_of(first, golds[0], phrases=phrases)
    with located(b), inputs.joining(golds[-1], second):
        of_b = scoring_of(second, golds[-1], phrases=phrases)
    result = comparison.compare(of_a, of_b, phrases=phrases, seed=seed)
    if as_json:
        echo(json.dumps(comparison_record(result)))
    else:
        figures.print_table(comparison_rows(result))
    systems = [f"A is {a}. {first.note}".strip(), f"B is {b}. {second.note}".strip()]
    figures.print_remarks([*systems, *result.remarks, *inputs.remarks, golds[0].note], as_json)
    list_problems(inputs.problems)
