"""`vlparse parse` and `vlparse predict`"""

import gc
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from vlparse_core.cli import options
from vlparse_core.cli.report import advise_relinking, finish, noting_failures
from vlparse_core.errors import VlparseError

_SHORT = 400  # Characters. The charts of a longer text repay the loading of their kernels.


def parse(
    photo: Annotated[str | None, Argument(help="A photo's file, or a sample such as sample:cat.")] = None,
    caption: Annotated[str | None, Argument(help="Its caption, in quotes.")] = None,
    svg: Annotated[Path | None, Option(help="Also draw the parse to this file.")] = None,
    input: Annotated[Path | None, Option(help="A pairs.jsonl, or a CoNLL file for its tokens.")] = None,
    output: Annotated[Path | None, Option(help="The parses.jsonl to write.")] = None,
    checkpoint: options.Checkpoint = "default",
    device: options.Device = "auto",
    exact: options.Exact = False,
    no_score: options.NoScore = False,
) -> None:
    """Parse one photo and caption and print the result as JSON, or parse a file of them."""
    is_one = photo is not None and caption is not None and not (input or output)
    if not is_one and not (input and output and photo is None and not svg):
        raise VlparseError('Give either PHOTO "caption", with --svg if you like, or --input FILE --output FILE.')

    if input and output:
        _parse_file(input, output, checkpoint, device, exact, not no_score)
    else:
        _parse_one(photo, caption or "", svg, checkpoint, device, exact, not no_score)


def _parse_one(
    photo: str | None, caption: str, svg: Path | None, checkpoint: str, device: str, exact: bool, score: bool
) -> None:
    """Most of its time is the start, so it imports only what one parse needs."""
    from vlparse_core.device import without_kernels
    from vlparse_core.formats.jsonl import to_line
    from vlparse_core.inference.batch import noting_lost_scores
    from vlparse_core.inference.outside.code import printing_aside
    from vlparse_core.inference.parser import Parser
    from vlparse_core.progress import console
    from vlparse_core.store.outputs import OutputFile
    from vlparse_core.syntax.language import is_foreign, language_warning

    gc.freeze()  # Or Python ends by walking all of torch's objects, several times.
    picture = OutputFile(svg, photos=lambda: [photo]) if svg else None
    with printing_aside():
        parser = Parser.load(checkpoint, device, exact)
        with noting_lost_scores() as notes, without_kernels() if len(caption) <= _SHORT else nullcontext():
            result = parser.parse(photo, caption, score=score)
    for note in filter(None, [parser.note, *notes]):
        console.print(note, style="yellow")
    if parser.language and is_foreign(result.tokens, parser.language):
        console.print(f"Warning: {language_warning(parser.language)}", style="yellow")
    if picture:
        picture.write_text(result.svg())
    echo(to_line(result))


def _parse_file(input: Path, output: Path, checkpoint: str, device: str, exact: bool, score: bool) -> None:
    from vlparse_core.formats.by_suffix import each_pair, format_named, write_parses
    from vlparse_core.inference.batch import parse_source
    from vlparse_core.inference.outside.code import each_printing_aside, printing_aside
    from vlparse_core.inference.parser import Parser
    from vlparse_core.inference.source import file_source
    from vlparse_core.store.outputs import OutputFile
    from vlparse_core.store.photo_links import image_of

    file = OutputFile(output, (input,), lambda: map(image_of, each_pair(input) if input.is_file() else ()))
    with printing_aside():
        parser = Parser.load(checkpoint, device, exact)
    parses = each_printing_aside(parse_source(parser, file_source(input), score=score))
    problems: list[str] = []
    # Of the built-in formats only JSON Lines holds failures, so that is written under any of their suffixes.
    suffix = output.suffix if (named := format_named(output.suffix)) and named.records else ".jsonl"
    with file.writing() as draft:
        write_parses(draft, file.unless_all_failed(noting_failures(parses, problems)), suffix=suffix)
    finish(f"Wrote {output}. {parser.note}".strip(), problems)


def predict(
    source: Annotated[Path, Argument(help="A dataset folder, a pairs.jsonl, or a CoNLL file for its tokens.")],
    output: Annotated[Path, Option(help="The run folder to write, such as runs/NAME.")],
    split: Annotated[str, Option(help="The dataset's split.")] = "dev",
    photos: options.Photos = None,
    gold: Annotated[Path | None, Option(help="Gold to keep with the run.", show_default="the source's")] = None,
    note: Annotated[str, Option(help="A line that the app shows with the run, before the dataset's own.")] = "",
    candidates: Annotated[int, Option(min=1, max=50, help="Alignments to keep for each word. Recall@10 needs 10.")] = 5,
    gold_boxes: Annotated[bool, Option("--gold-boxes", help="Offer the gold's boxes, and no others.")] = False,
    gold_scenes: Annotated[bool, Option("--gold-scenes", help="Offer the gold's boxes and relationships.")] = False,
    checkpoint: options.Checkpoint = "default",
    features: options.Features = None,
    device: options.Device = "auto",
    exact: options.Exact = False,
    no_score: options.NoScore = False,
) -> None:
    """Parse many captions into a run that the app can browse."""
    from vlparse_core.api import models
    from vlparse_core.ranks import is_first_process

    advise_relinking(source)
    problems: list[str] = []
    models.predict(
        source,
        output,
        split=split,
        photos=photos,
        gold=gold,
        note=note,
        candidates=candidates,
        gold_boxes=gold_boxes,
        gold_scenes=gold_scenes,
        checkpoint=checkpoint,
        features=features,
        device=device,
        exact=exact,
        score=not no_score,
        problems=problems,
    )
    if is_first_process():
        finish(f"Wrote {output}. Browse it with: vlparse app --runs {output.parent}", problems)
