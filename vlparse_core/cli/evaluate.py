"""`vlparse evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Option, echo

from vlparse_core.errors import VlparseError
from vlparse_core.progress import console


def evaluate(
    pred: Annotated[Path, Option(help="A parses.jsonl, a CoNLL-U/X file or a run folder.")],
    gold: Annotated[Path | None, Option(help="A parses.jsonl or CoNLL-U/X file.", show_default="the run's")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one object of percentages.")] = False,
) -> None:
    """Score predictions against gold."""
    from vlparse_core.evaluation import metrics
    from vlparse_core.evaluation.join import join
    from vlparse_core.formats.by_suffix import read_parses
    from vlparse_core.store.run import Run

    run = Run.open(pred) if pred.is_dir() else None
    if gold:
        truth = read_parses(gold)
    elif run is not None and run.has_gold:
        truth = run.gold()
    else:
        raise VlparseError(f"{pred} has no gold of its own. Give --gold FILE.")
    joined = join(truth, read_parses(pred) if run is None else run.parses_to_score())
    if missing := sum(prediction is None for _, prediction in joined):
        console.print(f"{missing:,} of {len(joined):,} sentences have no prediction, and count as wrong.")
    rates = metrics.evaluate(joined)
    if as_json:
        echo(json.dumps({name: rate.percent for name, rate in rates.items()}))
        return
    table = Table("Metric", *(Column(title, justify="right") for title in ("%", "Right", "Scored")), box=None)
    for name, rate in rates.items():
        if rate.count:
            table.add_row(metrics.TITLES[name], f"{rate.percent:.1f}", f"{rate.right:,}", f"{rate.count:,}")
    Console().print(table)
