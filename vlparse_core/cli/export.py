"""`vlparse export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.cli.report import finish


class _Layer(StrEnum):
    GOLD = "gold"
    SILVER = "silver"
    CAPTIONS = "captions"


def export(
    source: Annotated[Path, Argument(help="A run, a dataset, or a parses.jsonl, CoNLL-U/X or vlparse.json file.")],
    output: Annotated[Path, Option(help="The file to write: NAME.jsonl, NAME.conllu or, for vlparse.json, NAME.json.")],
    layer: Annotated[
        _Layer | None,
        Option(help="What to write.", show_default="a run's predictions, or a dataset's gold", case_sensitive=False),
    ] = None,
    split: Annotated[list[str] | None, Option(help="A dataset's split. May be repeated.", show_default="all")] = None,
) -> None:
    """Write parses as parses.jsonl, CoNLL-U or vlparse.json."""
    from vlparse_core.annotation import export

    sentences, problems = export.export(source, output, layer.value if layer else None, split or ())
    finish(f"Wrote {output}. Sentences in {source}: {sentences:,}.", problems)
