"""`vlparse data silver`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vlparse_core.cli import options
from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError
from vlparse_core.formats.parse_formats import listed_suffixes


def silver(
    dataset: options.DatasetFolder,
    trees: Annotated[Path | None, Argument(help=f"A parser's trees, as {listed_suffixes()}.")] = None,
    spacy: Annotated[str | None, Option(metavar="MODEL", help="Parse with spaCy, such as en_core_web_sm.")] = None,
    split: Annotated[list[str] | None, Option(help="A split. May be repeated.", show_default="all")] = None,
) -> None:
    """Attach an outside parser's trees to a dataset, as silver."""
    from vlparse_core.interchange.silver import attach_silver, trees_from_file, trees_from_spacy
    from vlparse_core.store.dataset import Dataset

    if bool(trees) == bool(spacy):
        raise VlparseError("Give either a file of trees or --spacy MODEL.")
    opened = Dataset.open(dataset)
    captions = {name: opened.pairs(name) for name in split or opened.splits}
    result = trees_from_file(trees, captions) if trees else trees_from_spacy(spacy or "", captions)
    lines = [f"Attached silver trees to {dataset}."]
    for name, found in result.found.items():
        if found:
            attach_silver(opened, name, found)
        lines.append(f"  {name}: {len(found):,} of {len(captions[name]):,} captions")
    if untyped := sum(not (tree.relations and tree.tags) for found in result.found.values() for tree in found):
        lines.append(f"Trees without tags or relations, which cannot be rewritten: {untyped:,}.")
    if result.cycles:
        lines.append(f"Trees in which a cycle was cut: {len(result.cycles):,}. The first: {result.cycles[0]}")
    lines.append(f"They replace any earlier silver of these captions. To link them: vlparse annotate align {dataset}")
    finish("\n".join(lines), result.problems)
