"""`vlparse evaluate` and `vlparse does-vision-help`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from vlparse_core.cli import figures, options
from vlparse_core.cli.report import list_problems
from vlparse_core.progress import counted

_MOST_TUPLES = 10
_SWEEP_FILES = ("sweep.svg", "sweep.pdf", "sweep.csv")
_LENIENT = "Lenient: any of five candidates counts, with its boxes in either order. These are not the headline metrics."


def evaluate(
    pred: Annotated[Path, Option(help=figures.SYSTEM)],
    gold: figures.GoldFile = None,
    as_json: Annotated[bool, Option("--json", help="Print one object of percentages.")] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add counts and intervals to the JSON.")] = False,
    by_length: Annotated[bool, Option("--by-length", help="Add the recall of gold arcs by their length.")] = False,
    brackets: Annotated[
        bool, Option("--brackets", help="Add the recall of spans, and baselines, to the JSON.")
    ] = False,
    tuples: Annotated[bool, Option("--tuples", help="List all missed and invented tuples, also in the JSON.")] = False,
    phrases: figures.Phrases = False,
    lenient: Annotated[bool, Option("--lenient", help="Accept any of five candidates, in either order.")] = False,
    seed: figures.Seed = 0,
    agreement: Annotated[
        bool, Option("--agreement", help="Score agreement with the trees of the checkpoint supervised, not accuracy.")
    ] = False,
    device: options.Device = "auto",
) -> None:
    """Score predictions against gold."""
    from vlparse_core.api.scoring import Evaluation
    from vlparse_core.evaluation import reports
    from vlparse_core.evaluation.metrics import TUPLES
    from vlparse_core.evaluation.overlaps import INVENTED, MISSED
    from vlparse_core.evaluation.phrases import PROTOCOLS, depth_remarks

    scored = Evaluation.of(pred, gold, phrases=phrases, lenient=lenient, agreement=agreement, seed=seed, device=device)
    scoring, card, inputs = scored.scoring, scored.card, scored.inputs
    if as_json:
        echo(scored.json(intervals=intervals, by_length=by_length, brackets=brackets, tuples=tuples))
    else:
        figures.print_table(reports.headline_rows(card, lenient))
        title = card.worded("Recall of gold arcs: % (95% interval)")
        figures.print_table(reports.length_rows(card) if by_length else [], title)
        for protocol, title in PROTOCOLS.items():
            figures.print_table(reports.phrase_rows(card, protocol, "\n"), f"{title}: % (95% interval)")
        figures.print_table(reports.baseline_rows(card), "Beside the baselines: % (95% interval)")
        figures.print_table(reports.recall_rows("Label", card.by_label), "Recall by label")
        figures.print_table(reports.recall_rows("Words", card.by_span_length), "Recall by span length")
        figures.print_table(reports.type_rows(card), "Tuples of all sentences: % (95% interval)")
        for match in (MISSED, INVENTED) if TUPLES in scoring.families else ():
            rows = reports.tuple_rows(scoring.tables["tuples"], match, None if tuples else _MOST_TUPLES)
            figures.print_table(rows, f"{match.capitalize()}{'' if tuples else ' most often. --tuples lists all'}")
    remarks = [card.coverage.of_gold, *card.coverage.of_predictions, *(depth_remarks(card.depth) if phrases else ())]
    remarks += [f"The first whose words no gold has: {one}" for one in scoring.unmatched[:1]]
    figures.print_remarks([*remarks, *inputs.remarks, _LENIENT if lenient else "", *scored.notes], as_json)
    list_problems(inputs.problems)


def does_vision_help(
    dataset: options.DatasetFolder,
    output: Annotated[Path, Option(help="The folder that keeps the checkpoints and the runs.")],
    model: options.Model = None,
    config: options.Config = None,
    photos: Annotated[int | None, Option(min=2, help="Train on the first N photos.", show_default="all")] = None,
    split: Annotated[str, Option(help="The split to score.")] = "dev",
    gold: Annotated[Path | None, Option(help="Its trees.", show_default="the split's gold")] = None,
    seeds: Annotated[int, Option(min=1, max=100)] = 3,
    features: options.Features = None,
    as_json: Annotated[bool, Option("--json", help="Print one object.")] = False,
    device: options.Device = "auto",
    sweep: Annotated[
        bool,
        Option("--sweep", help="Ask at four strengths of the tree prior, and plot DDA. The model is then induced."),
    ] = False,
) -> None:
    """Train and score a model with true photos, shuffled photos and none. Run it again to resume."""
    from vlparse_core.analysis.experiments.does_vision_help import does_vision_help as run_experiment
    from vlparse_core.analysis.experiments.experiment import Experiment
    from vlparse_core.analysis.experiments.prior_sweep import PriorSweep, sweep_prior
    from vlparse_core.analysis.plots.files import DrawnPlot
    from vlparse_core.inference.source import dataset_source
    from vlparse_core.models.config import INDUCED
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.training.recipe import read_recipe, usual_preset

    data, source = Dataset.open(dataset), dataset_source(dataset, split, None, gold, features)
    experiment = Experiment(data, output, photos, features, device)
    recipe = read_recipe(model, config, data.language, INDUCED if sweep else usual_preset(data))
    effect = (sweep_prior if sweep else run_experiment)(experiment, recipe, source, seeds)
    plotted = ""
    if isinstance(effect, PriorSweep):
        for name in _SWEEP_FILES:
            DrawnPlot.of(effect.plot).save(output / name)
        plotted = f"The plot is in {output}, as {', '.join(_SWEEP_FILES)}."
    if as_json:
        echo(json.dumps(effect.record))
    else:
        figures.print_table(effect.rows)
    method = f"Means of {counted(seeds, 'seed')}, with 95% intervals that resample both seeds and photos."
    browse = f"Browse the runs with: vlparse app --runs {output / 'runs'}"
    figures.print_remarks([effect.verdict, method, source.note, plotted, browse], as_json)
