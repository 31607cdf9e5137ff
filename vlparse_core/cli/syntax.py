"""`vlparse syntax`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.progress import counted


def syntax(
    input: Annotated[Path, Option(help="English sentences, one a line.")],
    output: Annotated[Path, Option(help="The trees to write, one a line.")],
    tokenized: Annotated[bool, Option("--tokenized", help="Split the sentences at spaces alone.")] = False,
) -> None:
    """Give each sentence a Penn Treebank bracketing, with tags."""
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
