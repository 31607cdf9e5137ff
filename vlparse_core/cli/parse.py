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

    from vlparse_core.formats.by_suffix import each_pair, format_named, write_parses
    from vlparse_core.formats.jsonl import to_line
    from vlparse_core.inference.batch import parse_source
    from vlparse_core.inference.parser import Parser
    from vlparse_core.inference.source import file_source
    from vlparse_core.store.outputs import OutputFile
    from vlparse_core.store.photo_links import image_of

    if input and output:
        file = OutputFile(output, (input,), lambda: map(image_of, each_pair(input) if input.is_file() else ()))
        parses = parse_source(Parser.load(checkpoint, device, exact), file_source(input))
        problems: list[str] = []
        # Of the built-in formats only JSON Lines holds failures, so that is written under any of their suffixes.
        suffix = output.suffix if (named := format_named(output.suffix)) and named.records else ".jsonl"
        with file.writing() as draft:
            write_parses(draft, file.unless_all_failed(noting_failures(parses, problems)), suffix=suffix)
        finish(f"Wrote {output}.", problems)
    else:
        picture = OutputFile(svg, photos=lambda: [photo]) if svg else None
        result = Parser.load(checkpoint, device, exact).parse(photo, caption or "")
        if picture:
            picture.write_text(result.svg())
        echo(to_line(result))
