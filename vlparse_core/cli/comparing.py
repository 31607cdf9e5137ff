"""`vlparse compare`: two systems in detail, or any number as a paper's table."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import figures
from vlparse_core.cli.report import list_problems
from vlparse_core.errors import VlparseError, located
from vlparse_core.progress import console

_SYSTEMS = "Two or more, each as RUN or NAME=RUN. Runs with one name are seeds, as in 'Ours=runs/seed-*'."


def compare(
    systems: Annotated[list[str], Argument(help=f"{figures.SYSTEM} {_SYSTEMS}", metavar="[NAME=]RUN")],
    gold: figures.GoldFile = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one object, with a key for each metric or, of a table, each system.")
    ] = False,
    phrases: figures.Phrases = False,
    seed: figures.Seed = 0,
    kind: Annotated[
        str | None, Option("--format", help="The table as text, csv, latex or json.", show_default="by --output")
    ] = None,
    output: Annotated[Path | None, Option(help="Write the table to NAME.tex, .csv, .json or .txt.")] = None,
    metrics: Annotated[
        list[str] | None, Option("--metrics", "--metric", help="The table's columns, such as dda,uda.")
    ] = None,
    against: Annotated[str | None, Option(help="The system against which the table marks significance.")] = None,
    digits: Annotated[int | None, Option(min=0, max=6, help="The table's decimals.", show_default="1")] = None,
) -> None:
    """Compare systems on the same gold, by the paired bootstrap over photos.

    Two runs give B less A, with intervals. More runs, names or a table's options give systems by metrics.
    """
    from vlparse_core.analysis.inputs import ScoringInputs
    from vlparse_core.analysis.system_tables import format_of, table_text
    from vlparse_core.api import comparing

    named = comparing.named_systems(systems)
    runs = [run for own in named.values() for run in own]
    is_plain = runs == systems and all(one is None for one in (kind, output, against, digits)) and not metrics
    if is_plain and len(systems) == 2:
        return _compare_two(Path(systems[0]), Path(systems[1]), gold, as_json, phrases, seed)
    if as_json and kind not in (None, "json"):
        raise VlparseError("Give --json or --format, but not both.")
    kind, inputs = format_of("json" if as_json else kind, output), ScoringInputs()
    file = comparing.output_file(output, named, gold) if output else None
    asked = metrics or ()
    table = comparing.scored_table(named, gold, inputs, metrics=asked, against=against, phrases=phrases, seed=seed)
    text = table_text(table, kind, 1 if digits is None else digits)
    if file:
        comparing.write_table(file, text)
        console.print(f"Wrote {output}.")
    else:
        echo(text.encode() if kind == "csv" else text, nl=False)
    if file or kind != "text":  # Text that is printed holds them itself.
        for warning in table.warnings:
            console.print(f"Warning: {warning}", style="yellow")
        figures.print_remarks(table.remarks, as_json=True)
    list_problems(inputs.problems)


def _compare_two(a: Path, b: Path, gold: Path | None, as_json: bool, phrases: bool, seed: int) -> None:
    from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
    from vlparse_core.api.runs import gold_of, predictions_of
    from vlparse_core.evaluation import comparison
    from vlparse_core.evaluation.reports import comparison_record, comparison_rows

    inputs = ScoringInputs()
    golds = [gold_of(gold, inputs)] if gold else []
    first, second = (predictions_of(path, inputs, ranked=phrases) for path in (a, b))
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
