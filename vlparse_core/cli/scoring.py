"""`vlparse evaluate`, `vlparse compare` and `vlparse does-vision-help`"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import figures, options
from vlparse_core.cli.report import list_problems
from vlparse_core.errors import VlparseError, located
from vlparse_core.progress import console, counted

if TYPE_CHECKING:
    from vlparse_core.store.predictions import Gold, Predictions

_MOST_TUPLES = 10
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
    from vlparse_core.analysis.inputs import ScoringInputs, scoring_of
    from vlparse_core.evaluation import reports
    from vlparse_core.evaluation.metrics import BRACKETS, TUPLES
    from vlparse_core.evaluation.overlaps import INVENTED, MISSED
    from vlparse_core.evaluation.phrases import PROTOCOLS, depth_remarks
    from vlparse_core.evaluation.reports import scorecard_record
    from vlparse_core.evaluation.scorecard import check_measured, scorecard_of

    if agreement and (gold or phrases or lenient):
        raise VlparseError("--agreement scores trees, with no gold. Leave out --gold, --phrases and --lenient.")
    inputs = ScoringInputs()
    given = inputs.gold(gold) if gold else None
    system = inputs.predictions(pred, ranked=phrases or lenient)
    if not (truth := _reference(pred, system, device) if agreement else given or system.own_gold()):
        raise VlparseError(f"{pred} has no gold of its own. Give --gold FILE, or score it with --agreement.")
    with inputs.joining(truth, system):
        scoring = scoring_of(system, truth, phrases=phrases, lenient=lenient)
        card = scorecard_of(replace(scoring, is_agreement=agreement), phrases=phrases, seed=seed)
        check_measured(scoring, card)
    if as_json:
        record = scorecard_record(card, intervals=intervals, by_length=by_length, phrases=phrases, lenient=lenient)
        if brackets and BRACKETS in scoring.families:
            record[BRACKETS] = reports.brackets_record(card)
        if tuples and TUPLES in scoring.families:
            record[TUPLES] = reports.tuples_record(card, scoring.tables["tuples"])
        echo(json.dumps(record))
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
    figures.print_remarks([*remarks, *inputs.remarks, _LENIENT if lenient else "", system.note, truth.note], as_json)
    list_problems(inputs.problems)


def _reference(path: Path, system: "Predictions", device: str) -> "Gold":
    """The reference trees of these predictions. A run keeps them, so the model is loaded only the first time."""
    import vlparse_core
    from vlparse_core.analysis import reference
    from vlparse_core.evaluation.agreement import AGREEMENT_NOTE
    from vlparse_core.formats.by_suffix import each_usable_parse
    from vlparse_core.formats.parse_table import GOLD_COLUMNS, PackedParses
    from vlparse_core.store.predictions import Gold

    def parser() -> "vlparse_core.Parser":
        console.print(f"Parsing {counted(len(system.parses), 'caption')} for the reference trees…")
        return vlparse_core.Parser.load(reference.reference_checkpoint(), device)

    if (run := system.run) is not None:
        reference.check_run(run)
        return Gold(reference.kept_reference(run) or reference.make_reference(run, parser()), AGREEMENT_NOTE)
    reference.check_parses(each_usable_parse(path, [], []))
    trees = reference.reference_trees(parser(), each_usable_parse(path, [], []), system.parses.ids())
    return Gold(PackedParses.of(trees, GOLD_COLUMNS), AGREEMENT_NOTE)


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
) -> None:
    """Train and score a model with true photos, shuffled photos and none. Run it again to resume."""
    from vlparse_core.analysis.experiments.does_vision_help import does_vision_help as run_experiment
    from vlparse_core.analysis.experiments.experiment import Experiment
    from vlparse_core.inference.source import dataset_source
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.training.recipe import read_recipe

    data, source = Dataset.open(dataset), dataset_source(dataset, split, None, gold, features)
    experiment = Experiment(data, output, photos, features, device)
    effect = run_experiment(experiment, read_recipe(model, config, data.language), source, seeds)
    if as_json:
        echo(json.dumps(effect.record))
    else:
        figures.print_table(effect.rows)
    method = f"Means of {counted(seeds, 'seed')}, with 95% intervals that resample both seeds and photos."
    browse = f"Browse the runs with: vlparse app --runs {output / 'runs'}"
    figures.print_remarks([effect.verdict, method, source.note, browse], as_json)
