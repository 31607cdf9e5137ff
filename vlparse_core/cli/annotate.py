"""The commands of `vlparse annotate`: `rewrite`, `align`, `start`, `status` and `merge`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Argument, Option, Typer, echo

from vlparse_core.cli import options
from vlparse_core.cli.gold import give
from vlparse_core.cli.report import finish, noting_failures
from vlparse_core.errors import VlparseError
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.progress import counted
from vlparse_core.structure import JointParse

if TYPE_CHECKING:
    from vlparse_core.annotation.refinement.merging import AnnotatorScore

commands = Typer(help="Build gold: rewrite trees, align them to scene graphs, and refine.", no_args_is_help=True)

_Folder = Annotated[Path, Argument(help="A folder made by `vlparse annotate start`.")]
_Without = Annotated[list[str] | None, Option(help="Leave this annotator out, this time only. May be repeated.")]


@commands.command()
def rewrite(
    source: Annotated[Path, Argument(help=f"A run, or trees as {listed_suffixes()}. With --spacy, captions.")],
    output: Annotated[Path | None, Option(help=f"The {listed_suffixes()} to write.", show_default="print")] = None,
    spacy: Annotated[str | None, Option(help="Parse a .txt or pairs.jsonl with this spaCy model first.")] = None,
    facts: Annotated[bool, Option("--facts", help="Print each caption's text scene graph on one line.")] = False,
) -> None:
    """Give every word a node type and a parent, and name the rule that did."""
    from vlparse_core.annotation.automatic import read_trees, rewritten, with_facts
    from vlparse_core.formats.by_suffix import write_parses
    from vlparse_core.store.outputs import OutputFile

    if output and facts:
        raise VlparseError("--facts prints, and --output writes a file. Give one of them.")
    file = OutputFile(output, (source,)) if output else None
    problems: list[str] = []
    parses = list(noting_failures(map(with_facts if facts else rewritten, read_trees(source, spacy)), problems))
    if not parses:
        raise VlparseError(f"{source} holds no captions.")
    done = f"Rewrote {len(parses) - len(problems):,} of {len(parses):,} captions"
    if file:
        with file.writing() as draft:
            problems += write_parses(draft, file.unless_all_failed(parses), suffix=file.path.suffix)
    elif facts:
        for parse in parses:
            echo(_facts_line(parse) if isinstance(parse, JointParse) else "")
    else:
        out = Console(markup=False, highlight=False, emoji=False)
        for parse in parses:
            if isinstance(parse, JointParse):
                out.print(_rewriting_table(parse))
                echo(f"{_facts_line(parse)}\n")
    finish(f"{done} to {output}." if output else f"{done}.", problems)


@commands.command()
def align(
    dataset: options.DatasetFolder,
    split: Annotated[list[str] | None, Option(help="May be repeated.", show_default="every split with trees")] = None,
    top_k: Annotated[int, Option(min=1, max=24, help="Candidates to keep for each word.")] = 5,
) -> None:
    """Rewrite a dataset's silver trees and align them to its scene graphs, ready for refinement."""
    from vlparse_core.annotation.automatic import aligned_silver
    from vlparse_core.annotation.word_vectors import WordVectors
    from vlparse_core.store.dataset import Dataset

    opened = Dataset.open(dataset)
    similarity = WordVectors().similarity
    names = split or [name for name in opened.splits if opened.silver(name) or opened.gold_file(name)]
    lines, problems = [], []
    for name in names:
        silver, failed = aligned_silver(opened, name, similarity, top_k)
        problems += failed
        if done := [parse for parse in silver if parse.rewriting]:
            opened.write_parses("silver", name, silver)
            linked = sum(1 for parse in done for alignment in parse.alignments or () if alignment)
            outcome = f"{linked:,} words aligned" if opened.scenes(name) else "no scene graphs to align them to"
            lines.append(f"  {name}: {len(done):,} trees rewritten, {outcome}")
    if not lines:
        raise VlparseError(
            f"{dataset} has no silver trees with relations and tags to align. "
            f"Attach some with `vlparse data silver {dataset} TREES` or `--spacy MODEL`."
        )
    finish("\n".join([f"Wrote the silver of {dataset}.", *lines]), problems)


@commands.command()
def start(
    source: Annotated[Path, Argument(help="A run, a dataset folder, or a file of parses or CoNLL trees.")],
    output: Annotated[Path, Option(help="The refinement folder to make, such as refinements/NAME.")],
    annotators: Annotated[int, Option(min=1, help="How many must answer each sample. 1 for a person alone.")] = 2,
    split: Annotated[str, Option(help="The dataset's split.")] = "dev",
    photos: options.Photos = None,
) -> None:
    """Set out samples for people to correct on the Refine page."""
    from vlparse_core.annotation.refinement.starting import start_refinement
    from vlparse_core.store.dataset import DATASET

    refinement, left_out, treeless = start_refinement(source, output, annotators, split, photos)
    command = f"vlparse app --refinements {output.parent}"
    part = f" of the {split} split" if DATASET.holds(source) else ""
    lines = [f"Wrote {output}, with {counted(len(refinement), 'sample')}{part}. Open the Refine page of: {command}"]
    if treeless:
        advice = "`vlparse data silver` gives trees."
        lines.append(f"Samples with no tree, which annotators must draw: {treeless:,}. {advice}")
    finish("\n".join(lines), left_out)


@commands.command()
def status(refinement: _Folder, without: _Without = None) -> None:
    """Show a refinement's progress, its disagreements, and each annotator's scores against the merged gold."""
    from vlparse_core.annotation.refinement import merging
    from vlparse_core.store.refinement import Refinement

    opened = Refinement.open(refinement)
    samples = merging.sample_statuses(opened, without or ())
    out = Console(markup=False, highlight=False, emoji=False)
    stages = ", ".join(f"{stage} {len(numbers):,}" for stage, numbers in merging.by_stage(samples).items())
    out.print(f"Of {len(samples):,} samples: {stages}.", *merging.not_in_gold(samples), sep="\n", soft_wrap=True)
    if scores := merging.scores(samples, merging.merged_gold(opened, samples)):
        out.print("", _score_table(scores))


@commands.command()
def merge(
    refinement: _Folder,
    output: Annotated[Path, Option(help=f"A {listed_suffixes()} file, or a dataset or a run to take it as gold.")],
    without: _Without = None,
    annotators: Annotated[
        int | None, Option(min=1, help="How many answers a sample needs.", show_default="as at the start")
    ] = None,
) -> None:
    """Export the agreed and the settled samples as gold."""
    from vlparse_core.annotation.gold_sources import GoldSource, refinement_title
    from vlparse_core.annotation.refinement import merging
    from vlparse_core.annotation.refinement.gold import export_gold
    from vlparse_core.store.kinds import DATASET, RUN
    from vlparse_core.store.refinement import Refinement

    opened = Refinement.open(refinement)
    samples = merging.sample_statuses(opened, without or (), annotators)
    gold, missing = list(merging.merged_gold(opened, samples).values()), merging.not_in_gold(samples)
    if not gold:
        advice = "Go on with the Refine page, or give --annotators 1 to take one person's answers."
        raise VlparseError(" ".join(["No sample is ready, so nothing was written.", *missing, advice]))
    lost = []
    if DATASET.holds(output) or RUN.holds(output):
        missing.append(give(output, GoldSource(refinement_title(opened), gold), every=DATASET.holds(output)))
    else:
        lost = export_gold(opened, gold, output)
    finish("\n".join([f"Wrote the gold of {len(gold):,} of {len(samples):,} samples to {output}.", *missing]), lost)


def _rewriting_table(parse: JointParse) -> Table:
    table = Table("word", "type", "parent", "rule", box=None, pad_edge=False)
    for word, rewritten_as in zip(parse.tokens, parse.rewriting or (), strict=True):
        table.add_row(word, rewritten_as.type or "", parse.tokens[rewritten_as.parent - 1], rewritten_as.rule)
    return table


def _facts_line(parse: JointParse) -> str:
    from vlparse_core.formats.factual import to_notation
    from vlparse_core.graphs.facts import facts

    return to_notation(facts(parse))


def _score_table(scores: Sequence["AnnotatorScore"]) -> Table:
    """The scores with a column for each annotator, since a terminal has no room for the metrics side by side."""
    columns = [score.cells() for score in scores]
    table = Table("", *(Column(score.title, justify="right", overflow="fold") for score in scores), box=None)
    for title in dict.fromkeys(title for cells in columns for title in cells):
        table.add_row(title, *(cells.get(title, "") for cells in columns))
    return table
