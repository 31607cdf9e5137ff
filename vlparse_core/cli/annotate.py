"""The commands `vlparse annotate rewrite` and `align`."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Argument, Option, Typer, echo

from vlparse_core.cli import options
from vlparse_core.cli.report import finish, noting_failures
from vlparse_core.errors import VlparseError
from vlparse_core.structure import JointParse

commands = Typer(help="Build gold: rewrite trees, align them to scene graphs, and refine.", no_args_is_help=True)


@commands.command()
def rewrite(
    source: Annotated[Path, Argument(help="Typed trees as CoNLL-U/X or parses.jsonl. With --spacy, captions.")],
    output: Annotated[Path | None, Option(help="The .jsonl or .conllu to write.", show_default="print")] = None,
    spacy: Annotated[str | None, Option(help="Parse a .txt or pairs.jsonl with this spaCy model first.")] = None,
    facts: Annotated[bool, Option("--facts", help="Print each caption's text scene graph on one line.")] = False,
) -> None:
    """Give every word a node type and a parent, and name the rule that did."""
    from vlparse_core.annotation.automatic import read_trees, rewritten
    from vlparse_core.formats.by_suffix import write_parses
    from vlparse_core.store.outputs import Output

    if output and facts:
        raise VlparseError("--facts prints, and --output writes a file. Give one of them.")
    file = Output(output, (source,)) if output else None
    problems: list[str] = []
    parses = list(noting_failures(map(rewritten, read_trees(source, spacy)), problems))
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


def _rewriting_table(parse: JointParse) -> Table:
    table = Table("word", "type", "parent", "rule", box=None, pad_edge=False)
    for word, rewritten_as in zip(parse.tokens, parse.rewriting or (), strict=True):
        table.add_row(word, rewritten_as.type or "", parse.tokens[rewritten_as.parent - 1], rewritten_as.rule)
    return table


def _facts_line(parse: JointParse) -> str:
    from vlparse_core.graphs.rewriting.graph import facts

    return " , ".join(f"( {' , '.join(fact)} )" for fact in facts(parse))
