"""`vlparse syntax`"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from vlparse_core.cli.import_predictions import import_predictions
from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.prefetch import chunked
from vlparse_core.progress import counted
from vlparse_core.structure import Failure, Pair

_CAPTIONS_AT_ONCE = 1024


def syntax(
    input: Annotated[
        Path, Option(help="English sentences, one a line. For --run, also a dataset or a file of parses.")
    ],
    output: Annotated[Path | None, Option(help="The trees to write, one a line.")] = None,
    tokenized: Annotated[bool, Option("--tokenized", help="Split the sentences at spaces alone.")] = False,
    run: Annotated[Path | None, Option(help="A run folder to write instead, such as runs/NAME.")] = None,
    gold: Annotated[Path | None, Option(help="Gold to keep with the run.", show_default="the input's own")] = None,
    split: Annotated[str | None, Option(help="The dataset's split.", show_default="dev")] = None,
) -> None:
    """Give each sentence a Penn Treebank bracketing, with tags."""
    if run and not output:
        _write_run(input, run, tokenized, gold, split)
    elif not output or run:
        raise VlparseError("Give either --output FILE, for a tree a line, or --run FOLDER.")
    elif gold or split:
        raise VlparseError("--gold and --split are for a run. Give --run FOLDER in place of --output.")
    else:
        _write_trees(input, output, tokenized)


def _write_run(source: Path, run: Path, tokenized: bool, gold: Path | None, split: str | None) -> None:
    """Parse the captions, and import the parses as any other system's, which lays them over the gold's tokens."""
    from vlparse_core.formats import by_suffix, jsonl
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.store.kinds import RUN
    from vlparse_core.syntax.bracketing import bracketed

    RUN.check_writable(run)
    dataset = source if source.is_dir() else None
    if split and not dataset:
        raise VlparseError(f"{source} is not a dataset, so it has no splits. Leave out --split.")
    pairs = Dataset.open(source).each_pair(split or "dev") if dataset else _captions(source, tokenized)
    if not (gold or dataset) and by_suffix.format_of(source) in (by_suffix.TREES, by_suffix.VC_PCFG, by_suffix.CONLL):
        gold = source
    with TemporaryDirectory() as folder:
        parses = (parse for chunk in chunked(pairs, _CAPTIONS_AT_ONCE) for parse in bracketed(chunk))
        jsonl.write_parses(file := Path(folder) / f"{source.resolve().stem}.jsonl", parses)
        if not file.stat().st_size:
            raise VlparseError(f"{source} is empty.")
        import_predictions(file, run, dataset, split, gold=gold, note="The brackets of `vlparse syntax`.")


def _captions(path: Path, tokenized: bool) -> Iterator[Pair | Failure]:
    """The captions of a file of pairs or parses, or else its lines."""
    from vlparse_core.formats import by_suffix
    from vlparse_core.formats.text import numbered_lines
    from vlparse_core.store.dataset import links_of

    if by_suffix.format_of(path) is by_suffix.JSON_LINES and not path.suffix.lower().startswith(".json"):
        return (
            Pair(None, tokens=tuple(line.split())) if tokenized else Pair(None, line)
            for _, line in numbered_lines(path)
        )
    return map(links_of(path).found, by_suffix.each_pair(path))


def _write_trees(input: Path, output: Path, tokenized: bool) -> None:
    from vlparse_core.formats.brackets import to_brackets
    from vlparse_core.formats.descriptions import is_table
    from vlparse_core.formats.text import read_text
    from vlparse_core.neighborhoods.descriptions import is_bracketed
    from vlparse_core.store.outputs import OutputFile, all_failed
    from vlparse_core.structure.constituent import Constituent
    from vlparse_core.structure.sentence import check_caption
    from vlparse_core.syntax.constituency import ConstituencyParser
    from vlparse_core.syntax.tokeniser import tokenise

    file = OutputFile(output, (input,))
    if is_bracketed(text := read_text(input)) or is_table(text, input):
        held = "trees already" if is_bracketed(text) else "a table"
        raise VlparseError(f"{input} holds {held}. Give sentences alone. `vlparse neighborhood` takes it as it is.")
    lines = (line.split() if tokenized else tokenise(line.strip()) for line in text.split("\n"))
    sentences = {number: tokens for number, tokens in enumerate(lines, 1) if tokens}
    if not sentences:
        raise VlparseError(f"{input} is empty.")
    usable = {}
    problems: list[str] = []
    for number, tokens in sentences.items():
        with noted(problems), located(f"{input.name}, line {number}, written as a flat tree"):
            check_caption(tokens)
            usable[number] = tokens
    if file.has_result and not usable:
        raise all_failed(output, problems[0])
    with file.writing() as draft, draft.open("w", encoding="utf-8") as text_file:
        trees = dict(zip(usable, ConstituencyParser.load().parse(list(usable.values())), strict=True))
        for number, tokens in sentences.items():
            print(to_brackets(trees.get(number) or Constituent.flat(tokens, ["XX"] * len(tokens))), file=text_file)
    finish(f"Wrote {counted(len(sentences), 'tree')} to {output}.", problems)
