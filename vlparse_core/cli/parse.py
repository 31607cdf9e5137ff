"""`vlparse parse`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import options
from vlparse_core.cli.report import finish, noting_failures
from vlparse_core.errors import VlparseError


def parse(
    photo: Annotated[str | None, Argument(help="A photo's file, or a sample such as sample:cat.")] = None,
    caption: Annotated[str | None, Argument(help="Its caption, in quotes.")] = None,
    svg: Annotated[Path | None, Option(help="Also draw the parse to this file.")] = None,
    input: Annotated[Path | None, Option(help="A pairs.jsonl, or a CoNLL file for its tokens.")] = None,
    output: Annotated[Path | None, Option(help="The parses.jsonl to write.")] = None,
    checkpoint: options.Checkpoint = "default",
    device: options.Device = "auto",
    exact: options.Exact = False,
) -> None:
    """Parse one photo and caption and print the result as JSON, or parse a file of them."""
    is_one = photo is not None and caption is not None and not (input or output)
    if not is_one and not (input and output and photo is None and not svg):
        raise VlparseError('Give either PHOTO "caption", with --svg if you like, or --input FILE --output FILE.')
    if input and output:
        options.check_apart(input, output)

    from vlparse_core.formats.jsonl import to_line, write_parses
    from vlparse_core.inference.batch import parse_source
    from vlparse_core.inference.parser import Parser
    from vlparse_core.inference.source import file_source
    from vlparse_core.store.drafts import writing_file

    parser = Parser.load(checkpoint, device, exact)
    if input and output:
        problems: list[str] = []
        with writing_file(output) as draft:
            write_parses(draft, noting_failures(parse_source(parser, file_source(input)), problems))
        finish(f"Wrote {output}.", problems)
    else:
        result = parser.parse(photo, caption or "")
        if svg:
            with writing_file(svg) as draft:
                draft.write_text(result.svg(), encoding="utf-8")
        echo(to_line(result))
