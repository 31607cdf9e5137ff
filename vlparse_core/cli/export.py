"""`vlparse export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.cli.report import advise_relinking, finish
from vlparse_core.errors import VlparseError
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.progress import counted


class _Layer(StrEnum):
    GOLD = "gold"
    SILVER = "silver"
    CAPTIONS = "captions"


class _Notation(StrEnum):
    PENN = "penn"
    BARE = "bare"
    FACTUAL = "factual"
    TRIPLES = "triples"


def export(
    source: Annotated[Path, Argument(help=f"A run, a dataset, or a file of parses: {listed_suffixes()}.")],
    output: Annotated[
        Path,
        Option(
            help=f"Parses: NAME{listed_suffixes()}, where .json is vlparse.json. A table: NAME.csv or NAME.tex. "
            "Its pictures: a folder or NAME.zip or, for one sentence, a file such as NAME.pdf."
        ),
    ],
    layer: Annotated[
        _Layer | None,
        Option(help="What to write.", show_default="a run's predictions, or a dataset's gold", case_sensitive=False),
    ] = None,
    split: Annotated[list[str] | None, Option(help="A dataset's split. May be repeated.", show_default="all")] = None,
    kind: Annotated[
        str | None, Option("--format", help="Draw pictures: svg, png, pdf, html, tikz, forest or dot.")
    ] = None,
    query: Annotated[
        str | None, Option("--filter", help="Such as 'pattern=VBG > IN&error=wrong head', or Explore's whole URL.")
    ] = None,
    saved: Annotated[str | None, Option("--slice", help="A filter that was saved in the app.")] = None,
    sentence: Annotated[int | None, Option(min=1, help="Only this sentence of the run, counted from 1.")] = None,
    gold: Annotated[bool, Option("--gold", help="Draw the gold over each parse.")] = False,
    panels: Annotated[str, Option(help="The panels to draw.")] = "tree,photo,graph",
    width: Annotated[str, Option(help="A PDF's width: column (7.7 cm) or page (16 cm).")] = "column",
    sort: Annotated[
        str | None, Option(help="Sort as Explore does, such as by 'lowest DDA'.", show_default="run order")
    ] = None,
    order: Annotated[str, Option(help="The alignment order to bring out: all, zero, first or second.")] = "all",
    word: Annotated[int | None, Option(min=1, help="Draw the candidates of this token, counted from 1.")] = None,
    candidates: Annotated[
        int | None, Option(min=0, max=50, help="How many candidates a word shows.", show_default="3 with --word")
    ] = None,
    nodes: Annotated[str, Option(help="The types of node to draw.")] = "object,attribute,relationship",
    around_word: Annotated[bool, Option("--around-word", help="Draw only the nodes next to that of --word.")] = False,
    implied: Annotated[bool, Option("--implied-brackets", help="Draw the brackets that a tree implies.")] = False,
    tuples: Annotated[bool, Option("--judge-tuples", help="With --gold, judge nodes by their tuples.")] = False,
    notation: Annotated[
        _Notation | None,
        Option(
            help="Write brackets, with labels or bare, or scene graphs, as FACTUAL's table or as JSON triples.",
            case_sensitive=False,
        ),
    ] = None,
) -> None:
    """Write parses as parses.jsonl, CoNLL-U, vlparse.json, brackets or triples, or a run as pictures or a table."""
    from vlparse_core.analysis import exporting
    from vlparse_core.analysis.filters.filter import RUN_ORDER
    from vlparse_core.interchange import export

    if notation and (kind or gold):
        raise VlparseError("--notation writes text, and --format and --gold are for pictures. Give one or the other.")
    drawing = None if notation else exporting.PictureOptions.asked(output, kind, panels, width, gold)
    if drawing:
        drawing = drawing.showing(
            order, word, candidates, nodes, around_word=around_word, implies_spans=implied, judges_tuples=tuples
        )
    is_graph_table = output.suffix.lower() == ".csv" and source.is_file()  # Only a run has a table of sentences.
    is_table = output.suffix.lower() in exporting.TABLES and not (notation or is_graph_table)
    if not (drawing or is_table or query is not None or saved or sentence or sort):
        sentences, problems = export.export(
            source, output, layer.value if layer else None, split or (), notation=notation
        )
        return finish(f"Wrote {output}. Sentences in {source}: {sentences:,}.", problems)

    run, selection = exporting.open_selection(source, query, saved, sentence, sort or RUN_ORDER)
    if split or (layer and (drawing or is_table)):
        raise VlparseError(f"Leave out --{'split' if split else 'layer'}, which does not apply to these.")
    if drawing:
        advise_relinking(source)
        problems = drawing.write(run, selection, output)
    elif is_table:
        exporting.write_table(run, selection, output)
        problems = []
    else:
        rows = run.analysis.sentences["gold_row"][selection.numbers] if layer else selection.numbers
        problems = export.export(source, output, layer.value if layer else None, rows=rows.tolist(), notation=notation)[
            1
        ]
    finish(f"Wrote {output}, from {counted(len(selection.numbers), 'sentence')} of {source}.", problems)
